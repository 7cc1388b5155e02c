"""The baseline for rollouts: Equation 7 as it is usually written."""

import tensorflow as tf

from rbm_tf.models.generators.generator import DecoderState, Encoded, Generator
from rbm_tf.ops.loops import gather_rows
from rbm_tf.search.rollouts import Scorer
from rbm_tf.text.sequences import END, PAD, START, Sequences


def textbook_values(
    generator: Generator, source: Sequences, score: Scorer, rollouts: int, max_length: int
) -> tuple[Sequences, tf.Tensor]:
    """A sample for each source, and its Q values [batch, max length].

    Each prefix is run again from the start for all `max_length` steps, `rollouts` times over, and
    every completion is scored. The sources are encoded only once, which favours this baseline.
    """
    batch = tf.shape(source.ids)[0]
    encoded = generator.encode(source)
    sample = _complete(generator, encoded, tf.zeros([batch, max_length], tf.int32), 0)
    sentences = tf.repeat(tf.range(batch), rollouts)
    tiled, prefixes = gather_rows((encoded, sample.ids), sentences)

    def value(prefix_length: tf.Tensor) -> tf.Tensor:
        rewards = score(sentences, _complete(generator, tiled, prefixes, prefix_length))
        return tf.reduce_mean(tf.reshape(rewards, [batch, rollouts]), axis=1)

    values = tf.map_fn(
        value, tf.range(1, max_length), parallel_iterations=1, fn_output_signature=tf.float32
    )
    values = tf.concat([tf.transpose(values), score(tf.range(batch), sample)[:, None]], axis=1)
    return sample, tf.where(sample.mask, values, 0.0)


def _complete(
    generator: Generator, encoded: Encoded, prefixes: tf.Tensor, prefix_length: tf.Tensor | int
) -> Sequences:
    """Follows `prefixes` [rows, max length] for `prefix_length` words, then samples."""

    def advance(
        carried: tuple[tf.Tensor, DecoderState], position: tf.Tensor
    ) -> tuple[tf.Tensor, DecoderState]:
        previous, state = carried
        following, state = generator.step(encoded, tf.range(tf.size(previous)), previous, state)
        drawn = tf.random.categorical(following.log_probs(), 1, tf.int32)[:, 0]
        words = tf.where(position < prefix_length, prefixes[:, position], drawn)
        return tf.where((previous == END) | (previous == PAD), PAD, words), state

    start = tf.fill(tf.shape(prefixes)[:1], START), encoded.initial_state
    ids = tf.transpose(tf.scan(advance, tf.range(tf.shape(prefixes)[1]), start)[0])
    return Sequences(ids, tf.reduce_sum(tf.cast(ids != PAD, tf.int32), axis=1))
