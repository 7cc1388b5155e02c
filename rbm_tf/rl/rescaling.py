"""Reward rescaling by rank (section 3.3)."""

import tensorflow as tf


def rescale_rewards(rewards: tf.Tensor, delta1: float | tf.Tensor) -> tf.Tensor:
    """Equation 8: R̄_d = σ(δ1·(0.5 − rank(d)/D)) − 0.5, for `rewards` [batch]."""
    return _rescale(rewards[None], tf.ones_like(rewards, tf.bool)[None], delta1)[0]


def rescale_values(
    values: tf.Tensor, mask: tf.Tensor, rescaled_rewards: tf.Tensor, delta2: float | tf.Tensor
) -> tf.Tensor:
    """Equation 9: Q̄_t = σ(δ2·(0.5 − rank(t)/T)) − 0.5 + R̄, where T is the sentence's own length.

    `values` and `mask` are [batch, width], and `rescaled_rewards` is [batch]. Padding gets zero.
    """
    return tf.where(mask, _rescale(values, mask, delta2) + rescaled_rewards[:, None], 0.0)


def descending_ranks(values: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    """Ranks within each row of `values` [rows, size]: 1 is the highest; ties share their mean."""
    own, others, counted = values[:, :, None], values[:, None, :], mask[:, None, :]
    above = tf.math.count_nonzero((others > own) & counted, axis=2, dtype=tf.float32)
    level = tf.math.count_nonzero((others == own) & counted, axis=2, dtype=tf.float32)
    return above + (level + 1) / 2


def _rescale(values: tf.Tensor, mask: tf.Tensor, delta: float | tf.Tensor) -> tf.Tensor:
    count = tf.math.count_nonzero(mask, axis=1, keepdims=True, dtype=tf.float32)
    return tf.sigmoid(delta * (0.5 - descending_ranks(values, mask) / count)) - 0.5
