"""The degree of change, as a tag that a generator reads before the source."""

import tensorflow as tf

from rbm_tf.text.sequences import Sequences
from rbm_tf.text.tokenizer import Text, word_hashes

# One for each fifth of the range. Trained adapters depend on this spelling.
TAGS = ("1:", "2:", "3:", "4:", "5:")


def change(source: Text, target: Text) -> tf.Tensor:
    """[batch] the share of the target's word pairs that the source lacks. Both ends are words."""
    old, new = (_pairs(side) for side in (source, target))
    is_old = tf.reduce_all(new[:, :, None] == old[:, None, :], axis=3)
    is_new = ~tf.reduce_any(is_old, axis=2) & tf.reduce_any(new != 0, axis=2)
    return tf.reduce_sum(tf.cast(is_new, tf.float32), 1) / tf.cast(target.lengths + 1, tf.float32)


def tagged(source: Sequences, changes: tf.Tensor, tags: tf.Tensor) -> Sequences:
    """`source` after the ids of the tag for each of `changes` [batch], which are from 0 to 1."""
    degrees = tf.minimum(tf.cast(changes * len(TAGS), tf.int32), len(TAGS) - 1)
    ids = tf.gather(tags, degrees)
    return Sequences(tf.concat([ids, source.ids], axis=1), source.lengths + tf.shape(ids)[1])


def either_side(changes: tf.Tensor, spread: float) -> tf.Tensor:
    """[batch, 2] less than each of `changes` and more, by at least enough to get two tags."""
    half_band = 0.5 / len(TAGS)
    middle = tf.minimum(tf.maximum(changes, half_band), 1 - 2 * half_band)
    spread = max(spread, half_band)
    # The little more keeps 0.5 - 0.3 from being rounded into the band below 0.2.
    return tf.maximum(middle[:, None] + [1e-6 - spread, 1e-6 + spread], 0)


def _pairs(text: Text) -> tf.Tensor:
    """[batch, width + 1, 2] hashes, which are 0 beyond either end."""
    hashes = tf.pad(word_hashes(text.words), [[0, 0], [1, 1]])
    return tf.stack([hashes[:, :-1], hashes[:, 1:]], axis=2)
