"""Chooses which implementation of the primitives goes into a graph."""

import contextlib
import functools
import logging
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Literal

import tensorflow as tf

from rbm_tf.errors import RbmError

Backend = Literal["reference", "xla", "native"]

_current: ContextVar[Backend] = ContextVar("backend", default="reference")
_logger = logging.getLogger(__name__)


@contextlib.contextmanager
def use(backend: Backend) -> Iterator[None]:
    """Makes the primitives called inside, in this thread, take `backend`.

    The choice is made when a `tf.function` is traced, and stays with that trace.
    """
    token = _current.set(backend)
    try:
        yield
    finally:
        _current.reset(token)


def current() -> Backend:
    """The backend of the innermost `use`, or "reference" outside any."""
    return _current.get()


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
    # Imported here because the check calls the primitives, which import this module.
    from rbm_tf.ops.self_check import check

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
