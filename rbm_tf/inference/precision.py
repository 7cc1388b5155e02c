"""Decides between int8 and float32 for inference."""

from rbm_tf.config.settings import INFERENCE_PRECISIONS
from rbm_tf.errors import RbmError
from rbm_tf.ops import backend as backends
from rbm_tf.storage.model_directory import ModelDirectory


def uses_int8(requested: str, directory: ModelDirectory, backend: backends.Backend) -> bool:
    """For "auto", whether the model was made with int8 as its default and int8 is faster here."""
    if requested not in INFERENCE_PRECISIONS:
        raise RbmError(f"precision must be auto, int8 or float32, not {requested!r}")
    if requested != "auto":
        return requested == "int8"
    with backends.use(backend):
        return directory.read_manifest().precision == "int8" and backends.is_native_on_a_cpu()
