"""Paraphrases a line of several sentences one sentence at a time."""

from collections.abc import Callable

import tensorflow as tf

from rbm_tf.inference.request import Answers, Request
from rbm_tf.ops.loops import gather_rows
from rbm_tf.text.sentences import spans_sentences, split_sentences
from rbm_tf.text.spans.frames import between


def sentences_of(request: Request, markup: bool) -> tf.RaggedTensor:
    """[batch, sentences]. A line stays whole if a phrase to keep spans a sentence end."""
    return split_sentences(request.text, ~spans_sentences(request.keep), markup)


def by_sentence(
    answer: Callable[[Request], Answers], request: Request, markup: bool = False
) -> Answers:
    """A line's k-th paraphrase joins each sentence's k-th, or its last if it has fewer.

    A sentence that has none stays as typed. The score is that of the worst one that changed.
    With `markup`, the line keeps its indentation, and is not split inside a tag or the like.
    """
    pieces = sentences_of(request, markup)
    lines, line_count = tf.cast(pieces.value_rowids(), tf.int32), tf.size(request.text)
    gaps = tf.strings.regex_replace(pieces.values, r"(?s)\S.*", "")
    sentences = tf.strings.strip(pieces.values)
    found = answer(gather_rows(request, lines)._replace(text=sentences))

    ranks = tf.range(tf.shape(found.scores)[1])
    taken = tf.maximum(tf.minimum(ranks, found.count[:, None] - 1), 0)
    has_any = found.count[:, None] > 0
    texts = tf.where(has_any, tf.gather(found.paraphrases, taken, batch_dims=1), sentences[:, None])
    scores = tf.where(has_any, tf.gather(found.scores, taken, batch_dims=1), 1.0)

    count = tf.math.unsorted_segment_max(found.count, lines, line_count)
    is_filled = ranks < count[:, None]
    joined = tf.strings.unsorted_segment_join(gaps[:, None] + texts, lines, line_count)
    if markup:
        margins = between(request.text, r"\s*", r"\s*")
        joined = margins.before[:, None] + joined + margins.after[:, None]
    cuts = tf.math.unsorted_segment_sum(tf.cast(found.truncated, tf.int32), lines, line_count)
    return Answers(
        paraphrases=tf.where(is_filled, joined, ""),
        scores=tf.where(is_filled, tf.math.unsorted_segment_min(scores, lines, line_count), 0.0),
        count=count,
        reason=tf.where(count > 0, "", tf.gather(found.reason, pieces.row_starts())),
        truncated=cuts > 0,
    )
