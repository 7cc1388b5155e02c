"""Rollouts in static shapes, for XLA. They write the same words as the prefix tree of `sampling`.

Rows cannot be merged or dropped here, so a finished row is masked. What can be saved is the
prefixes: decoding runs in a few phases, and a rollout gets a row only in the phase in which it
leaves Ŷ, starting from Ŷ's cached decoder state.
"""

from typing import NamedTuple

import tensorflow as tf

from rbm_tf.models.generators.generator import DecoderState, Encoded, Generator
from rbm_tf.ops.loops import gather_rows
from rbm_tf.search.sampling import Samples
from rbm_tf.text.sequences import END, PAD, START, Sequences

# More phases save more work, up to a half, and each adds a copy of the decoder to compile.
_PHASES = 4


class _Rows(NamedTuple):
    """Row s × batch + b is sample s of source b."""

    words: tf.Tensor  # [rows] the last word written; PAD after END
    written: tf.Tensor  # [rows, max length]
    state: DecoderState  # each [rows, ...]


def sample_rollouts(
    generator: Generator, encoded: Encoded, uniforms: tf.Tensor, prefix_lengths: list[int]
) -> Samples:
    """Writes a sentence for each sample of `uniforms` [batch, samples, max length, 2].

    Sample s has the same first `prefix_lengths[s]` words as sample 0. Sample 0's is the
    maximum length, and the others rise.
    """
    batch, count, max_length = tf.shape(uniforms)[0], len(prefix_lengths), prefix_lengths[0]
    by_position = tf.reshape(tf.transpose(uniforms, [2, 1, 0, 3]), [max_length, -1, 2])
    rows = _Rows(
        tf.fill([batch], START), tf.fill([batch, max_length], PAD), generator.start(encoded)
    )
    phases = _PHASES if any(prefix_lengths[1:]) else 1
    begin, present = 0, 1
    for end in sorted({-(-max_length * phase // phases) for phase in range(1, phases + 1)}):
        needed = 1 + sum(length < end for length in prefix_lengths[1:])
        sources = tf.concat(
            [tf.range(present * batch), tf.tile(tf.range(batch), [needed - present])], axis=0
        )
        rows = gather_rows(rows, sources)
        rows = _run_phase(
            generator, encoded, rows, by_position, prefix_lengths[:needed], begin, end
        )
        begin, present = end, needed
    choices = tf.transpose(tf.reshape(tf.range(count * batch), [count, batch]))
    return Samples(Sequences.of_padded(rows.written), tf.tile(tf.range(batch), [count]), choices)


def _run_phase(
    generator: Generator,
    encoded: Encoded,
    rows: _Rows,
    uniforms: tf.Tensor,
    prefix_lengths: list[int],
    begin: int,
    end: int,
) -> _Rows:
    """Writes the positions from `begin` up to `end`; `uniforms` is [max length, all rows, 2]."""
    batch = tf.shape(encoded.source.ids)[0]
    sentences = tf.tile(tf.range(batch), [len(prefix_lengths)])
    leaves_at = tf.reshape(tf.tile(tf.constant(prefix_lengths)[:, None], [1, batch]), [-1])
    own = tf.range(tf.size(sentences))
    uniforms = uniforms[:, : tf.size(sentences)]

    def is_finished(rows: _Rows) -> tf.Tensor:
        return (rows.words == END) | (rows.words == PAD)

    def advance(position: tf.Tensor, rows: _Rows) -> tuple[tf.Tensor, _Rows]:
        following, state = generator.step(encoded, sentences, rows.words, rows.state)
        words = following.sample(own, tf.gather(uniforms, position))
        words = tf.where(is_finished(rows), PAD, words)
        # Equal rows may round differently, so the prefix is enforced and not left to the uniforms.
        words = tf.where(position < leaves_at, tf.gather(words, sentences), words)
        is_here = tf.range(tf.shape(rows.written)[1]) == position
        advanced = _Rows(words, tf.where(is_here, words[:, None], rows.written), state)
        return position + 1, tf.nest.map_structure(_shaped_like, advanced, rows)

    _, rows = tf.while_loop(
        lambda position, rows: (position < end) & ~tf.reduce_all(is_finished(rows)),
        advance,
        (tf.constant(begin), rows),
    )
    return rows


def _shaped_like(tensor: tf.Tensor, like: tf.Tensor) -> tf.Tensor:
    return tf.ensure_shape(tensor, like.shape)
