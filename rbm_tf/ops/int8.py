"""Matrices in int8. Nothing here has a gradient of its own."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from rbm_tf.ops import backend, library
from rbm_tf.ops.elementwise import gelu, tanh_gelu

Activation = Callable[[tf.Tensor], tf.Tensor]

# Those that the kernel can apply, in the order of Activation in kernels/problems.h.
ACTIVATIONS: tuple[Activation | None, ...] = (None, tf.nn.relu, gelu, tanh_gelu, tf.nn.silu)
# The layout of Int8Product there.
PANEL, _QUAD, _BLOCK = 16, 4, 16
# 255 × 128 fits 16 bits, and rounding may add a half to each of a lane's eight weights.
_MOST_IN_A_LANE = 128 - 4
# So that quantising needs little memory beyond the matrix.
_COLUMNS_AT_ONCE = 32 * PANEL


class Int8Matrix(NamedTuple):
    """A kernel [depth, columns] with a scale for each column, and its bias."""

    values: tf.Tensor  # [panels, padded depth / 4, 16, 4]
    scales: tf.Tensor  # [16 × panels]
    totals: tf.Tensor  # [16 × panels] the sum of each column's values
    bias: tf.Tensor  # [1, columns]

    @classmethod
    def of(cls, kernel: np.ndarray, bias: np.ndarray | None = None) -> "Int8Matrix":
        columns = kernel.shape[1]
        starts = range(0, columns, _COLUMNS_AT_ONCE)
        parts = [_panels(kernel[:, x : x + _COLUMNS_AT_ONCE]) for x in starts]
        values, scales, totals = (tf.constant(np.concatenate(x)) for x in zip(*parts, strict=True))
        bias = np.zeros(columns) if bias is None else bias
        return cls(values, scales, totals, tf.constant(bias[None], tf.float32))

    def __call__(
        self, left: tf.Tensor, start: tf.Tensor | None = None, activation: Activation | None = None
    ) -> tf.Tensor:
        """activation(`left` [rows, depth] × the kernel + the bias, or `start` [rows, columns]).

        Each row is quantised by its own range, so it owes nothing to the other rows.
        """
        start = self.bias if start is None else start
        if backend.is_native_on_a_cpu():
            return library.load().rbm_int8_product(
                start, left, self.values, self.scales, self.totals, ACTIVATIONS.index(activation)
            )
        low = tf.minimum(tf.reduce_min(left, axis=1, keepdims=True), 0)
        span = tf.maximum(tf.maximum(tf.reduce_max(left, axis=1, keepdims=True), 0) - low, 1e-30)
        zero = tf.floor(0.5 - low * (255 / span))
        levels = tf.minimum(tf.floor(left * (255 / span) + (zero + 0.5)), 255) - zero
        kernel = tf.reshape(tf.transpose(self.values, [1, 3, 0, 2]), [-1, self.scales.shape[0]])
        columns = self.bias.shape[1]
        sums = tf.matmul(levels, tf.cast(kernel[: left.shape[1], :columns], tf.float32))
        outputs = start + sums * (span / 255 * self.scales[:columns])
        return activation(outputs) if activation else outputs


class Int8Table(NamedTuple):
    """Word vectors, with a scale for each."""

    values: tf.Tensor  # [words, size]
    scales: tf.Tensor  # [words]

    @classmethod
    def of(cls, vectors: np.ndarray) -> "Int8Table":
        scales = np.maximum(np.maximum(vectors.max(axis=1), -vectors.min(axis=1)), 1e-30) / 127
        values = np.empty(vectors.shape, np.int8)
        for start in range(0, len(vectors), _COLUMNS_AT_ONCE):
            rows = slice(start, start + _COLUMNS_AT_ONCE)
            values[rows] = np.rint(vectors[rows] / scales[rows, None])
        return cls(tf.constant(values), tf.constant(scales, tf.float32))

    def vectors(self, ids: tf.Tensor) -> tf.Tensor:
        """[..., size] for `ids` [...]."""
        values = tf.cast(tf.gather(self.values, ids), tf.float32)
        return values * tf.expand_dims(tf.gather(self.scales, ids), -1)

    def products(self, left: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
        """[rows, count]: each row of `left` [rows, size] times its own `ids` [rows, count]."""
        if backend.is_native_on_a_cpu():
            products = library.load().rbm_chosen_product(left, self.values, ids)
            return products * tf.gather(self.scales, ids)
        return tf.linalg.matvec(self.vectors(ids), left)


def _panels(kernel: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values, scales and totals of `Int8Matrix`.

    On AVX2, a 16-bit lane adds up a pair of terms from each quad of a block. A column's scale is
    the finest at which neither the positive nor the negative weights of any lane could overflow it.
    """
    depth, columns = kernel.shape
    padded = np.zeros((depth + -depth % _BLOCK, columns + -columns % PANEL), np.float32)
    padded[:depth, :columns] = kernel
    lanes = padded.reshape(-1, _BLOCK // _QUAD, 2, 2, padded.shape[1])
    sizes = np.abs(lanes)
    larger_side = (sizes.sum(axis=(1, 3)) + np.abs(lanes.sum(axis=(1, 3)))) / 2
    scales = np.maximum(larger_side.max(axis=(0, 1)), 1e-30) / _MOST_IN_A_LANE
    values = np.rint(padded / scales).astype(np.int8)
    panels = values.reshape(-1, _QUAD, values.shape[1] // PANEL, PANEL).transpose(2, 0, 3, 1)
    return panels, scales, values.sum(axis=0, dtype=np.int32)
