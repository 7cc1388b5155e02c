"""What TensorFlow computes on, and whether it has overlooked a GPU."""

import logging
import os
from pathlib import Path

import tensorflow as tf

DEVICE_FILES = Path("/dev")

_logger = logging.getLogger(__name__)


def device_names() -> list[str]:
    """The visible GPUs, or else the CPU."""
    return [
        tf.config.experimental.get_device_details(gpu).get("device_name", gpu.name)
        for gpu in tf.config.get_visible_devices("GPU")
    ] or ["CPU"]


def warn_of_unused_gpu() -> None:
    """Without CUDA's libraries TensorFlow falls back to the CPU, and the commands hide its log."""
    is_hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if is_hidden or tf.config.list_physical_devices("GPU"):
        return
    if any(DEVICE_FILES.glob("nvidia[0-9]*")):
        _logger.warning(
            "This machine has an NVIDIA GPU that TensorFlow cannot use, so the CPU trains."
            ' `pip install ".[cuda]"` brings the libraries; TF_CPP_MIN_LOG_LEVEL=0 shows the cause'
        )
