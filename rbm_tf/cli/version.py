"""What `rbm --version` prints, for bug reports."""

import importlib.metadata
import platform
from collections.abc import Iterator

import rbm_tf

_PACKAGES = ("tensorflow", "tensorflow-text", "keras", "numpy", "huggingface-hub")


def lines() -> Iterator[str]:
    """Those that need TensorFlow come last, since it is slow to import and may fail to."""
    yield f"rbm_tf {rbm_tf.__version__}"
    yield f"Python {platform.python_version()} on {platform.platform()}"
    yield ", ".join(f"{name} {importlib.metadata.version(name)}" for name in _PACKAGES)

    import numpy as np

    from rbm_tf.ops.backend_choice import resolve
    from rbm_tf.ops.devices import device_names

    simd = np.show_config(mode="dicts")["SIMD Extensions"]
    yield f"CPU features: {' '.join([*simd['baseline'], *simd.get('found', [])])}"
    yield f"Device: {', '.join(device_names())}"
    yield f"Backend: {resolve('auto')}"
