"""Additive attention (Bahdanau et al., 2015) in which many rows share one sentence's memory."""

import tensorflow as tf

from rbm_tf.ops import backend, library
from rbm_tf.ops.log_space import LOG_ZERO


def additive_attention(
    query: tf.Tensor,
    keys: tf.Tensor,
    values: tf.Tensor,
    weight: tf.Tensor,
    lengths: tf.Tensor,
    sentences: tf.Tensor | None,
) -> tuple[tf.Tensor, tf.Tensor]:
    """α = softmax(weight · tanh(keys + query)) over each sentence's length; context = Σ α·values.

    Args:
        query: [rows, attention size].
        keys: [batch, width, attention size].
        values: [batch, width, value size].
        weight: [attention size].
        lengths: [batch], each from 1 to the width.
        sentences: [rows] each row's index into the batch, or None when row i is sentence i.

    Returns:
        log α [rows, width], about LOG_ZERO on padding, and the context [rows, value size].
    """
    if backend.current() == "native":
        if sentences is None:
            sentences = tf.range(tf.shape(keys)[0])
        log_attention, context = library.load().rbm_additive_attention(
            query, keys, values, weight, lengths, sentences
        )
        return log_attention, context
    if sentences is not None:
        keys, values, lengths = (tf.gather(part, sentences) for part in (keys, values, lengths))
    hidden = tf.tanh(keys + query[:, None, :])
    if backend.current() == "xla":
        # Inside a loop, XLA cannot compile the gradient of tf.tensordot, which is faster elsewhere.
        energies = tf.reduce_sum(hidden * weight, axis=2)
    else:
        energies = tf.tensordot(hidden, weight, axes=1)
    mask = tf.sequence_mask(lengths, tf.shape(keys)[1])
    log_attention = tf.nn.log_softmax(tf.where(mask, energies, LOG_ZERO))
    return log_attention, tf.matmul(tf.exp(log_attention)[:, None, :], values)[:, 0]


@tf.RegisterGradient("RbmAdditiveAttention")
def _native_gradient(op: tf.Operation, *upstream: tf.Tensor) -> list[tf.Tensor | None]:
    gradients = library.load().rbm_additive_attention_grad(*op.inputs, op.outputs[0], *upstream)
    return [*gradients, None, None]
