"""Turns a search's candidates into answers: natural text, distinct, best first."""

import tensorflow as tf

from rbm_tf.ops.log_space import LOG_ZERO, is_possible
from rbm_tf.rl.rewards import EvaluatorReward
from rbm_tf.search.beam import Hypotheses
from rbm_tf.search.loops import gather_rows, indices_where
from rbm_tf.serving import checks, phrases
from rbm_tf.serving.request import Answers, Request, first_reason
from rbm_tf.storage.model import Model
from rbm_tf.text.restore import restore_text
from rbm_tf.text.tokenizer import Tokens, tokenize
from rbm_tf.text.vocabulary import END, PAD, Sequences

EMPTY_INPUT = "the input is empty"
TOO_LONG = "the sentence is longer than the model reads"
NO_CANDIDATE = "the model wrote no candidate"
ONLY_COPIES = "every candidate repeats the input"
PHRASE_LOST = "every candidate loses a phrase to keep"
FAILED_CHECKS = "every candidate changes what must stay, repeats itself or only reorders the input"
SCORE_TOO_LOW = "no candidate reaches the minimum score"


class Selection:
    """Follows the model's `decode` settings."""

    def __init__(self, model: Model):
        self._settings = model.config.decode
        self._vocabulary = model.require_generator().vocabulary
        self._judge = None
        if self._settings.evaluator_weight and (evaluator := model.evaluator):
            self._judge = EvaluatorReward(evaluator.network, evaluator.vocabulary, self._vocabulary)

    def __call__(
        self, request: Request, source: Tokens, candidates: Hypotheses, in_order: bool
    ) -> Answers:
        """Keeps the best `n` acceptable `candidates` of each source, or with `in_order` the first.

        All rows have the same `n`, and there are at least that many candidates.
        """
        batch, count, width = tf.unstack(tf.shape(candidates.ids), 3)
        n, sentences = request.n[0], tf.repeat(tf.range(batch), count)
        outputs = _as_sequences(tf.reshape(candidates.ids, [batch * count, width]))
        words = self._vocabulary.decode(outputs.ids, tf.gather(source.words, sentences))
        wording = tf.reshape(self._wording(words, outputs.word_counts), [batch, count])
        is_cut = tf.reduce_all(candidates.ids != END, axis=2)
        source_ids = self._vocabulary.encode_source(source).ids
        kept_spans = phrases.locate(request.keep, source, self._vocabulary.unit)

        # Each test's [batch, count] survivors, under the reason to give if there are none.
        tests = {
            EMPTY_INPUT: (source.lengths > 0)[:, None],
            TOO_LONG: ~(source.truncated & self._settings.checks)[:, None],
            NO_CANDIDATE: is_possible(candidates.scores) & (wording != ""),
        }
        if self._settings.skip_copies:
            tests[ONLY_COPIES] = wording != self._wording(source.words, source.lengths)[:, None]
        holds = phrases.holds_spans(outputs.ids, *gather_rows((source_ids, kept_spans), sentences))
        tests[PHRASE_LOST] = tf.reshape(holds, [batch, count])
        shown = outputs
        if self._settings.checks:
            ids = tf.where(outputs.ids == END, PAD, outputs.ids)
            shown = checks.without_end_marks(checks.Wording(ids, words))
            read = checks.Wording(source_ids, source.words), source.spaced
            passes = checks.passes(
                checks.Wording(shown.ids, words),
                *gather_rows(read, sentences),
                len(self._vocabulary),
            )
            tests[FAILED_CHECKS] = tf.reshape(passes, [batch, count]) & ~is_cut
        acceptable, fails = tf.ones([batch, count], tf.bool), {}
        for reason, survives in tests.items():
            acceptable &= survives
            fails[reason] = ~tf.reduce_any(acceptable, axis=1)

        log_scores = self._log_scores(source, sentences, outputs, candidates.scores, acceptable)
        acceptable &= tf.exp(log_scores) >= request.min_score[:, None]
        fails[SCORE_TOO_LOW] = ~tf.reduce_any(acceptable, axis=1)
        acceptable &= ~_repeats_an_earlier(wording, acceptable)
        if in_order:
            acceptable &= tf.cumsum(tf.cast(acceptable, tf.int32), axis=1) <= n

        log_scores, order = tf.math.top_k(tf.where(acceptable, log_scores, LOG_ZERO), n)
        is_filled, cut = (tf.gather(x, order, batch_dims=1) for x in (acceptable, is_cut))
        rows = tf.reshape(order + count * tf.range(batch)[:, None], [-1])
        chosen = gather_rows((sentences, shown), rows)
        texts = restore_text(self._vocabulary, source, *chosen, phrases.covered(kept_spans))
        texts = tf.reshape(texts, [batch, n])
        if self._settings.checks:
            typed = tokenize(request.text, tf.shape(source.words)[1], unit=self._vocabulary.unit)
            texts = checks.with_typed_endings(texts, typed)
        return Answers(
            paraphrases=tf.where(is_filled, texts, ""),
            scores=tf.exp(log_scores),
            count=tf.reduce_sum(tf.cast(is_filled, tf.int32), axis=1),
            reason=first_reason(fails),
            truncated=source.truncated | tf.reduce_any(cut & is_filled, axis=1),
        )

    def _log_scores(
        self,
        source: Tokens,
        sentences: tf.Tensor,
        outputs: Sequences,
        likelihoods: tf.Tensor,
        acceptable: tf.Tensor,
    ) -> tf.Tensor:
        """[batch, count] a weighted mean of the logs of the generator's and evaluator's scores."""
        if self._judge is None:
            return likelihoods
        rows = indices_where(tf.reshape(acceptable, [-1]))
        judged = self._judge.prepare(source, source)(*gather_rows((sentences, outputs), rows))
        judged = tf.scatter_nd(rows[:, None], judged, tf.shape(sentences))
        log_judged = tf.math.log(tf.maximum(tf.reshape(judged, tf.shape(likelihoods)), 1e-30))
        weight = self._settings.evaluator_weight
        return weight * log_judged + (1 - weight) * likelihoods

    def _wording(self, words: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """[rows] strings that are equal where two rows say the same; with `skip_copies`, even if
        their spacing or punctuation differs."""
        counted = tf.sequence_mask(lengths, tf.shape(words)[1])
        if self._settings.skip_copies:
            counted &= ~tf.strings.regex_full_match(words, r"\pP+")
        else:
            words = words + " "
        return tf.strings.reduce_join(tf.where(counted, words, ""), axis=1)


def _as_sequences(ids: tf.Tensor) -> Sequences:
    return Sequences(ids, tf.reduce_sum(tf.cast(ids != PAD, tf.int32), axis=1))


def _repeats_an_earlier(wording: tf.Tensor, counted: tf.Tensor) -> tf.Tensor:
    """Everything is [batch, count]."""
    places = tf.range(tf.shape(wording)[1])
    same_as = (wording[:, :, None] == wording[:, None, :]) & counted[:, None, :]
    return tf.reduce_any(same_as & (places < places[:, None]), axis=2)
