"""A matrix product, added to a bias or to another matrix."""

import tensorflow as tf

from rbm_tf.ops import backend, library, precision


def add_product(start: tf.Tensor, left: tf.Tensor, right: tf.Tensor) -> tf.Tensor:
    """`start` [columns] or [rows, columns], plus `left` [rows, depth] × `right` [depth, columns].

    TensorFlow's CPU product copies all of `right` first, which is most of its time for few rows.
    """
    has_rows = len(start.shape) != 1
    if precision.is_mixed():
        product = tf.matmul(tf.cast(left, tf.bfloat16), tf.cast(right, tf.bfloat16))
        return start + tf.cast(product, tf.float32)
    if backend.is_native_on_a_cpu():
        return library.load().rbm_add_product(
            start if has_rows else tf.expand_dims(start, 0), left, right
        )
    product = tf.matmul(left, right)
    return start + product if has_rows else tf.nn.bias_add(product, start)


@tf.RegisterGradient("RbmAddProduct")
def _native_gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor]:
    start, left, right = op.inputs
    return [
        tf.reduce_sum(upstream, 0, keepdims=True) if start.shape[0] == 1 else upstream,
        tf.matmul(upstream, right, transpose_b=True),
        tf.matmul(left, upstream, transpose_a=True),
    ]
