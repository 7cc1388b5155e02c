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
    import tensorflow as tf

    from rbm_tf.ops.backend_choice import resolve

    simd = np.show_config(mode="dicts")["SIMD Extensions"]
    yield f"CPU features: {' '.join([*simd['baseline'], *simd.get('found', [])])}"
    names = [
        tf.config.experimental.get_device_details(gpu).get("device_name", gpu.name)
        for gpu in tf.config.get_visible_devices("GPU")
    ]
    yield f"Device: {', '.join(names) or 'CPU'}"
    yield f"Backend: {resolve('auto')}"
