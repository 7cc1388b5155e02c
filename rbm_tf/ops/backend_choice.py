"""Turns the setting `backend` into one that works on this machine."""

import functools
import logging

import tensorflow as tf

from rbm_tf.errors import RbmError
from rbm_tf.ops.backend import Backend
from rbm_tf.ops.self_check import check

_logger = logging.getLogger(__name__)


@functools.cache
def resolve(requested: str) -> Backend:
    """The backend for a setting of "auto", "reference", "xla" or "native".

    "auto" is "xla" with a GPU and "native" without. If that does not work on a tiny input, it is
    "reference", with a warning.

    Raises:
        RbmError: The name is unknown, or is "native" when that does not work.
    """
    if requested == "reference":
        return "reference"
    if requested == "xla":
        return "xla"
    if requested not in ("auto", "native"):
        raise RbmError(f"Unknown backend {requested!r}: choose auto, reference, xla or native.")
    on_gpu = requested == "auto" and tf.config.get_visible_devices("GPU")
    choice: Backend = "xla" if on_gpu else "native"
    try:
        check(choice)
    except RbmError as fault:
        if requested == "native":
            raise RbmError(f"The native backend is not available: {fault}") from fault
        _logger.warning("Using the slower reference backend: %s", fault)
        return "reference"
    return choice
