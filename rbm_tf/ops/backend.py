"""Which implementation of the primitives goes into the graph that is being traced."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Literal

import tensorflow as tf

Backend = Literal["reference", "xla", "native"]

_current: ContextVar[Backend] = ContextVar("backend", default="reference")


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


def is_native_on_a_cpu() -> bool:
    """Whether to take the kernels that only a CPU has. On a GPU, TensorFlow's own are better."""
    return current() == "native" and not tf.config.get_visible_devices("GPU")
