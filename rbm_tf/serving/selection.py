"""Turns a search's candidates into answers: natural text, distinct, best first."""

from typing import NamedTuple

import tensorflow as tf

from rbm_tf.ops.log_space import LOG_ZERO, is_possible
from rbm_tf.search.beam import Hypotheses
from rbm_tf.text.restore import restore_text
from rbm_tf.text.tokenizer import Tokens
from rbm_tf.text.vocabulary import END, PAD, Sequences, Vocabulary

EMPTY_INPUT = "the input is empty"
ONLY_COPIES = "every candidate repeats the input"
NO_CANDIDATE = "the model wrote no candidate"


class Answers(NamedTuple):
    paraphrases: tf.Tensor  # [batch, n] padded with ""
    scores: tf.Tensor  # [batch, n] from 0 to 1, padded with 0
    count: tf.Tensor  # [batch]
    reason: tf.Tensor  # [batch] why the count is 0, or ""
    truncated: tf.Tensor  # [batch] whether the input or a paraphrase was cut at its length limit


def select(
    vocabulary: Vocabulary, source: Tokens, candidates: Hypotheses, n: tf.Tensor, skip_copies: bool
) -> Answers:
    """Keeps each source's first `n` acceptable `candidates`, of which there are at least `n`."""
    batch, count, width = tf.unstack(tf.shape(candidates.ids), 3)
    outputs = _as_sequences(tf.reshape(candidates.ids, [batch * count, width]))
    words = vocabulary.decode(outputs.ids, tf.repeat(source.words, count, axis=0))
    wording = tf.reshape(_wording(words, outputs.word_counts, skip_copies), [batch, count])

    is_blank = source.lengths == 0
    written = is_possible(candidates.scores) & (wording != "") & ~is_blank[:, None]
    acceptable = written
    if skip_copies:
        acceptable &= wording != _wording(source.words, source.lengths, skip_copies)[:, None]
    is_earlier = tf.range(count) < tf.range(count)[:, None]
    same_as = (wording[:, :, None] == wording[:, None, :]) & acceptable[:, None, :]
    acceptable &= ~tf.reduce_any(same_as & is_earlier, axis=2)
    acceptable &= tf.cumsum(tf.cast(acceptable, tf.int32), axis=1) <= n

    scores, order = tf.math.top_k(tf.where(acceptable, candidates.scores, LOG_ZERO), n)
    ids = tf.reshape(tf.gather(candidates.ids, order, batch_dims=1), [batch * n, width])
    texts = restore_text(vocabulary, source, tf.repeat(tf.range(batch), n), _as_sequences(ids))
    has_no_end = tf.reshape(tf.reduce_all(ids != END, axis=1), [batch, n]) & is_possible(scores)
    kept = tf.reduce_sum(tf.cast(acceptable, tf.int32), axis=1)
    reason = tf.where(tf.reduce_any(written, axis=1), ONLY_COPIES, NO_CANDIDATE)
    return Answers(
        paraphrases=tf.where(is_possible(scores), tf.reshape(texts, [batch, n]), ""),
        scores=tf.exp(scores),
        count=kept,
        reason=tf.where(kept > 0, "", tf.where(is_blank, EMPTY_INPUT, reason)),
        truncated=source.truncated | tf.reduce_any(has_no_end, axis=1),
    )


def _as_sequences(ids: tf.Tensor) -> Sequences:
    return Sequences(ids, tf.reduce_sum(tf.cast(ids != PAD, tf.int32), axis=1))


def _wording(words: tf.Tensor, lengths: tf.Tensor, letters_only: bool) -> tf.Tensor:
    """[rows] strings that are equal where two rows say the same; with `letters_only`, even if
    their spacing or punctuation differs."""
    counted = tf.sequence_mask(lengths, tf.shape(words)[1])
    if letters_only:
        counted &= ~tf.strings.regex_full_match(words, r"\pP+")
    else:
        words = words + " "
    return tf.strings.reduce_join(tf.where(counted, words, ""), axis=1)
