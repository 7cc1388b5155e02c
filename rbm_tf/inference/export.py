"""Writes the serving module as a SavedModel."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import keras
import tensorflow as tf

from rbm_tf.errors import RbmError
from rbm_tf.files import scratch_beside
from rbm_tf.inference.module import ServingModule
from rbm_tf.inference.options import MAX_N, MAX_WORK, THREADS, Options
from rbm_tf.inference.queueing import Outputs, queued
from rbm_tf.inference.request import REQUEST_SPEC, Request
from rbm_tf.inference.warm_up import write_warm_up
from rbm_tf.storage.model import load_model
from rbm_tf.storage.model_directory import ModelDirectory

Signatures = dict[str, tuple[Callable[..., Outputs], Sequence[tf.TensorSpec]]]

# For the server's --batching_parameters_file. A request may have 1,000 rows, as by default, and is
# worked in parts so that other callers get a turn.
_BATCHING = """\
max_batch_size { value: 1000 }
enable_large_batch_splitting { value: true }
max_execution_batch_size { value: 32 }
batch_timeout_micros { value: 2000 }
max_enqueued_batches { value: 100 }
num_batch_threads { value: 2 }
"""


def export(
    model_dir: str,
    stage: str | None,
    output_dir: str,
    options: Options,
    plugins: Collection[str] = (),
    max_n: int | None = None,
    max_work: int = MAX_WORK,
    threads: int = THREADS,
) -> Path:
    """Writes the next version under `output_dir`. A server never sees it half written.

    `options` are those of the signature `serving_default`. `max_n` is the width of
    `paraphrase_batched`, and `max_work` the most sentences × candidates for one row. `threads` is
    how many batches each queue of those two signatures works on at once, or 0 for no queues.
    """
    options.warn_of_idle()
    module = ServingModule(
        load_model(ModelDirectory(model_dir), stage, plugins=plugins), "reference", max_work
    )
    signatures = _signatures(module, options, max_n or max(MAX_N, options.n))
    for name in ("serving_default", "paraphrase_batched") if threads else ():
        function, inputs = signatures[name]
        signatures[name] = queued(function, threads), inputs
    archive = _archive(module, signatures)
    base = Path(output_dir)
    try:
        with scratch_beside(base / "version") as saved_model:
            archive.write_out(str(saved_model), verbose=False)
            write_warm_up(saved_model, signatures)
            (saved_model / "assets.extra" / "batching.pbtxt").write_text(_BATCHING)
            versions = [int(path.name) for path in base.iterdir() if path.name.isdecimal()]
            return saved_model.rename(base / str(max(versions, default=0) + 1))
    except tf.errors.OpError as error:
        raise RbmError(f"{base}: cannot write: {error.message}") from error


def _signatures(module: ServingModule, options: Options, max_n: int) -> Signatures:
    module.model.require_generator()

    def with_fixed_options(text: tf.Tensor) -> Outputs:
        return module.answer(text, options).padded(options.n)._asdict()

    def with_own_options(*fields: tf.Tensor) -> Outputs:
        return module.search_or_sample(Request(*fields))._asdict()

    def at_a_fixed_width(*fields: tf.Tensor) -> Outputs:
        request = Request(*fields)
        fits = (request.n >= 1) & (request.n <= max_n)
        answers = module.search_or_sample(request._replace(n=tf.where(fits, request.n, 0)))
        reason = tf.where(fits, answers.reason, f"n must be from 1 to {max_n}")
        return answers.padded(max_n)._replace(reason=reason)._asdict()

    def score(source: tf.Tensor, target: tf.Tensor) -> Outputs:
        return dict(zip(("score", "truncated"), module.score(source, target), strict=True))

    signatures: Signatures = {
        "serving_default": (with_fixed_options, [REQUEST_SPEC.text]),
        "paraphrase": (with_own_options, list(REQUEST_SPEC)),
        "paraphrase_batched": (at_a_fixed_width, list(REQUEST_SPEC)),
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
