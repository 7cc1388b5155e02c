"""Compares a backend's primitives with the reference on a tiny input, before a run relies on it."""

import functools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import tensorflow as tf

from rbm_tf.errors import RbmError
from rbm_tf.ops import backend, library
from rbm_tf.ops.attention import additive_attention
from rbm_tf.ops.compilation import compiled
from rbm_tf.ops.copy_scatter import copy_scatter
from rbm_tf.ops.int8 import Int8Matrix
from rbm_tf.ops.log_space import is_possible
from rbm_tf.ops.lstm import lstm_gates
from rbm_tf.ops.mixture_sampling import sample_categorical, sample_mixture
from rbm_tf.ops.mixture_top_k import mixture_top_k
from rbm_tf.ops.product import add_product

_DIFFERENTIABLE = (add_product, additive_attention, lstm_gates, copy_scatter)


def _int8_product(left: tf.Tensor) -> tf.Tensor:
    """Its code is not the same on every CPU."""
    return Int8Matrix.of(np.cos(np.arange(left.shape[1] * 19)).reshape(-1, 19))(left)


_NEVER_COMPILED = (mixture_top_k, sample_mixture, _int8_product)


def check(name: backend.Backend) -> None:
    """Raises RbmError unless the backend runs and agrees with the reference, gradients too."""
    if name == "native":
        library.load()
    # A new thread runs eagerly and records gradients, whatever this one is in the middle of.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(_compare_all, name).result()


def _compare_all(name: backend.Backend) -> None:
    for op, inputs in _cases().items():
        if name == "xla" and op in _NEVER_COMPILED:
            continue
        expected = _results("reference", op, inputs)
        run = functools.partial(_results, name, op)
        try:
            with backend.use(name):
                actual = compiled(run)(inputs)
        except (AttributeError, TypeError, ValueError, tf.errors.OpError) as error:
            # A library left from older sources may lack an op, or take other arguments.
            cause = " ".join(str(error).split())
            raise RbmError(f"the {name} {op.__name__} fails ({cause}).") from error
        if not all(map(_agree, actual, expected)):
            remedy = " Try RBM_VNNI=0." * (op is _int8_product)
            raise RbmError(f"the {name} {op.__name__} disagrees with the reference.{remedy}")


def _cases() -> dict[Callable[..., Any], tuple[tf.Tensor, ...]]:
    """Sizes of 11 and 19 reach both the vector loops and their remainders."""
    logits, log_attention = _waves(2, 11), tf.nn.log_softmax(_waves(2, 3))
    source_ids = tf.constant([[4, 11, 4], [12, 0, 7]])
    mixture = logits, _waves(2), log_attention, source_ids
    memory = _waves(2, 3, 11), -_waves(2, 3, 11), _waves(11), tf.constant([3, 2])
    rows, uniforms = tf.constant([1, 0, 1]), tf.constant([0.1, 0.5, 0.9])
    logit_rows = tf.constant([1, -1, 1])
    return {
        add_product: (_waves(19), _waves(2, 11), _waves(11, 19)),
        additive_attention: (_waves(3, 11), *memory, rows),
        _int8_product: (_waves(13, 19),),
        lstm_gates: (_waves(2, 44), _waves(2, 11)),
        copy_scatter: mixture,
        mixture_top_k: (*mixture, tf.constant(3)),
        sample_categorical: (logits, rows, uniforms),
        sample_mixture: (logits, log_attention, source_ids, rows, logit_rows, uniforms),
    }


def _waves(*shape: int) -> tf.Tensor:
    return tf.constant(np.sin(1 + np.arange(np.prod(shape))).reshape(shape), tf.float32)


def _results(
    name: backend.Backend, op: Callable[..., Any], inputs: tuple[tf.Tensor, ...]
) -> list[tf.Tensor]:
    floats = [tensor for tensor in inputs if tensor.dtype.is_floating]
    with backend.use(name), tf.GradientTape() as tape:
        tape.watch(floats)
        outputs = tf.nest.flatten(op(*inputs))
    if op not in _DIFFERENTIABLE:
        return outputs
    upstream = [tf.where(is_possible(output), _waves(*output.shape), 0.0) for output in outputs]
    return outputs + [tf.convert_to_tensor(g) for g in tape.gradient(outputs, floats, upstream)]


def _agree(actual: tf.Tensor, expected: tf.Tensor) -> bool:
    return actual.shape == expected.shape and np.allclose(actual, expected, rtol=1e-3, atol=1e-3)
