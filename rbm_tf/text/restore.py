"""Writes generated words as natural text, following the source's casing and spacing."""

from typing import NamedTuple

import tensorflow as tf

from rbm_tf.config.settings import TokenUnit
from rbm_tf.text.tokenizer import SENTENCE_ENDS, UNSPACED_SCRIPTS, Tokens

_WORD = r"[\pL\pN_].*|[{\[].+"
_UNSPACED = f"[{UNSPACED_SCRIPTS}，。？！、].*"
_JOINS_LEFT = r"[.,;:!?%)\]}”/-]|'.*"
_JOINS_RIGHT = r"[(\[{“$£€₹#@/-]"

_matches = tf.strings.regex_full_match


class Draft(NamedTuple):
    """Sentences as a generator wrote them, split into the tokenizer's words."""

    words: tf.Tensor  # [rows, width] lower-case, padded with ""
    lengths: tf.Tensor  # [rows]
    written: tf.Tensor  # [rows, width] its own spelling, or "" for a word that it only copied
    spaced: tf.Tensor | None  # [rows, width] whether a space came first, if it writes spaces

    def cut(self, lengths: tf.Tensor) -> "Draft":
        mask = tf.sequence_mask(lengths, tf.shape(self.words)[1])
        return self._replace(words=tf.where(mask, self.words, ""), lengths=lengths)


def restore_text(
    draft: Draft,
    source: Tokens,
    sentences: tf.Tensor,
    unit: TokenUnit = "words",
    verbatim: tf.Tensor | None = None,
) -> tf.Tensor:
    """The text [rows] of `draft`; `sentences` [rows] says which source each row came from.

    Two words that were neighbours in the source come back exactly as typed. Elsewhere a word
    takes its spelling from the source if it is there, and from the generator if not. The
    source tokens that `verbatim` [batch, width] marks keep their case even when they move.
    """
    words, is_known = draft.words, draft.written != ""
    if unit == "characters":
        characters = tf.where(is_known & (words != ""), draft.written, words)
        return tf.strings.reduce_join(characters, axis=1)
    source = tf.nest.map_structure(lambda field: tf.gather(field, sentences), source)
    verbatim = tf.zeros_like(source.spaced) if verbatim is None else tf.gather(verbatim, sentences)
    origin, in_source, follows_source = _align(words, source.words, verbatim)

    def at_origin(field: tf.Tensor) -> tf.Tensor:
        return tf.gather(field, origin, batch_dims=1)

    typed, usual = at_origin(source.typed), draft.written
    usual = tf.where(_matches(source.texts, r"\P{Lu}*")[:, None], _lower(usual), usual)
    # "How" has its capital from its place in the source, and must lose it when it moves.
    opened = at_origin(_opens_sentence(source.words)) & _matches(typed, r"\p{Lu}\P{Lu}*")
    spelled = tf.where(in_source & ~(opened & is_known), typed, usual)
    starts_upper = _matches(source.texts, r"(?s)\PL*\p{Lu}.*")[:, None]
    spelled = tf.where(starts_upper & _opens_sentence(words), _capitalize(spelled), spelled)
    spelled = tf.where(follows_source | (in_source & at_origin(verbatim)), typed, spelled)

    spaced = (
        _likely_spaces(words, source, origin, in_source) if draft.spaced is None else draft.spaced
    )
    spaced = tf.where(follows_source, at_origin(source.spaced), spaced)
    pieces = tf.strings.join([tf.where(spaced, " ", ""), spelled])
    return tf.strings.reduce_join(tf.where(words != "", pieces, ""), axis=1)


def _likely_spaces(
    words: tf.Tensor, source: Tokens, origin: tf.Tensor, in_source: tf.Tensor
) -> tf.Tensor:
    """[rows, width] whether a space goes before each word; all arguments have those rows."""
    # A copied mark keeps its own spacing, which tells an opening quote from a closing one.
    is_mark = ~_matches(source.words, _WORD)
    source_joins_left = is_mark & ~source.spaced & (tf.range(tf.shape(is_mark)[1]) > 0)
    source_joins_right = is_mark & _next(~source.spaced & ~is_mark, False)
    joins_left, joins_right = (
        tf.where(in_source, tf.gather(as_typed, origin, batch_dims=1), _matches(words, usually))
        for as_typed, usually in (
            (source_joins_left, _JOINS_LEFT),
            (source_joins_right, _JOINS_RIGHT),
        )
    )
    unspaced = _matches(words, _UNSPACED)
    return ~(joins_left | _previous(joins_right, True) | (unspaced & _previous(unspaced, False)))


def _align(
    words: tf.Tensor, source_words: tf.Tensor, verbatim: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """For each word [rows, width]: its likeliest source position, whether it has one, and
    whether the word before it is the same on both sides."""
    same = words[:, :, None] == source_words[:, None, :]
    same_before = _previous(words, "")[:, :, None] == _previous(source_words, "")[:, None, :]
    count = tf.cast(same, tf.int32)
    same_occurrence = tf.cumsum(count, axis=1) == tf.cumsum(count, axis=2)
    fit = count * (1 + 2 * tf.cast(same_before, tf.int32) + tf.cast(same_occurrence, tf.int32))
    same_after = _next(words, "")[:, :, None] == _next(source_words, "")[:, None, :]
    opens_phrase = same & same_after & (verbatim & _next(verbatim, False))[:, None, :]
    origin = tf.argmax(fit + 4 * tf.cast(opens_phrase, tf.int32), axis=2, output_type=tf.int32)
    best_fit = tf.gather(fit, origin, batch_dims=2)
    return origin, best_fit >= 1, best_fit >= 3


def _opens_sentence(words: tf.Tensor) -> tf.Tensor:
    return tf.reduce_any(_previous(words, ".")[:, :, None] == SENTENCE_ENDS, axis=2)


def _capitalize(words: tf.Tensor) -> tf.Tensor:
    """Capitalises plain words only, leaving "iPhone" and addresses alone."""
    head = tf.strings.upper(tf.strings.regex_replace(words, "^(.).*", r"\1"), encoding="utf-8")
    capitalized = tf.strings.join([head, tf.strings.regex_replace(words, "^.(.*)", r"\1")])
    return tf.where(_matches(words, r"[\p{Ll}\pM'’]+"), capitalized, words)


def _lower(words: tf.Tensor) -> tf.Tensor:
    return tf.strings.lower(words, encoding="utf-8")


def _previous(values: tf.Tensor, first: str | bool) -> tf.Tensor:
    return tf.pad(values, [[0, 0], [1, 0]], constant_values=first)[:, :-1]


def _next(values: tf.Tensor, last: str | bool) -> tf.Tensor:
    return tf.pad(values, [[0, 0], [0, 1]], constant_values=last)[:, 1:]
