"""Arithmetic on log-probabilities."""

import tensorflow as tf

# The log of zero. It is finite so that masks make no NaN, in values or in gradients.
LOG_ZERO = -1e9


def is_possible(log_probs: tf.Tensor) -> tf.Tensor:
    """Whether each value stands for a probability above zero."""
    return log_probs > LOG_ZERO / 1000


def masked_logsumexp(values: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    """log Σ exp over the last axis where `mask` holds; about LOG_ZERO where it never does."""
    return tf.reduce_logsumexp(tf.where(mask, values, LOG_ZERO), axis=-1)


def mix(switch: tf.Tensor, generated: tf.Tensor, copied: tf.Tensor) -> tf.Tensor:
    """log(q·exp(generated) + (1 − q)·exp(copied)), where q = σ(switch)."""
    terms = [tf.math.log_sigmoid(switch) + generated, tf.math.log_sigmoid(-switch) + copied]
    return tf.reduce_logsumexp(tf.stack(terms), axis=0)
