"""Monte-Carlo rollouts: the reward shaping of section 3.3."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from rbm_tf.models.generators.generator import Generator
from rbm_tf.ops.compilation import compiled, needs_static_shapes
from rbm_tf.ops.loops import gather_rows
from rbm_tf.search.compiled_rollouts import sample_rollouts
from rbm_tf.search.sampling import Samples, draw_uniforms, sample
from rbm_tf.text.sequences import Sequences

# (each candidate's source [candidates], the candidates) to rewards [candidates].
Scorer = Callable[[tf.Tensor, Sequences], tf.Tensor]


class Episodes(NamedTuple):
    """Sampled sentences Ŷ, those of one source side by side, and what each word was worth."""

    actions: Sequences  # [rows, width], END included
    rewards: tf.Tensor  # [rows] R
    values: tf.Tensor  # [rows, width] Q_t, zero on padding

    def with_width(self, width: tf.Tensor | int) -> "Episodes":
        """The same with more padding, or less."""
        values = tf.pad(self.values, [[0, 0], [0, width]])[:, :width]
        return Episodes(self.actions.with_width(width), self.rewards, values)


def roll_out(
    generator: Generator,
    source: Sequences,
    score: Scorer,
    keys: tf.Tensor,
    rollouts: int,
    max_length: int,
    count: int = 1,
) -> Episodes:
    """Equation 7: Q_t is the mean reward of N completions of Ŷ_1:t, and Q_T is the reward of Ŷ.

    With no rollouts every Q_t is the reward of Ŷ, which is REINFORCE without shaping.
    Then each source may have a `count` of samples above 1. `keys` is [batch].
    """
    assert count == 1 or not rollouts
    prefix_lengths = [0] * (count - 1) + [t for t in range(1, max_length) for _ in range(rollouts)]
    samples = compiled(functools.partial(_sample, generator, prefix_lengths, max_length))(
        source, keys
    )
    scores = tf.gather(score(samples.sentences, samples.outputs), samples.choices)
    actions = gather_rows(samples.outputs, tf.reshape(samples.choices[:, :count], [-1]))
    rewards = tf.reshape(scores[:, :count], [-1])
    values = tf.tile(rewards[:, None], [1, max_length])
    if rollouts:
        # The rollouts of a finished Ŷ are Ŷ itself, so Q_T needs no case of its own.
        by_prefix = tf.reshape(scores[:, 1:], [tf.size(rewards), max_length - 1, rollouts])
        values = tf.concat([tf.reduce_mean(by_prefix, axis=2), rewards[:, None]], axis=1)
    width = max_length if needs_static_shapes() else tf.reduce_max(actions.lengths)
    actions = Sequences(actions.ids[:, :width], actions.lengths)
    return Episodes(actions, rewards, tf.where(actions.mask, values[:, :width], 0.0))


def sample_once(
    generator: Generator, source: Sequences, keys: tf.Tensor, max_length: int
) -> Sequences:
    """One sentence Ŷ for each source; `keys` is [batch]."""
    samples = compiled(functools.partial(_sample, generator, [], max_length))(source, keys)
    return gather_rows(samples.outputs, samples.choices[:, 0])


def _sample(
    generator: Generator, prefixes: list[int], max_length: int, source: Sequences, keys: tf.Tensor
) -> Samples:
    """Ŷ, as sample 0, and a completion of its prefix of each of those lengths, all in one batch.

    A rollout of Ŷ_1:t has sample 0's uniforms for its first t words. So it shares that sample's
    nodes, at no cost, and then goes on from the decoder state cached there.
    """
    prefix_lengths = [max_length, *prefixes]
    uniforms = draw_uniforms(keys, len(prefix_lengths), max_length)
    in_prefix = tf.sequence_mask(prefix_lengths, max_length)[:, :, None]
    uniforms = tf.where(in_prefix, uniforms[:, :1], uniforms)
    encoded = generator.encode(source)
    if needs_static_shapes():
        return sample_rollouts(generator, encoded, uniforms, prefix_lengths)
    return sample(generator, encoded, uniforms)
