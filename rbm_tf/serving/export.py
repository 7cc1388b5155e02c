"""Writes the serving module as a SavedModel."""

import tempfile
from pathlib import Path

import keras
import tensorflow as tf

from rbm_tf.config import MAX_CANDIDATES
from rbm_tf.errors import RbmError, check_integer
from rbm_tf.serving.module import ServingModule
from rbm_tf.storage.model import load_model
from rbm_tf.storage.model_directory import ModelDirectory


def export(model_dir: str, stage: str | None, output_dir: str, n: int) -> Path:
    """Writes the next version under `output_dir`. A server never sees it half written."""
    check_integer("n", n, 1, MAX_CANDIDATES)
    archive = _archive(ServingModule(load_model(ModelDirectory(model_dir), stage), "reference"), n)
    base = Path(output_dir)
    try:
        base.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial", dir=base) as scratch:
            archive.write_out(str(Path(scratch, "model")), verbose=False)
            versions = [int(path.name) for path in base.iterdir() if path.name.isdecimal()]
            return Path(scratch, "model").rename(base / str(max(versions, default=0) + 1))
    except (OSError, tf.errors.OpError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.message
        raise RbmError(f"{base}: cannot write: {cause}") from error


def _archive(module: ServingModule, n: int) -> keras.export.ExportArchive:
    """A plain `tf.Module` that holds Keras layers fails in the loader that TF Serving uses."""
    archive = keras.export.ExportArchive()
    generator, evaluator = module.model.require_generator(), module.model.evaluator
    for part in (generator, evaluator):
        if part:
            archive.track(part.network)
            archive.track(part.vocabulary.table)

    def paraphrase(text: tf.Tensor) -> dict[str, tf.Tensor]:
        return module.search(text, n, module.beam_width(n, None))._asdict()

    def score(source: tf.Tensor, target: tf.Tensor) -> dict[str, tf.Tensor]:
        return dict(zip(("score", "truncated"), module.score(source, target), strict=True))

    archive.add_endpoint("serving_default", paraphrase, _texts("text"))
    if evaluator:
        archive.add_endpoint("score", score, _texts("source", "target"))
    return archive


def _texts(*names: str) -> list[tf.TensorSpec]:
    return [tf.TensorSpec([None], tf.string, name) for name in names]
