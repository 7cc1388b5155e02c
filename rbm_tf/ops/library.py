"""Loads the custom ops that setup.py builds from kernels/."""

import functools
from pathlib import Path
from types import ModuleType

import tensorflow as tf

from rbm_tf.errors import RbmError

_DIRECTORY = Path(__file__).parent
# Loading a library built for another TensorFlow can crash, so its name records the version.
_PREFIX = "_kernels-tf"
_REMEDY = "Reinstall rbm_tf with `pip install --no-build-isolation` and a C++ compiler."


@functools.cache
def load() -> ModuleType:
    """The module that has one function for each custom op.

    Raises:
        RbmError: The library is missing, is for another TensorFlow, or does not load.
    """
    versions = sorted(path.stem.removeprefix(_PREFIX) for path in _DIRECTORY.glob(f"{_PREFIX}*.so"))
    if not versions:
        raise RbmError(f"the native kernels were not built. {_REMEDY}")
    if tf.__version__ not in versions:
        raise RbmError(
            f"the native kernels were built for TensorFlow {' and '.join(versions)}, "
            f"not {tf.__version__}. {_REMEDY}"
        )
    try:
        return tf.load_op_library(str(_DIRECTORY / f"{_PREFIX}{tf.__version__}.so"))
    except tf.errors.OpError as error:
        cause = " ".join(error.message.split())
        raise RbmError(f"the native kernels do not load ({cause}). {_REMEDY}") from error
