"""Writes the serving module as a SavedModel."""

import tempfile
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import keras
import tensorflow as tf

from rbm_tf.errors import RbmError
from rbm_tf.files import write_fault
from rbm_tf.inference.module import ServingModule
from rbm_tf.inference.options import Options
from rbm_tf.inference.request import REQUEST_SPEC, Request
from rbm_tf.inference.warm_up import write_warm_up
from rbm_tf.storage.model import load_model
from rbm_tf.storage.model_directory import ModelDirectory

Outputs = dict[str, tf.Tensor]
Signatures = dict[str, tuple[Callable[..., Outputs], Sequence[tf.TensorSpec]]]


def export(
    model_dir: str,
    stage: str | None,
    output_dir: str,
    options: Options,
    plugins: Collection[str] = (),
) -> Path:
    """Writes the next version under `output_dir`. A server never sees it half written.

    `options` are those of the signature `serving_default`.
    """
    options.warn_of_idle()
    module = ServingModule(
        load_model(ModelDirectory(model_dir), stage, plugins=plugins), "reference"
    )
    signatures = _signatures(module, options)
    archive = _archive(module, signatures)
    base = Path(output_dir)
    try:
        base.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial", dir=base) as scratch:
            saved_model = Path(scratch, "model")
            archive.write_out(str(saved_model), verbose=False)
            write_warm_up(saved_model, signatures)
            versions = [int(path.name) for path in base.iterdir() if path.name.isdecimal()]
            return saved_model.rename(base / str(max(versions, default=0) + 1))
    except OSError as error:
        raise write_fault(base, error) from error
    except tf.errors.OpError as error:
        raise RbmError(f"{base}: cannot write: {error.message}") from error


def _signatures(module: ServingModule, options: Options) -> Signatures:
    module.model.require_generator()

    def with_fixed_options(text: tf.Tensor) -> Outputs:
        return module.answer(text, options).padded(options.n)._asdict()

    def with_own_options(*fields: tf.Tensor) -> Outputs:
        return module.search_or_sample(Request(*fields))._asdict()

    def score(source: tf.Tensor, target: tf.Tensor) -> Outputs:
        return dict(zip(("score", "truncated"), module.score(source, target), strict=True))

    signatures: Signatures = {
        "serving_default": (with_fixed_options, [REQUEST_SPEC.text]),
        "paraphrase": (with_own_options, list(REQUEST_SPEC)),
    }
    if module.model.evaluator:
        sides = [tf.TensorSpec([None], tf.string, name) for name in ("source", "target")]
        signatures["score"] = score, sides
    return signatures


def _archive(module: ServingModule, signatures: Signatures) -> keras.export.ExportArchive:
    """A plain `tf.Module` that holds Keras layers fails in the loader that TF Serving uses."""
    archive = keras.export.ExportArchive()
    for part in module.model.parts:
        archive.track(part.network)
        for resource in part.codec.resources:
            archive.track(resource)
    for name, (function, inputs) in signatures.items():
        archive.add_endpoint(name, tf.function(function, autograph=False), inputs)
    return archive
