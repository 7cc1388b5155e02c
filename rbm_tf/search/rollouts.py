"""Monte-Carlo rollouts: the reward shaping of section 3.3."""

from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from rbm_tf.models.generator import Encoded, Generator
from rbm_tf.search.sampling import draw_uniforms, sample
from rbm_tf.text.vocabulary import Sequences

# (each candidate's source [candidates], the candidates) to rewards [candidates].
Scorer = Callable[[tf.Tensor, Sequences], tf.Tensor]


class Episodes(NamedTuple):
    """One sampled sentence Ŷ for each source, and what each of its words was worth."""

    actions: Sequences  # [batch, width], END included
    rewards: tf.Tensor  # [batch] R
    values: tf.Tensor  # [batch, width] Q_t, zero on padding


def rollout_uniforms(keys: tf.Tensor, rollouts: int, max_length: int) -> tf.Tensor:
    """[batch, 1 + (max length − 1) × rollouts, max length, 2] from `keys` [batch].

    Walker 0 writes Ŷ. A rollout of the prefix Ŷ_1:t has walker 0's uniforms for its first t
    words, so it shares that walker's nodes, and sets out from the decoder state cached there.
    """
    prefix_lengths = tf.concat([[max_length], tf.repeat(tf.range(1, max_length), rollouts)], 0)
    in_prefix = tf.sequence_mask(prefix_lengths, max_length)[:, :, None]
    uniforms = draw_uniforms(keys, 1 + (max_length - 1) * rollouts, max_length)
    return tf.where(in_prefix, uniforms[:, :1], uniforms)


def roll_out(
    generator: Generator,
    encoded: Encoded,
    score: Scorer,
    keys: tf.Tensor,
    rollouts: int,
    max_length: int,
) -> Episodes:
    """Equation 7: Q_t is the mean reward of N completions of Ŷ_1:t, and Q_T is the reward of Ŷ.

    All prefixes advance in one batch, and equal sentences are scored once. With no rollouts every
    Q_t is the reward of Ŷ, which is REINFORCE without shaping. `keys` is [batch].
    """
    samples = sample(generator, encoded, rollout_uniforms(keys, rollouts, max_length))
    scores = tf.gather(score(samples.sentences, samples.outputs), samples.choices)
    actions, rewards = samples.chosen(0), scores[:, 0]
    values = tf.tile(rewards[:, None], [1, max_length])
    if rollouts:
        # The rollouts of a finished Ŷ are Ŷ itself, so Q_T needs no case of its own.
        by_prefix = tf.reshape(scores[:, 1:], [tf.size(rewards), max_length - 1, rollouts])
        values = tf.concat([tf.reduce_mean(by_prefix, axis=2), rewards[:, None]], axis=1)
    values = tf.where(actions.mask, values[:, : tf.shape(actions.ids)[1]], 0.0)
    return Episodes(actions, rewards, values)
