"""A Transformer's activation and normalisation."""

import tensorflow as tf

from rbm_tf.ops import backend, library


def gelu(inputs: tf.Tensor) -> tf.Tensor:
    """x·Φ(x)."""
    return inputs * (0.5 + 0.5 * tf.math.erf(inputs * 0.5**0.5))


def tanh_gelu(inputs: tf.Tensor) -> tf.Tensor:
    return tf.nn.gelu(inputs, approximate=True)


def fused_norm(
    inputs: tf.Tensor, scale: tf.Tensor, bias: tf.Tensor | None, epsilon: float
) -> tf.Tensor:
    """`norm` in one pass, with no gradient."""
    if backend.is_native_on_a_cpu():
        return library.load().rbm_normalize(inputs, scale, [] if bias is None else bias, epsilon)
    return norm(inputs, scale, bias, epsilon)


def norm(inputs: tf.Tensor, scale: tf.Tensor, bias: tf.Tensor | None, epsilon: float) -> tf.Tensor:
    """Layer normalisation of `inputs` [rows, size]; or with no `bias` T5's, which has no mean."""
    if bias is not None:
        inputs -= tf.reduce_mean(inputs, axis=1, keepdims=True)
    mean_square = tf.reduce_mean(tf.square(inputs), 1, keepdims=True)
    scaled = inputs * tf.math.rsqrt(mean_square + epsilon) * scale
    return scaled if bias is None else tf.nn.bias_add(scaled, bias)
