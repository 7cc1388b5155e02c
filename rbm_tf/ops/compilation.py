"""Graph functions for a chosen backend, and the parts of them that XLA compiles."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

import tensorflow as tf

from rbm_tf.ops import backend as backends

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def graph_function(
    function: Callable[..., Any], signature: Sequence[Any], backend: backends.Backend
) -> Any:
    """`function` as a graph on `backend`, traced once for all inputs that fit `signature`."""

    def traced(*arguments: Any) -> Any:
        with backends.use(backend):
            return function(*arguments)

    # TensorFlow counts traces by code object, and would warn that these are one graph, retracing.
    return tf.function(functools.partial(traced), signature, autograph=False)


def needs_static_shapes() -> bool:
    """Whether the code being traced may be compiled, and so must mask rows and not drop them."""
    return backends.current() == "xla"


def compiled(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Marks a function of numeric tensors for XLA, which compiles it once for each set of shapes.

    On the other backends this is the function itself.
    """
    if needs_static_shapes():
        return tf.function(function, jit_compile=True, autograph=False)
    return function
