"""The ways to pick the next word from a decoder step."""

from collections.abc import Callable

import tensorflow as tf

from rbm_tf.models.generator import Generator, Step
from rbm_tf.ops.copy_scatter import copy_scatter
from rbm_tf.ops.log_space import LOG_ZERO, is_possible
from rbm_tf.ops.mixture_sampling import sample_categorical, sample_mixture
from rbm_tf.search.loops import indices_where
from rbm_tf.text.vocabulary import UNKNOWN

# (generator, step, source ids [rows, width], each draw's row [draws], uniforms [draws, 2])
# to extended ids [draws].
Draw = Callable[[Generator, Step, tf.Tensor, tf.Tensor, tf.Tensor], tf.Tensor]


def next_word_log_probs(generator: Generator, step: Step, source_ids: tf.Tensor) -> tf.Tensor:
    """The whole mixture, [rows, vocabulary + source width]."""
    logits = generator.project(step.features)
    return copy_scatter(logits, step.switch, step.log_attention, source_ids)


def draw_from_policy(
    generator: Generator, step: Step, source_ids: tf.Tensor, rows: tf.Tensor, uniforms: tf.Tensor
) -> tf.Tensor:
    """Draws from p_θ itself. The switch goes first, so a row that copies is never projected."""
    generating = indices_where(uniforms[:, 0] < tf.gather(tf.sigmoid(step.switch), rows))
    projected, slots = tf.unique(tf.gather(rows, generating))
    logit_rows = tf.tensor_scatter_nd_update(-tf.ones_like(rows), generating[:, None], slots)
    logits = generator.project(tf.gather(step.features, projected))
    return sample_mixture(logits, step.log_attention, source_ids, rows, logit_rows, uniforms[:, 1])


def tempered_draw(temperature: tf.Tensor, top_k: tf.Tensor, ban_unknown: bool) -> Draw:
    """Draws from p_θ^(1/temperature) over the `top_k` likeliest words, or over all when it is 0."""

    def draw(
        generator: Generator,
        step: Step,
        source_ids: tf.Tensor,
        rows: tf.Tensor,
        uniforms: tf.Tensor,
    ) -> tf.Tensor:
        log_probs = next_word_log_probs(generator, step, source_ids)
        if ban_unknown:
            log_probs += tf.one_hot(UNKNOWN, tf.shape(log_probs)[1], LOG_ZERO, 0.0)
        best, _ = tf.math.top_k(log_probs, tf.clip_by_value(top_k, 1, tf.shape(log_probs)[1]))
        allowed = is_possible(log_probs) & ((top_k == 0) | (log_probs >= best[:, -1:]))
        logits = tf.where(allowed, (log_probs - best[:, :1]) / temperature, LOG_ZERO)
        return sample_categorical(logits, rows, uniforms[:, 1])

    return draw
