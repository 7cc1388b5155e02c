"""Batched beam search. A sentence leaves the batch when its own search is over."""

from typing import NamedTuple

import tensorflow as tf

from rbm_tf.models.generators.generator import DecoderState, Encoded, Generator
from rbm_tf.ops import loops
from rbm_tf.ops.log_space import LOG_ZERO, is_possible
from rbm_tf.search.bans import Bans
from rbm_tf.search.novelty import copying_costs
from rbm_tf.text.sequences import END, PAD, START, UNKNOWN


class Hypotheses(NamedTuple):
    """Each source's candidates, best first. An unfilled slot has a score near LOG_ZERO."""

    ids: tf.Tensor  # [batch, count, width] padded with PAD
    scores: tf.Tensor  # [batch, count] from `length_normalized`


class _Search(NamedTuple):
    position: tf.Tensor  # []
    sentences: tf.Tensor  # [active] the sources still being searched
    prefixes: tf.Tensor  # [active, beams, 1 + position], from START on
    log_probs: tf.Tensor  # [active × beams]
    state: DecoderState  # each [active × beams, ...]
    finished: Hypotheses  # [batch, beam size, max length]


def length_normalized(log_probs: tf.Tensor, lengths: tf.Tensor, penalty: float) -> tf.Tensor:
    """log p / length^penalty, leaving impossible sentences impossible."""
    divisor = tf.cast(tf.maximum(lengths, 1), tf.float32) ** penalty
    return tf.where(is_possible(log_probs), log_probs / divisor, LOG_ZERO)


def beam_search(
    generator: Generator,
    encoded: Encoded,
    beam_size: tf.Tensor | int,
    max_length: int,
    length_penalty: float,
    ban_unknown: bool,
    novelty: tf.Tensor | None = None,
    bans: Bans | None = None,
) -> Hypotheses:
    """The `beam_size` best sentences found for each source.

    A search ends once its best unfinished prefix scores below all `beam_size` finished sentences.
    With `novelty` [batch, source width], the scores are less the costs of copying.
    """
    batch = tf.shape(encoded.source.ids)[0]
    banned = UNKNOWN if ban_unknown else None

    def advance(search: _Search) -> _Search:
        active, beams, _ = tf.unstack(tf.shape(search.prefixes), 3)
        length = search.position + 1
        is_last = length == max_length
        sentences = tf.repeat(search.sentences, beams)
        previous = tf.reshape(search.prefixes[:, :, -1], [-1])
        following, state = generator.step(encoded, sentences, previous, search.state)

        # Only one of a prefix's continuations is END, so one spare keeps the beam full.
        count = tf.minimum(beam_size + 1, following.size)
        log_probs, words = following.top_k(count, banned)
        if novelty is not None:
            own_source = loops.gather_rows((encoded.source.ids, novelty), sentences)
            log_probs -= copying_costs(previous[:, None], words, *own_source)
        if bans is not None:
            is_banned = loops.gather_rows(bans, sentences).forbid(previous, words, length)
            log_probs = tf.where(is_banned, LOG_ZERO, log_probs)
        log_probs = tf.reshape(log_probs + search.log_probs[:, None], [active, -1])
        words = tf.reshape(words, [active, -1, 1])
        extended = tf.concat([tf.repeat(search.prefixes, count, axis=1), words], axis=2)
        ends = words[:, :, 0] == END
        kept_log_probs, kept = tf.math.top_k(
            tf.where(ends, LOG_ZERO, log_probs), tf.minimum(beam_size, beams * count)
        )

        # An ending too unlikely to have made the beam would only be a sentence cut short.
        completes = (ends | is_last) & (log_probs >= kept_log_probs[:, -1:])
        scores = length_normalized(tf.where(completes, log_probs, LOG_ZERO), length, length_penalty)
        ids = tf.pad(
            extended[:, :, 1:], [[0, 0], [0, 0], [0, max_length - length]], constant_values=PAD
        )
        best = _best(loops.gather_rows(search.finished, search.sentences), Hypotheses(ids, scores))
        finished = tf.nest.map_structure(
            lambda all_rows, rows: tf.tensor_scatter_nd_update(
                all_rows, search.sentences[:, None], rows
            ),
            search.finished,
            best,
        )

        hope = length_normalized(kept_log_probs[:, 0], length, length_penalty)
        going_on = loops.indices_where((hope > best.scores[:, -1]) & ~is_last)
        parents = tf.gather(kept // count + tf.range(active)[:, None] * beams, going_on)
        return _Search(
            position=length,
            sentences=tf.gather(search.sentences, going_on),
            prefixes=tf.gather(tf.gather(extended, kept, batch_dims=1), going_on),
            log_probs=tf.reshape(tf.gather(kept_log_probs, going_on), [-1]),
            state=loops.gather_rows(state, tf.reshape(parents, [-1])),
            finished=finished,
        )

    start = _Search(
        position=tf.constant(0),
        sentences=tf.range(batch),
        prefixes=tf.fill([batch, 1, 1], START),
        log_probs=tf.zeros([batch]),
        state=generator.start(encoded),
        finished=Hypotheses(
            tf.fill([batch, beam_size, max_length], PAD), tf.fill([batch, beam_size], LOG_ZERO)
        ),
    )
    return loops.while_loop(lambda search: tf.size(search.sentences) > 0, advance, start).finished


def pooled(found: Hypotheses, searches: int) -> Hypotheses:
    """Joins each run of `searches` rows into one. What several found counts once, at its best."""
    _, count, width = tf.unstack(tf.shape(found.ids), 3)
    scores, order = tf.math.top_k(
        tf.reshape(found.scores, [-1, searches * count]), searches * count
    )
    ids = tf.gather(tf.reshape(found.ids, [-1, searches * count, width]), order, batch_dims=1)
    places = tf.range(searches * count)
    is_same = tf.reduce_all(ids[:, :, None] == ids[:, None, :], axis=3)
    is_repeat = tf.reduce_any(is_same & (places < places[:, None]), axis=2)
    scores, order = tf.math.top_k(tf.where(is_repeat, LOG_ZERO, scores), searches * count)
    return Hypotheses(tf.gather(ids, order, batch_dims=1), scores)


def _best(held: Hypotheses, new: Hypotheses) -> Hypotheses:
    """The best of both, as many as `held` has room for."""
    scores, order = tf.math.top_k(tf.concat([held.scores, new.scores], 1), tf.shape(held.scores)[1])
    ids = tf.gather(tf.concat([held.ids, new.ids], 1), order, batch_dims=1)
    return Hypotheses(ids, tf.ensure_shape(scores, [None, held.scores.shape[1]]))
