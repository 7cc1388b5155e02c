"""ROUGE F1 on words, from 0 to 1, for use inside a graph."""

import tensorflow as tf

from rbm_tf.text.sequences import Sequences
from rbm_tf.text.tokenizer import Text, word_hashes


def as_hashes(text: Text) -> Sequences:
    """The form that the measures below take."""
    return Sequences(word_hashes(text.words), text.lengths)


def rouge_2(candidates: Sequences, references: Sequences) -> tf.Tensor:
    """[rows]. A bigram counts no more often than the reference has it."""

    def same_bigram(first: Sequences, second: Sequences) -> tf.Tensor:
        same = _same_word(first, second)
        return tf.cast(same[:, :-1, :-1] & same[:, 1:, 1:], tf.int32)

    own = same_bigram(candidates, candidates)
    width = tf.shape(own)[1]
    earlier = tf.reduce_sum(own * tf.sequence_mask(tf.range(width), width, tf.int32), axis=2)
    available = tf.reduce_sum(same_bigram(candidates, references), axis=2)
    matches = tf.math.count_nonzero(earlier < available, axis=1, dtype=tf.int32)
    return _f1(matches, *(tf.maximum(side.lengths - 1, 0) for side in (candidates, references)))


def rouge_l(candidates: Sequences, references: Sequences) -> tf.Tensor:
    """[rows], from the longest common subsequence."""
    same = tf.cast(_same_word(candidates, references), tf.int32)
    width = tf.shape(same)[2]
    up_to = tf.sequence_mask(tf.range(width) + 1, width, tf.int32)

    def add_word(longest: tf.Tensor, is_same: tf.Tensor) -> tf.Tensor:
        """The next row of the usual table, [rows, reference width]."""
        reached = tf.maximum(longest, tf.pad(longest, [[0, 0], [1, 0]])[:, :-1] + is_same)
        return tf.reduce_max(reached[:, None, :] * up_to, axis=2)

    table = tf.scan(add_word, tf.transpose(same, [1, 0, 2]), tf.zeros_like(same[:, 0]))
    return _f1(table[-1, :, -1], candidates.lengths, references.lengths)


def _same_word(first: Sequences, second: Sequences) -> tf.Tensor:
    """[rows, first width, second width], false on padding."""
    same = first.ids[:, :, None] == second.ids[:, None, :]
    return same & first.mask[:, :, None] & second.mask[:, None, :]


def _f1(matches: tf.Tensor, written: tf.Tensor, wanted: tf.Tensor) -> tf.Tensor:
    return tf.cast(2 * matches, tf.float32) / tf.cast(tf.maximum(written + wanted, 1), tf.float32)
