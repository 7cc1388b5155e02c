"""Chooses the type in which a graph's matrix products are taken."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar

from rbm_tf.config.settings import Precision

_current: ContextVar[Precision] = ContextVar("precision", default="float32")


@contextlib.contextmanager
def use(precision: Precision) -> Iterator[None]:
    """Like `backend.use`, this holds for what is traced inside, in this thread."""
    token = _current.set(precision)
    try:
        yield
    finally:
        _current.reset(token)


def is_mixed() -> bool:
    """Whether products are taken in bfloat16. All else, weights included, stays float32."""
    return _current.get() == "mixed_bfloat16"


def is_int8() -> bool:
    """Whether products with a frozen base are taken in int8. All else stays float32."""
    return _current.get() == "mixed_int8"
