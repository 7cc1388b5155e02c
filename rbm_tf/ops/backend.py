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

    The choice is made when a `tf.function` is traced, and stays with that trace. Each replica of
    a `tf.distribute` strategy has its own thread, so enter this inside the replica's function.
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

    "auto" is "xla" with a GPU, or else "native" if it works, or else "reference" with a warning.

    Raises:
        RbmError: The name is unknown, or is "native" when that does not work.
    """
    match requested:
        case "reference":
            return "reference"
        case "xla":
            return "xla"
        case "auto" if tf.config.get_visible_devices("GPU"):
            return "xla"
        case "auto" | "native":
            fault = _native_fault()
            if fault is None:
                return "native"
            if requested == "native":
                raise RbmError(f"The native backend is not available: {fault}")
            _logger.warning("Using the slower reference backend: %s", fault)
            return "reference"
    raise RbmError(f"Unknown backend {requested!r}: choose auto, reference, xla or native.")


@functools.cache
def _native_fault() -> str | None:
    # Imported here because the check calls the primitives, which import this module.
    from rbm_tf.ops.self_check import check_native

    try:
        check_native()
    except RbmError as error:
        return str(error)
    return None
