"""Samples many sentences at once over a tree of their prefixes.

A node is one distinct prefix of one source. The decoder runs once for each node, however many
samples share it, and a finished sample leaves the batch.
"""

from typing import NamedTuple

import tensorflow as tf

from rbm_tf.models.generators.generator import DecoderState, Encoded, Generator
from rbm_tf.ops import loops, random
from rbm_tf.search.drawing import Draw, draw_from_policy
from rbm_tf.text.sequences import END, START, Sequences


class Samples(NamedTuple):
    """Sampled sentences. `sample` lists each distinct one once."""

    outputs: Sequences  # [outputs, width]
    sentences: tf.Tensor  # [outputs] the source of each
    choices: tf.Tensor  # [batch, samples for each source] the output that each sample is


class _Frontier(NamedTuple):
    position: tf.Tensor  # []
    active: tf.Tensor  # [active] the unfinished samples
    nodes: tf.Tensor  # [active] the prefix of each
    node_sentences: tf.Tensor  # [nodes]
    node_words: tf.Tensor  # [nodes] the last word of each prefix
    node_state: DecoderState  # each [nodes, ...], before that word
    written: tf.Tensor  # [max length, all samples]
    endings: tf.Tensor  # [all samples] equal where two samples are the same sentence


def draw_uniforms(keys: tf.Tensor, count: tf.Tensor | int, max_length: int) -> tf.Tensor:
    """[batch, count, max length, 2] from `keys` [batch]: one for the switch, one for the word."""
    return random.uniform(random.split(random.split(random.split(keys, count), max_length), 2))


def sample(
    generator: Generator, encoded: Encoded, uniforms: tf.Tensor, draw: Draw = draw_from_policy
) -> Samples:
    """Writes one sentence for each sample of `uniforms` [batch, samples, max length, 2].

    A sentence ends with END, or without it at the maximum length.
    """
    batch, count, max_length, _ = tf.unstack(tf.shape(uniforms), 4)
    total = batch * count
    uniforms = tf.transpose(tf.reshape(uniforms, [total, max_length, 2]), [1, 0, 2])
    sentences = tf.repeat(tf.range(batch), count)

    def advance(frontier: _Frontier) -> _Frontier:
        following, state = generator.step(
            encoded, frontier.node_sentences, frontier.node_words, frontier.node_state
        )
        words = draw(
            following, frontier.nodes, tf.gather(uniforms[frontier.position], frontier.active)
        )

        edges = tf.bitcast(tf.stack([frontier.nodes, words], axis=1), tf.int64)
        _, branches = tf.unique(edges)
        going_on = loops.indices_where(words != END)
        representatives, nodes = loops.distinct(tf.gather(branches, going_on))
        representatives = tf.gather(going_on, representatives)
        parents = tf.gather(frontier.nodes, representatives)
        slots = tf.stack([tf.fill(tf.shape(words), frontier.position), frontier.active], axis=1)
        return _Frontier(
            position=frontier.position + 1,
            active=tf.gather(frontier.active, going_on),
            nodes=nodes,
            node_sentences=tf.gather(frontier.node_sentences, parents),
            node_words=tf.gather(words, representatives),
            node_state=loops.gather_rows(state, parents),
            written=tf.tensor_scatter_nd_update(frontier.written, slots, words),
            endings=tf.tensor_scatter_nd_update(
                frontier.endings, frontier.active[:, None], frontier.position * total + branches
            ),
        )

    frontier = loops.while_loop(
        lambda frontier: (frontier.position < max_length) & (tf.size(frontier.active) > 0),
        advance,
        _Frontier(
            position=tf.constant(0),
            active=tf.range(total),
            nodes=sentences,
            node_sentences=tf.range(batch),
            node_words=tf.fill([batch], START),
            node_state=generator.start(encoded),
            written=tf.zeros([max_length, total], tf.int32),
            endings=tf.zeros([total], tf.int32),
        ),
    )
    firsts, choices = loops.distinct(frontier.endings)
    ids = tf.transpose(tf.gather(frontier.written[: frontier.position], firsts, axis=1))
    lengths = tf.gather(frontier.endings, firsts) // total + 1
    return Samples(
        Sequences(ids, lengths), tf.gather(sentences, firsts), tf.reshape(choices, [batch, count])
    )
