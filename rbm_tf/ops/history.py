"""The keys and values that each row may attend to, and attention to them. For inference only."""

from typing import NamedTuple

import tensorflow as tf

from rbm_tf.ops import backend, library
from rbm_tf.ops.log_space import LOG_ZERO

# Tensors [batch, ...]. The native one is a handle for each row, so gathering it copies no entry.
# The plain one is the padded entries [batch, width, 2 × size], and their number [batch].
History = tuple[tf.Tensor, ...]


class Offsets(NamedTuple):
    """What a key's position, less the query's, adds to their score. Row `reach` is offset 0, and
    the first and last rows stand for all beyond."""

    biases: tf.Tensor  # [2 × reach + 1, heads]
    vectors: (
        tf.Tensor
    )  # [2 × reach + 1 or 0, 2 × size]: a key for the query, and a query for the key


def empty(batch: tf.Tensor, size: int) -> History:
    if backend.is_native_on_a_cpu():
        return (tf.fill([batch], tf.raw_ops.OptionalNone()),)
    return tf.zeros([batch, 0, 2 * size]), tf.zeros([batch], tf.int32)


def extend(history: History, entries: tf.Tensor, counts: tf.Tensor) -> History:
    """Each row followed by its next `counts` [batch] of `entries` [words, 2 × size], which are
    each a key and then a value."""
    if backend.is_native_on_a_cpu():
        return (library.load().rbm_extend_history(*history, entries, counts),)
    held, lengths = history
    width = tf.maximum(tf.reduce_max(lengths + counts), tf.shape(held)[1])
    is_new = tf.sequence_mask(lengths + counts, width) & ~tf.sequence_mask(lengths, width)
    held = tf.pad(held, [[0, 0], [0, width - tf.shape(held)[1]], [0, 0]])
    extended = tf.tensor_scatter_nd_update(held, tf.where(is_new), entries)
    return tf.ensure_shape(extended, [None, None, entries.shape[1]]), lengths + counts


def attend(
    queries: tf.Tensor,
    history: History,
    owners: tf.Tensor,
    positions: tf.Tensor,
    visible: tf.Tensor,
    offsets: Offsets,
) -> tf.Tensor:
    """[rows, size] softmax(Q·Kᵀ + what `offsets` add)·V for each head, with no scaling.

    Args:
        queries: [rows, size].
        history: the keys and values.
        owners: [rows] each query's row of `history`.
        positions: [rows] each query's own.
        visible: [rows] the most entries that it sees, from the first on.
        offsets: these also tell the number of heads.
    """
    if backend.is_native_on_a_cpu():
        return library.load().rbm_cached_attention(
            queries, *history, owners, positions, visible, *offsets
        )
    held, lengths = (tf.gather(x, owners) for x in history)
    size, heads, places = queries.shape[1], offsets.biases.shape[1], tf.range(tf.shape(held)[1])

    def halves(pairs: tf.Tensor) -> list[tf.Tensor]:
        """Two of [rows, width, heads, head size]."""
        shape = [tf.shape(pairs)[0], tf.shape(pairs)[1], 2, heads, size // heads]
        return tf.unstack(tf.reshape(pairs, shape), axis=2)

    def by_offset(table: tf.Tensor) -> tf.Tensor:
        reach = table.shape[0] // 2
        return tf.gather(
            table, reach + tf.clip_by_value(places - positions[:, None], -reach, reach)
        )

    keys, values = halves(held)
    by_head = tf.reshape(queries, [-1, 1, heads, size // heads])
    terms = by_head * keys
    if offsets.vectors.shape[0]:
        offset_keys, offset_queries = halves(by_offset(offsets.vectors))
        terms += by_head * offset_keys + offset_queries * keys
    scores = tf.reduce_sum(terms, axis=3) + by_offset(offsets.biases)
    is_seen = places < tf.minimum(lengths, visible)[:, None]
    weights = tf.nn.softmax(tf.where(is_seen[:, :, None], scores, LOG_ZERO), axis=1)
    return tf.reshape(tf.reduce_sum(weights[:, :, :, None] * values, axis=1), [-1, size])
