"""Runs of source tokens that a paraphrase must hold whole.

A sentence's runs are written as `spans` [rows, width]: the length of the run that starts at each
position, or 0.
"""

import tensorflow as tf

from rbm_tf.config.settings import TokenUnit
from rbm_tf.ops.loops import while_loop
from rbm_tf.text.tokenizer import Tokens, delimited, tokenize


def locate(keep: tf.Tensor, source: Tokens, unit: TokenUnit = "words") -> tf.Tensor:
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


def kept(keep: tf.Tensor, sources: tf.Tensor, outputs: tf.Tensor) -> tf.Tensor:
    """[batch, n] whether `outputs` have each line of `keep` [batch] as often as `sources` do."""

    def compare() -> tf.Tensor:
        lines = tf.strings.split(keep, "\n")
        rows = lines.value_rowids()
        times = times_in(lines.values, rows, tf.concat([sources[:, None], outputs], axis=1))
        losses = tf.cast(times[:, 1:] < times[:, :1], tf.int32)
        return tf.math.unsorted_segment_sum(losses, rows, tf.size(keep)) == 0

    holds = tf.cond(tf.reduce_any(keep != ""), compare, lambda: tf.ones(tf.shape(outputs), tf.bool))
    return tf.ensure_shape(holds, [None, None])


def times_in(
    phrases: tf.Tensor, rows: tf.Tensor, texts: tf.Tensor, unit: TokenUnit = "words"
) -> tf.Tensor:
    """[phrases, n] how often each phrase stands in its row of `texts` [batch, n], however long."""
    haystacks = tf.reshape(delimited(tf.reshape(texts, [-1]), unit), tf.shape(texts))
    needles = delimited(phrases, unit)

    def count_next(times: tf.Tensor) -> tf.Tensor:
        index = tf.shape(times)[0]
        needle = tf.where(needles[index] == "", "\n", needles[index])
        parts = tf.strings.split(haystacks[rows[index]], needle)
        return tf.concat([times, tf.cast(parts.row_lengths(), tf.int32)[None] - 1], axis=0)

    none = tf.zeros([0, tf.shape(texts)[1]], tf.int32)
    return while_loop(lambda times: tf.shape(times)[0] < tf.size(phrases), count_next, none)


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
