"""Lays the words of a padded batch end to end, so that dense layers do no work on padding."""

import tensorflow as tf

from rbm_tf.ops import random
from rbm_tf.ops.compilation import needs_static_shapes


class Packing:
    """The words that `mask` [batch, width] marks.

    XLA cannot drop a varying number of rows, so there padding is carried along and zeroed after.
    """

    def __init__(self, mask: tf.Tensor):
        self.mask = mask
        self._keeps_padding = needs_static_shapes()
        batch, width = tf.unstack(tf.shape(mask), 2)
        if self._keeps_padding:
            flat = tf.range(batch * width)
        else:
            flat = tf.cast(tf.where(tf.reshape(mask, [-1]))[:, 0], tf.int32)
        self.rows = flat // width  # [words]
        self.columns = flat % width  # [words]
        self._positions = tf.stack([self.rows, self.columns], axis=1)

    def pack(self, padded: tf.Tensor, time_major: bool = False) -> tf.Tensor:
        """[words, ...] from [batch, width, ...], or from [width, batch, ...] if `time_major`."""
        return tf.gather_nd(padded, self._positions[:, ::-1] if time_major else self._positions)

    def unpack(self, packed: tf.Tensor) -> tf.Tensor:
        """[batch, width, size] from [words, size], zero on padding."""
        size = packed.shape[1]
        shape = tf.concat([tf.shape(self.mask), [size]], axis=0)
        padded = tf.scatter_nd(self._positions, self._masked(packed), shape)
        return tf.ensure_shape(padded, [*self.mask.shape, size])

    def sum_by_row(self, packed: tf.Tensor) -> tf.Tensor:
        """[batch, size] from [words, size]."""
        return tf.math.unsorted_segment_sum(self._masked(packed), self.rows, tf.shape(self.mask)[0])

    def mean_by_row(self, packed: tf.Tensor) -> tf.Tensor:
        return self.sum_by_row(packed) / self.sum_by_row(tf.ones_like(packed[:, :1]))

    def keys(self, keys: tf.Tensor | None, name: str) -> tf.Tensor | None:
        """[words] random keys from `keys` [batch], or None from None."""
        if keys is None:
            return None
        return random.fold(tf.gather(random.fold(keys, name), self.rows), self.columns)

    def _masked(self, packed: tf.Tensor) -> tf.Tensor:
        if self._keeps_padding:
            return tf.where(tf.reshape(self.mask, [-1, 1]), packed, 0.0)
        return packed


class Grouping:
    """Lays rows out by their sentence, so that all of a sentence's rows share its memory.

    Under XLA, every sentence must have as many rows.
    """

    def __init__(self, sentences: tf.Tensor, batch: tf.Tensor):
        """`sentences` [rows] holds each row's index into a batch of that size."""
        seen = tf.cumsum(tf.one_hot(sentences, batch, dtype=tf.int32), exclusive=True)
        slots = tf.gather(seen, sentences, batch_dims=1)
        most = tf.size(sentences) // batch if needs_static_shapes() else tf.reduce_max(slots) + 1
        self._shape, self._positions = [batch, most], tf.stack([sentences, slots], axis=1)

    def pack(self, padded: tf.Tensor) -> tf.Tensor:
        """[rows, size] from [batch, most rows for one sentence, size]."""
        return tf.gather_nd(padded, self._positions)

    def unpack(self, packed: tf.Tensor) -> tf.Tensor:
        """The reverse, with zeros where a sentence has fewer rows."""
        return tf.scatter_nd(self._positions, packed, [*self._shape, packed.shape[1]])


class OneEach:
    """Rows that are each a sentence of one word."""

    def pack(self, padded: tf.Tensor) -> tf.Tensor:
        return tf.squeeze(padded, 1)

    def unpack(self, packed: tf.Tensor) -> tf.Tensor:
        return tf.expand_dims(packed, 1)


Layout = Packing | Grouping | OneEach
