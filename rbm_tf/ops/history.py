"""The keys and values that each row may attend to, and attention to them. For inference only."""

from typing import NamedTuple

import tensorflow as tf

from rbm_tf.ops import backend, library
from rbm_tf.ops.log_space import LOG_ZERO
from rbm_tf.ops.packing import Grouping

# Tensors [batch, ...]. The native one is a handle for each row, so gathering it copies no entry.
# The plain one is the padded entries [batch, width, 2 × size], and their number [batch].
History = tuple[tf.Tensor, ...]


class Offsets(NamedTuple):
    """What a key's position, less the query's, adds to their score. Row `reach` is offset 0, and
    the first and last rows stand for all beyond."""

    biases: tf.Tensor  # [2 × reach + 1, heads]
    # A key for the query, and then a query for the key.
    vectors: tf.Tensor  # [2 × reach + 1 or 0, 2 × size]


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
    held, lengths = history
    size, heads, places = queries.shape[1], offsets.biases.shape[1], tf.range(tf.shape(held)[1])
    by_owner = Grouping(owners, tf.size(lengths))

    def by_head(vectors: tf.Tensor) -> tf.Tensor:
        shape = tf.concat([tf.shape(vectors)[:-1], [heads, size // heads]], axis=0)
        return tf.ensure_shape(tf.reshape(vectors, shape), [*vectors.shape[:-1], heads, None])

    def rows_in(table: tf.Tensor) -> tf.Tensor:
        """[batch, queries, keys] the row of each offset."""
        reach, own = table.shape[0] // 2, by_owner.unpack(positions[:, None])
        return reach + tf.clip_by_value(places - own, -reach, reach)

    asking = by_head(by_owner.unpack(queries))
    keys, values = map(by_head, tf.split(held, 2, axis=2))
    scores = tf.einsum("bqhd,bkhd->bqkh", asking, keys)
    scores += tf.gather(offsets.biases, rows_in(offsets.biases))
    if offsets.vectors.shape[0]:
        offset_keys, offset_queries = map(by_head, tf.split(offsets.vectors, 2, axis=1))
        rows = rows_in(offsets.vectors)
        scores += tf.gather(tf.einsum("bqhd,ohd->bqoh", asking, offset_keys), rows, batch_dims=2)
        from_offsets = tf.einsum("bkhd,ohd->bkoh", keys, offset_queries)
        by_key = tf.gather(from_offsets, tf.transpose(rows, [0, 2, 1]), batch_dims=2)
        scores += tf.transpose(by_key, [0, 2, 1, 3])
    is_seen = places < tf.minimum(lengths[:, None, None], by_owner.unpack(visible[:, None]))
    weights = tf.nn.softmax(tf.where(is_seen[:, :, :, None], scores, LOG_ZERO), axis=2)
    return tf.reshape(by_owner.pack(tf.einsum("bqkh,bkhd->bqhd", weights, values)), [-1, size])
