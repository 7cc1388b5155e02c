"""Rows of ids, and the four ids that mean the same in every generator's codec."""

from typing import NamedTuple

import tensorflow as tf

PAD, UNKNOWN, START, END = range(4)


class Sequences(NamedTuple):
    """Rows of ids, padded with PAD."""

    ids: tf.Tensor  # [rows, width]
    lengths: tf.Tensor  # [rows] counting END where a row has one

    @classmethod
    def of_padded(cls, ids: tf.Tensor) -> "Sequences":
        return cls(ids, tf.reduce_sum(tf.cast(ids != PAD, tf.int32), axis=1))

    @property
    def mask(self) -> tf.Tensor:
        """[rows, width] true within each row's length."""
        return tf.sequence_mask(self.lengths, tf.shape(self.ids)[1])

    @property
    def word_counts(self) -> tf.Tensor:
        """[rows] the lengths without END."""
        return self.lengths - tf.reduce_sum(tf.cast(self.ids == END, tf.int32), axis=1)

    def mean(self, values: tf.Tensor) -> tf.Tensor:
        """The mean of `values` [rows, width] over the positions that are not padding."""
        total = tf.reduce_sum(tf.where(self.mask, values, 0.0))
        return total / tf.cast(tf.reduce_sum(self.lengths), tf.float32)

    def with_width(self, width: tf.Tensor | int) -> "Sequences":
        """The same with more padding, or cut."""
        ids = tf.pad(self.ids, [[0, 0], [0, width]])[:, :width]
        return Sequences(ids, tf.minimum(self.lengths, width))

    def with_end(self) -> "Sequences":
        """One place wider, with END after each row."""
        ids = tf.pad(tf.where(self.mask, self.ids, PAD), [[0, 0], [0, 1]])
        is_end = tf.range(tf.shape(ids)[1]) == self.lengths[:, None]
        return Sequences(tf.where(is_end, END, ids), self.lengths + 1)
