"""Rules that a paraphrase must pass whatever its score: `decode.checks`.

The lists of words are English. In another language, the rules that use them let everything pass.
"""

from typing import NamedTuple

import tensorflow as tf

from rbm_tf.inference.phrases import holds_spans
from rbm_tf.text import english
from rbm_tf.text.codecs.vocabulary import UNKNOWN_WORD
from rbm_tf.text.restore import Draft
from rbm_tf.text.sequences import PAD
from rbm_tf.text.tokenizer import Tokens, word_hashes

_END_MARK = "[.?!…。？！]"
# A number, slot, address, identifier, symbol or emoji has no synonym.
_LITERAL = (
    rf".*[\pN_@#%\p{{Sc}}\p{{Sm}}\p{{So}}].*|[{{\[].+|(?:https?://|www\.).*"
    rf"|{english.pattern(english.NUMBER_WORDS)}"
)
_SEPARATOR = rf"""{_END_MARK}|[,;:"“”‘()\[\]，、]|'.*"""

_matches = tf.strings.regex_full_match


class Wording(NamedTuple):
    """Sentences as words, whichever codec wrote them."""

    ids: tf.Tensor  # [rows, width] equal where the words are, and PAD on padding
    words: tf.Tensor  # [rows, width] lower-case

    @classmethod
    def of(cls, words: tf.Tensor) -> "Wording":
        return cls(word_hashes(words), words)

    def where(self, pattern: str) -> tf.Tensor:
        """[rows, width] which words match."""
        return _matches(self.words, pattern) & (self.ids != PAD)

    def count(self, pattern: str) -> tf.Tensor:
        """[rows] how many words match."""
        return _count(self.where(pattern))


def passes(output: Wording, source: Wording, spaced: tf.Tensor, unknown: tf.Tensor) -> tf.Tensor:
    """[rows] whether each output, without its end marks, keeps every rule.

    `spaced` and `unknown` are [rows, source width]: the source's spaces, and those of its words
    that the generator cannot spell.
    """
    # The model knows no other way to say a word that it has never met.
    is_literal = source.where(_LITERAL) | unknown
    same = output.ids[:, :, None] == source.ids[:, None, :]
    in_source, in_output = tf.reduce_any(same, axis=2), tf.reduce_any(same, axis=1)
    as_often = _count(same, axis=1) == _count(source.ids[:, :, None] == source.ids[:, None, :])
    negation = english.pattern(english.NEGATIONS) + "|.*n't"
    broken = [
        is_literal & ~as_often,
        output.where(_LITERAL) & ~in_source & ~_spells_out_a_multiple(output, source),
        output.words == UNKNOWN_WORD,
        _stutters(output.ids, source.ids),
    ]
    is_reworded = tf.reduce_any(output.where(r".*\PP.*") & ~in_source, axis=1)
    is_reworded |= tf.reduce_any(source.where(r".*\PP.*") & ~in_output, axis=1)
    return (
        ~tf.reduce_any(tf.concat(broken, axis=1), axis=1)
        & holds_spans(output.ids, source.ids, _typed_as_one(source, spaced, is_literal))
        & (output.count(negation) == source.count(negation))
        & (output.count(_END_MARK) <= source.count(_END_MARK) - _count(_end_marks(source)))
        & _is_of_the_same_kind(output, source)
        & (source.count(r".*\pL.*") > 0)
        & is_reworded
    )


def with_an_end_mark(texts: tf.Tensor) -> tf.Tensor:
    """`texts` [batch] as training sentences end. Without that, a generator stutters at the end."""
    opener = english.pattern(english.QUESTION_OPENERS)
    asks = _matches(texts, rf"(?is)\W*(?:{opener})\b.*") & ~_matches(texts, r"(?is)\W*do not\b.*")
    has_one = _matches(texts, rf"""(?s).*{_END_MARK}["'”’)\]\s]*|\PL*""")
    return tf.where(has_one, texts, texts + tf.where(asks, "?", "."))


def without_end_marks(draft: Draft) -> Draft:
    return draft.cut(draft.lengths - _count(_end_marks(Wording.of(draft.words))))


