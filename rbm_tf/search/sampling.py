"""Samples many sentences at once by walking a tree of prefixes.

A walker is one sample in the making, and a node is one distinct prefix of one source. The decoder
runs once for each node, however many walkers stand on it, and a finished walker leaves.
"""

from typing import NamedTuple

import tensorflow as tf

from rbm_tf.models.generators.generator import DecoderState, Encoded, Generator
from rbm_tf.ops import loops, random
from rbm_tf.search.drawing import Draw, draw_from_policy
from rbm_tf.text.sequences import END, START, Sequences


class Samples(NamedTuple):
    """The sentences that the walkers wrote. The tree walk lists each distinct one once."""

    outputs: Sequences  # [outputs, width]
    sentences: tf.Tensor  # [outputs] the source of each
    choices: tf.Tensor  # [batch, walkers for each source] the output that each walker wrote


class _Walk(NamedTuple):
    position: tf.Tensor  # []
    walkers: tf.Tensor  # [active] those still writing
    nodes: tf.Tensor  # [active] the node that each stands on
    node_sentences: tf.Tensor  # [nodes]
    node_words: tf.Tensor  # [nodes] the last word of each prefix
    node_state: DecoderState  # each [nodes, ...], before that word
    written: tf.Tensor  # [max length, all walkers]
    endings: tf.Tensor  # [all walkers] equal where two walkers have written the same


def draw_uniforms(keys: tf.Tensor, count: tf.Tensor | int, max_length: int) -> tf.Tensor:
    """[batch, count, max length, 2] from `keys` [batch]: one for the switch, one for the word."""
    return random.uniform(random.split(random.split(random.split(keys, count), max_length), 2))


def sample(
    generator: Generator, encoded: Encoded, uniforms: tf.Tensor, draw: Draw = draw_from_policy
) -> Samples:
    """Writes one sentence for each walker of `uniforms` [batch, walkers, max length, 2].

    A sentence ends with END, or without it at the maximum length.
    """
    batch, count, max_length, _ = tf.unstack(tf.shape(uniforms), 4)
    total = batch * count
    uniforms = tf.transpose(tf.reshape(uniforms, [total, max_length, 2]), [1, 0, 2])
    sentences = tf.repeat(tf.range(batch), count)

    def advance(walk: _Walk) -> _Walk:
        following, state = generator.step(
            encoded, walk.node_sentences, walk.node_words, walk.node_state
        )
        words = draw(following, walk.nodes, tf.gather(uniforms[walk.position], walk.walkers))

        edges = tf.bitcast(tf.stack([walk.nodes, words], axis=1), tf.int64)
        _, branches = tf.unique(edges)
        going_on = loops.indices_where(words != END)
        founders, nodes = loops.distinct(tf.gather(branches, going_on))
        founders = tf.gather(going_on, founders)
        parents = tf.gather(walk.nodes, founders)
        slots = tf.stack([tf.fill(tf.shape(words), walk.position), walk.walkers], axis=1)
        return _Walk(
            position=walk.position + 1,
            walkers=tf.gather(walk.walkers, going_on),
            nodes=nodes,
            node_sentences=tf.gather(walk.node_sentences, parents),
            node_words=tf.gather(words, founders),
            node_state=loops.gather_rows(state, parents),
            written=tf.tensor_scatter_nd_update(walk.written, slots, words),
            endings=tf.tensor_scatter_nd_update(
                walk.endings, walk.walkers[:, None], walk.position * total + branches
            ),
        )

    walk = loops.while_loop(
        lambda walk: (walk.position < max_length) & (tf.size(walk.walkers) > 0),
        advance,
        _Walk(
            position=tf.constant(0),
            walkers=tf.range(total),
            nodes=sentences,
            node_sentences=tf.range(batch),
            node_words=tf.fill([batch], START),
            node_state=generator.start(encoded),
            written=tf.zeros([max_length, total], tf.int32),
            endings=tf.zeros([total], tf.int32),
        ),
    )
    firsts, choices = loops.distinct(walk.endings)
    ids = tf.transpose(tf.gather(walk.written[: walk.position], firsts, axis=1))
    lengths = tf.gather(walk.endings, firsts) // total + 1
    return Samples(
        Sequences(ids, lengths), tf.gather(sentences, firsts), tf.reshape(choices, [batch, count])
    )
