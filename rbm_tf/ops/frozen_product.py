"""The product with a kernel that never trains, which `mixed_int8` takes in int8 both ways."""

import functools

import tensorflow as tf

from rbm_tf.ops import backend, precision
from rbm_tf.ops.int8 import Int8Matrix
from rbm_tf.ops.product import add_product


class FrozenProduct:
    """Rounding is taken to have a slope of 1, as in SwitchBack (Wortsman et al., 2023)."""

    def __init__(self, kernel: tf.Variable, rounds_gradient: bool = True):
        """`kernel` is [depth, columns]."""
        self._kernel, self._rounds_gradient = kernel, rounds_gradient

    def __call__(self, start: tf.Tensor, left: tf.Tensor) -> tf.Tensor:
        """A frozen `start` [columns], plus `left` [rows, depth] × the kernel."""
        if not (precision.is_int8() and backend.is_native_on_a_cpu()):
            return add_product(start, left, self._kernel)
        row = tf.expand_dims(start, 0)
        return tf.custom_gradient(lambda x: (self._forward(x, row), self._gradient))(left)

    def _gradient(self, upstream: tf.Tensor) -> tf.Tensor:
        if self._rounds_gradient:
            return self._backward(upstream)
        return tf.matmul(upstream, self._kernel, transpose_b=True)

    @functools.cached_property
    def _forward(self) -> Int8Matrix:
        with tf.init_scope():
            return Int8Matrix.of(self._kernel.numpy())

    @functools.cached_property
    def _backward(self) -> Int8Matrix:
        with tf.init_scope():
            return Int8Matrix.of(self._kernel.numpy().T)
