"""Lifts out of a sentence what a tokenizer has no piece for, and puts it back in the output.

A run of such words is a span. The network reads a short stand-in that looks like a name, so even
one that was never trained on stand-ins copies it.
"""

from collections.abc import Iterable
from typing import NamedTuple

import tensorflow as tf

from rbm_tf.text.splitting import regex_split
from rbm_tf.text.tokenizer import Tokens

# Trained adapters depend on this spelling.
_STAND_IN = "ZX"
_ANY_STAND_IN = rf"(?i:{_STAND_IN})\d{{1,3}}"

_matches = tf.strings.regex_full_match


class _Spans(NamedTuple):
    lifted: tf.Tensor  # [batch, width] whether the token is in a span
    opens: tf.Tensor  # [batch, width] whether it is the first of one
    texts: tf.Tensor  # [batch, 1 + width] each span as typed, from place 1 on, and else ""


class Lifter:
    def __init__(self, characters: Iterable[str]):
        """`characters` are those that the tokenizer can write."""
        writable = "".join(rf"\x{{{ord(character):x}}}" for character in sorted({*characters, " "}))
        # A user's own word that looks like a stand-in goes too, so that none is ever ambiguous.
        self._pattern = rf"(?s).*(?:[^{writable}]|{_ANY_STAND_IN}).*"

    def lifted(self, text: Tokens) -> tf.Tensor:
        """[batch, width] which words go."""
        return _matches(text.typed, self._pattern)

    def lift(self, text: Tokens, source: Tokens) -> tf.Tensor:
        """[batch] `text` with single spaces, and stand-ins for the spans that `source` has."""
        own, known = self._spans(text), self._spans(source).texts
        span = tf.gather(own.texts, tf.cumsum(tf.cast(own.opens, tf.int32), axis=1), batch_dims=1)
        same = span[:, :, None] == known[:, None, :]
        numbers = tf.argmax(same, axis=2)
        goes = own.lifted & (numbers > 0)
        stand_ins = tf.where(own.opens, _STAND_IN + tf.strings.as_string(numbers), "")
        # Run together with a word, a stand-in would be another word.
        is_word = goes | _matches(text.typed, r"[\pL\pN_].*")
        touches = is_word & _previous(is_word) & (goes | _previous(goes))
        spaced = (text.spaced | touches) & (own.opens | ~goes)
        pieces = tf.where(spaced, " ", "") + tf.where(goes, stand_ins, text.typed)
        return tf.strings.reduce_join(pieces, axis=1)

    def put_back(self, texts: tf.Tensor, source: Tokens, sentences: tf.Tensor) -> tf.Tensor:
        """`texts` [rows] with the spans of their sources `sentences` [rows].

        A text with a stand-in that its source lacks becomes empty.
        """
        spans = self._spans(source).texts
        pieces = regex_split(texts, _ANY_STAND_IN).pieces
        is_stand_in = _matches(pieces.values, _ANY_STAND_IN)
        digits = tf.strings.substr(
            tf.where(is_stand_in, pieces.values, f"{_STAND_IN}0"), len(_STAND_IN), 3
        )
        numbers = tf.strings.to_number(digits, tf.int32)
        numbers = tf.where(numbers < tf.shape(spans)[1], numbers, 0)
        rows = pieces.value_rowids()
        found = tf.gather_nd(spans, tf.stack([tf.gather(sentences, rows), numbers], axis=1))
        restored = pieces.with_values(tf.where(is_stand_in, found, pieces.values))
        is_invented = tf.reduce_any(pieces.with_values(is_stand_in & (found == "")), axis=1)
        return tf.where(is_invented, "", tf.strings.reduce_join(restored, axis=1))

    def _spans(self, text: Tokens) -> _Spans:
        lifted = self.lifted(text)
        opens = lifted & ~_previous(lifted)
        batch, width = tf.unstack(tf.shape(lifted), 2)
        places = (
            tf.cumsum(tf.cast(opens, tf.int32), axis=1) + (1 + width) * tf.range(batch)[:, None]
        )
        pieces = tf.where(lifted, tf.where(text.spaced & ~opens, " ", "") + text.typed, "")
        texts = tf.strings.unsorted_segment_join(pieces, places, batch * (1 + width))
        return _Spans(lifted, opens, tf.reshape(texts, [batch, 1 + width]))


def _previous(holds: tf.Tensor) -> tf.Tensor:
    return tf.pad(holds, [[0, 0], [1, 0]])[:, :-1]
