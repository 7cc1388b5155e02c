"""Runs of source tokens that a paraphrase must hold whole.

A sentence's runs are written as `spans` [rows, width]: the length of the run that starts at each
position, or 0.
"""

import tensorflow as tf

from rbm_tf.config.settings import TokenUnit
from rbm_tf.text.tokenizer import Tokens, tokenize


def locate(keep: tf.Tensor, source: Tokens, unit: TokenUnit) -> tf.Tensor:
    """The spans where a line of `keep` [batch] stands in its source, in any case and spacing."""
    batch, width = tf.unstack(tf.shape(source.words), 2)

    def search() -> tf.Tensor:
        lines = tf.strings.split(keep, "\n")
        phrases, rows = tokenize(lines.values, width + 1, unit=unit), lines.value_rowids()
        longest = tf.shape(phrases.words)[1]
        windows = _windows(tf.gather(source.words, rows), longest, "")
        agrees = (windows == phrases.words[:, None, :]) | (phrases.words[:, None, :] == "")
        lengths = tf.where(tf.reduce_all(agrees, axis=2), phrases.lengths[:, None], 0)
        return tf.math.unsorted_segment_max(lengths, rows, batch)

    spans = tf.cond(tf.reduce_any(keep != ""), search, lambda: tf.zeros([batch, width], tf.int32))
    return tf.ensure_shape(spans, [None, None])


def covered(spans: tf.Tensor) -> tf.Tensor:
    """[rows, width] whether a token is in a span."""
    return tf.reduce_any(_members(spans), axis=2)


def holds_spans(ids: tf.Tensor, source_ids: tf.Tensor, spans: tf.Tensor) -> tf.Tensor:
    """[rows] whether `ids` [rows, length] has each span's words as often as the source has."""

    def count() -> tf.Tensor:
        members = tf.cast(_members(spans), tf.float32)
        found, wanted = (_occurrences(side, source_ids, members) for side in (ids, source_ids))
        return tf.reduce_all((found >= wanted) | (spans == 0), axis=1)

    holds = tf.cond(tf.reduce_any(spans > 0), count, lambda: tf.ones(tf.shape(ids)[:1], tf.bool))
    return tf.ensure_shape(holds, [None])


def _occurrences(ids: tf.Tensor, source_ids: tf.Tensor, members: tf.Tensor) -> tf.Tensor:
    """[rows, spans]: slides the source along `ids`, and counts where a span has no mismatch."""
    width = tf.shape(source_ids)[1]
    windows = _windows(tf.pad(ids, [[0, 0], [width, 0]], constant_values=-1), width, -1)
    mismatches = tf.matmul(tf.cast(windows != source_ids[:, None, :], tf.float32), members)
    return tf.reduce_sum(tf.cast(mismatches == 0, tf.int32), axis=1)


def _members(spans: tf.Tensor) -> tf.Tensor:
    """[rows, tokens, spans] whether the token is in the span."""
    positions = tf.range(tf.shape(spans)[1])
    offsets = positions[:, None] - positions
    return (offsets >= 0) & (offsets < spans[:, None, :])


def _windows(values: tf.Tensor, size: tf.Tensor, filler: str | int) -> tf.Tensor:
    """[rows, width, size]: the `size` values from each position of `values` [rows, width] on."""
    padded = tf.pad(values, [[0, 0], [0, size]], constant_values=filler)
    return tf.gather(padded, tf.range(tf.shape(values)[1])[:, None] + tf.range(size), axis=1)
