"""Turns a search's candidates into answers: natural text, distinct, best first."""

import tensorflow as tf

from rbm_tf.inference import checks, phrases, reasons, span_checks
from rbm_tf.inference.protection import as_typed
from rbm_tf.inference.request import Answers, Request, first_reason
from rbm_tf.inference.steering import Steering
from rbm_tf.models.model import Model
from rbm_tf.ops.log_space import LOG_ZERO, is_possible
from rbm_tf.ops.loops import gather_rows, indices_where
from rbm_tf.search.beam import Hypotheses
from rbm_tf.text.codecs import degrees
from rbm_tf.text.codecs.codec import Candidates
from rbm_tf.text.contractions import spelled_out
from rbm_tf.text.restore import restore_text
from rbm_tf.text.sequences import END, Sequences
from rbm_tf.text.spans.protected import Protected
from rbm_tf.text.tokenizer import Text, Tokens, tokenize


class Selection:
    """Follows the model's `decode` settings."""

    def __init__(self, model: Model):
        self._settings = model.config.decode
        self._codec = model.require_generator().codec
        self._evaluator = model.evaluator if self._settings.evaluator_weight else None

    def __call__(
        self,
        request: Request,
        source: Tokens,
        candidates: Hypotheses,
        in_order: bool,
        protected: Protected | None = None,
        steering: Steering | None = None,
    ) -> Answers:
        """Keeps the best `n` acceptable `candidates` of each source, or with `in_order` the first.

        All rows have the same `n`, and there are at least that many candidates.
        """
        batch, count, width = tf.unstack(tf.shape(candidates.ids), 3)
        n, sentences = request.n[0], tf.repeat(tf.range(batch), count)
        outputs = Sequences.of_padded(tf.reshape(candidates.ids, [batch * count, width]))
        found, unit = Candidates(self._codec, source, sentences, outputs), self._codec.unit
        in_full = self._settings.skip_copies and protected is not None
        wording = tf.reshape(self._wording(found, in_full), [batch, count])
        is_cut = tf.reduce_all(candidates.ids != END, axis=2)
        is_too_long = self._codec.truncates(source)
        read = checks.Wording.of(source.words)
        kept_spans = phrases.locate(request.keep, source, unit)
        verbatim = phrases.covered(kept_spans)

        def by_source(passes: tf.Tensor) -> tf.Tensor:
            return tf.reshape(passes, [batch, count])

        # Each test's [batch, count] survivors, under the reason to give if there are none.
        tests = {
            reasons.EMPTY_INPUT: (source.lengths > 0)[:, None],
            reasons.TOO_LONG: ~(is_too_long & self._settings.checks)[:, None],
        }
        if protected is not None:
            protected = protected.cut(tf.shape(source.words)[1])
            verbatim |= phrases.covered(protected.spans)
            tests[reasons.NOTHING_TO_REWORD] = span_checks.has_words_to_change(read, verbatim)[
                :, None
            ]
            if self._codec.is_english or self._settings.english_only:
                tests[reasons.OTHER_LANGUAGE] = ~span_checks.is_foreign(read, verbatim)[:, None]
        is_written = is_possible(candidates.scores) & (wording != "")
        if steering is not None:
            avoids = by_source(steering.avoided_in(found.texts, unit))
            fits = by_source(steering.fits(found.words, tf.gather(source.words, sentences)))
            # A search that its bans leave with nothing is no fault of the model's.
            tests[reasons.WRONG_LENGTH] = (fits & is_written) | (steering.sign == 0)
            tests[reasons.WORD_TO_AVOID] = avoids
        tests[reasons.NO_CANDIDATE] = is_written
        if self._settings.skip_copies:
            tests[reasons.ONLY_COPIES] = wording != self._wording(source, in_full)[:, None]
        own_source, own_spans = gather_rows((read, kept_spans), sentences)
        written = checks.Wording.of(found.words)
        holds = phrases.holds_spans(written.ids, own_source.ids, own_spans)
        tests[reasons.PHRASE_LOST] = by_source(holds)
        if protected is not None:
            holds = span_checks.keeps_spans(written, own_source, gather_rows(protected, sentences))
            tests[reasons.SPAN_LOST] = by_source(holds)
            holds = span_checks.keeps_reply(written, own_source, tf.gather(verbatim, sentences))
            tests[reasons.REPLY_CHANGED] = by_source(holds)
            has_capital = tf.strings.regex_full_match(source.typed, r"\p{Lu}.*")
            has_capital = tf.gather(has_capital | protected.shouts[:, None], sentences)
            tests[reasons.NAME_ALONE] = ~by_source(
                span_checks.pads_a_name(written, own_source, has_capital)
            )
            tests[reasons.WRONG_ARTICLE] = by_source(
                span_checks.articles_agree(written, own_source)
            )
        if self._settings.checks:
            passes = checks.passes(
                checks.Wording.of(checks.without_end_marks(found.draft).words),
                own_source,
                *gather_rows((source.spaced, self._codec.unknown_words(source)), sentences),
            )
            tests[reasons.FAILED_CHECKS] = by_source(passes) & ~is_cut
        acceptable, fails = tf.ones([batch, count], tf.bool), {}
        for reason, survives in tests.items():
            acceptable &= survives
            fails[reason] = ~tf.reduce_any(acceptable, axis=1)

        log_scores = self._log_scores(found, candidates.scores, acceptable)
        if weight := self._settings.change_weight:
            changes = by_source(degrees.change(gather_rows(source, sentences), found))
            wanted = request.novelty[:, None]
            shortfall = tf.maximum(wanted - changes, 0) / tf.maximum(wanted, 1e-6)
            log_scores += tf.math.log(tf.maximum(1 - weight * shortfall, 1e-30))
        acceptable &= tf.exp(log_scores) >= request.min_score[:, None]
        fails[reasons.SCORE_TOO_LOW] = ~tf.reduce_any(acceptable, axis=1)
        acceptable &= ~_repeats_an_earlier(wording, acceptable)
        if in_order:
            acceptable &= tf.cumsum(tf.cast(acceptable, tf.int32), axis=1) <= n

        log_scores, order = tf.math.top_k(tf.where(acceptable, log_scores, LOG_ZERO), n)
        is_filled, cut = (tf.gather(x, order, batch_dims=1) for x in (acceptable, is_cut))
        chosen = found.take(tf.reshape(order + count * tf.range(batch)[:, None], [-1]))
        texts = self._texts(request, chosen, verbatim, protected)
        return Answers(
            paraphrases=tf.where(is_filled, texts, ""),
            scores=tf.exp(log_scores),
            count=tf.reduce_sum(tf.cast(is_filled, tf.int32), axis=1),
            reason=first_reason(fails),
            truncated=is_too_long | tf.reduce_any(cut & is_filled, axis=1),
        )

    def _texts(
        self, request: Request, chosen: Candidates, verbatim: tf.Tensor, protected: Protected | None
    ) -> tf.Tensor:
        """[batch, n] the `chosen`, as the user reads them."""
        source, unit = chosen.source, self._codec.unit
        draft = checks.without_end_marks(chosen.draft) if self._settings.checks else chosen.draft
        if protected is not None:
            draft, source = as_typed(draft, source, protected, chosen.sentences)
        texts = restore_text(draft, source, chosen.sentences, unit, verbatim)
        texts = tf.reshape(texts, [-1, request.n[0]])
        if not self._settings.checks:
            return texts
        typed = tokenize(request.text, tf.shape(source.words)[1], unit=unit)
        return checks.with_typed_endings(texts, typed)

    def _log_scores(
        self, found: Candidates, likelihoods: tf.Tensor, acceptable: tf.Tensor
    ) -> tf.Tensor:
        """[batch, count] a weighted mean of the logs of the generator's and evaluator's scores."""
        if self._evaluator is None:
            return likelihoods
        rows = indices_where(tf.reshape(acceptable, [-1]))
        judged = self._evaluator.prepare(found.source)(found.take(rows))
        judged = tf.scatter_nd(rows[:, None], judged, tf.shape(found.sentences))
        log_judged = tf.math.log(tf.maximum(tf.reshape(judged, tf.shape(likelihoods)), 1e-30))
        weight = self._settings.evaluator_weight
        return weight * log_judged + (1 - weight) * likelihoods

    def _wording(self, text: Text, in_full: bool) -> tf.Tensor:
        """[rows] strings that are equal where two rows say the same; with `skip_copies`, even if
        their spacing or punctuation differs, and `in_full` their contractions."""
        words, counted = text.words, text.words != ""
        if self._settings.skip_copies:
            counted &= ~tf.strings.regex_full_match(words, r"\pP+")
        else:
            words = words + " "
        words = tf.where(counted, words, "")
        if not in_full:
            return tf.strings.reduce_join(words, axis=1)
        spaced = spelled_out(tf.strings.reduce_join(words, axis=1, separator=" "))
        return tf.strings.regex_replace(spaced, " ", "")


def _repeats_an_earlier(wording: tf.Tensor, counted: tf.Tensor) -> tf.Tensor:
    """Everything is [batch, count]."""
    places = tf.range(tf.shape(wording)[1])
    same_as = (wording[:, :, None] == wording[:, None, :]) & counted[:, None, :]
    return tf.reduce_any(same_as & (places < places[:, None]), axis=2)
