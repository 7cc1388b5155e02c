"""The ways to pick the next word from a decoder step."""

from collections.abc import Callable

import tensorflow as tf

from rbm_tf.models.generators.distributions import Distribution
from rbm_tf.ops.log_space import LOG_ZERO, is_possible
from rbm_tf.ops.mixture_sampling import sample_categorical
from rbm_tf.text.sequences import UNKNOWN

# (the next word's distribution, each draw's row [draws], uniforms [draws, 2]) to ids [draws].
Draw = Callable[[Distribution, tf.Tensor, tf.Tensor], tf.Tensor]


def draw_from_policy(following: Distribution, rows: tf.Tensor, uniforms: tf.Tensor) -> tf.Tensor:
    """Draws from p_θ itself."""
    return following.sample(rows, uniforms)


def tempered_draw(temperature: tf.Tensor, top_k: tf.Tensor, ban_unknown: bool) -> Draw:
    """Draws from p_θ^(1/temperature) over the `top_k` likeliest words, or over all when it is 0."""

    def draw(following: Distribution, rows: tf.Tensor, uniforms: tf.Tensor) -> tf.Tensor:
        log_probs = following.log_probs()
        if ban_unknown:
            log_probs += tf.one_hot(UNKNOWN, tf.shape(log_probs)[1], LOG_ZERO, 0.0)
        best, _ = tf.math.top_k(log_probs, tf.clip_by_value(top_k, 1, tf.shape(log_probs)[1]))
        allowed = is_possible(log_probs) & ((top_k == 0) | (log_probs >= best[:, -1:]))
        logits = tf.where(allowed, (log_probs - best[:, :1]) / temperature, LOG_ZERO)
        return sample_categorical(logits, rows, uniforms[:, 1])

    return draw