def with_typed_endings(texts: tf.Tensor, source: Tokens) -> tf.Tensor:
    """`texts` [batch, n], each ended as its source is."""
    marks = tf.where(source.spaced, " ", "") + source.typed
    is_ending = _end_marks(Wording.of(source.words))
    endings = tf.strings.reduce_join(tf.where(is_ending, marks, ""), axis=1)[:, None]
    # The full stop of "U.S." ends the sentence too.
    endings = tf.where(
        (endings == "") & _matches(source.texts, r"(?s).*\.\s*")[:, None], ".", endings
    )
    return tf.where((endings == ".") & _matches(texts, r"(?s).*\."), texts, texts + endings)


def _spells_out_a_multiple(output: Wording, source: Wording) -> tf.Tensor:
    """[rows, width] the "two" of "two times" where the source has "twice", and the like."""
    before_times = tf.pad(output.words[:, 1:] == "times", [[0, 0], [0, 1]])
    is_number = [
        (output.words == number) & (source.count(multiple) > 0)[:, None]
        for multiple, number in english.MULTIPLES.items()
    ]
    return before_times & tf.reduce_any(is_number, axis=0)


def _end_marks(sentences: Wording) -> tf.Tensor:
    """[rows, width] the marks with no word after them."""
    is_mark = sentences.where(_END_MARK)
    is_word = tf.cast((sentences.ids != PAD) & ~is_mark, tf.int32)
    return is_mark & (tf.cumsum(is_word, axis=1, reverse=True) == 0)


def _is_of_the_same_kind(output: Wording, source: Wording) -> tf.Tensor:
    """[rows] whether a question is still one, and a statement or a command is still none."""
    asked, asks = _question_openings(source), _question_openings(output)
    is_question = (source.count("[?？]") > 0) | ((asked > 0) & (source.count(_END_MARK) == 0))
    still_asks = (asks > 0) | (output.count(english.pattern(english.QUESTION_WORDS)) > 0)
    return tf.where(is_question, still_asks | (asked == 0), asks <= asked)


def _question_openings(sentences: Wording) -> tf.Tensor:
    """[rows] how many clauses open as a question does. "Do not" opens a command."""
    opens = tf.pad(sentences.where(r"\pP|please"), [[0, 0], [1, 0]], constant_values=True)[:, :-1]
    is_denied = tf.pad(sentences.where("not"), [[0, 0], [0, 1]])[:, 1:]
    return _count(opens & sentences.where(english.pattern(english.QUESTION_OPENERS)) & ~is_denied)


def _stutters(ids: tf.Tensor, source_ids: tf.Tensor) -> tf.Tensor:
    """[rows, width - 1] where a word comes twice in a row, or two words come again, unless the
    source does as much."""

    def times_in(others: tf.Tensor) -> tf.Tensor:
        firsts = ids[:, :-1, None] == others[:, None, :-1]
        return _count(firsts & (ids[:, 1:, None] == others[:, None, 1:]))

    allowed = tf.maximum(times_in(source_ids), tf.cast(ids[:, :-1] != ids[:, 1:], tf.int32))
    return (times_in(ids) > allowed) & (ids[:, 1:] != PAD)


def _typed_as_one(source: Wording, spaced: tf.Tensor, is_literal: tf.Tensor) -> tf.Tensor:
    """Spans for the tokens that touch a literal, as in "$1,000", "COVID-19" or "東京"."""
    is_apart = source.where(_SEPARATOR) | (source.ids == PAD)
    starts = spaced | is_apart | tf.pad(is_apart, [[0, 0], [1, 0]], constant_values=True)[:, :-1]
    runs = tf.cumsum(tf.cast(starts, tf.int32), axis=1)
    together = runs[:, :, None] == runs[:, None, :]
    has_literal = tf.reduce_any(together & is_literal[:, None, :], axis=2)
    lengths = _count(together)
    return tf.where(starts & has_literal & (lengths > 1), lengths, 0)


def _count(holds: tf.Tensor, axis: int = -1) -> tf.Tensor:
    return tf.reduce_sum(tf.cast(holds, tf.int32), axis=axis)
