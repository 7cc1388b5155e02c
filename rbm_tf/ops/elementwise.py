"""A Transformer's activation and normalisation."""

import tensorflow as tf


def gelu(inputs: tf.Tensor) -> tf.Tensor:
    """x·Φ(x)."""
    return inputs * (0.5 + 0.5 * tf.math.erf(inputs * 0.5**0.5))


def normalize(inputs: tf.Tensor, epsilon: float, centred: bool) -> tf.Tensor:
    """Each row of `inputs` [rows, size] with a mean square of 1, and if `centred` a mean of 0."""
    if centred:
        inputs -= tf.reduce_mean(inputs, axis=1, keepdims=True)
    return inputs * tf.math.rsqrt(tf.reduce_mean(tf.square(inputs), 1, keepdims=True) + epsilon)
