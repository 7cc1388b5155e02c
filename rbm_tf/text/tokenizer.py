"""Splits text into lower-case words and punctuation, remembering how each was typed.

For tasks other than paraphrasing it can split into characters instead, which keep their case.
Trained models depend on these rules: a change to them needs a new model format.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import tensorflow as tf
import tensorflow_text as tf_text

from rbm_tf.config.settings import TokenUnit
from rbm_tf.progress import in_chunks
from rbm_tf.text.splitting import Split, regex_split

DESCRIPTIONS = {
    "words": "lower-cased words and punctuation marks, split by rbm_tf's tokenizer",
    "characters": "characters with their case, and without white space",
}

# RE2 syntax. Chinese and Japanese put no spaces between words, so each character is a token.
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}"
_SPACES = r"\pZ\p{Cc}\x{200B}\x{FEFF}"
_WORD_CHARACTER = rf"(?:[^\PL{UNSPACED_SCRIPTS}]|[\pM\pN_])"
_SLOT_WORD = r"[\w.:\x{C0}-\x{1FFF}\x{3040}-\x{D7FF}-]+"
_SLOT = f"{_SLOT_WORD}(?: {_SLOT_WORD}){{0,2}}"
_TOKEN = "|".join(
    [
        rf"""(?:https?://|www\.)[^{_SPACES}<>"]*[^{_SPACES}<>".,;:!?')\]]""",
        r"\w[\w.+-]{0,63}@[\w-]+(?:\.[\w-]+)+",
        rf"\{{\{{{_SLOT}\}}\}}|\{{{_SLOT}\}}|\[{_SLOT}\]",  # {slot}, [first name]
        r"[A-Za-z](?:\.[A-Za-z]\b)+\.?",  # U.S.
        r"\d+(?:[.,:]\d+)+",  # 3.11, 1,000, 10:30
        r"['’](?i:s|re|ve|ll|d|m)\b",
        rf"{_WORD_CHARACTER}+(?:['’][tT]\b|\+\+|#\B)?",  # don't, C++, C#
        r"[\x{1F1E6}-\x{1F1FF}]{2}",  # a flag
        rf"[^{_SPACES}](?:[\pM\x{{1F3FB}}-\x{{1F3FF}}]|\x{{200D}}[^{_SPACES}])*",  # one symbol
    ]
)
SENTENCE_ENDS = (".", "?", "!")


class Text(Protocol):
    """Sentences as they pass between networks, rewards and checks."""

    @property
    def texts(self) -> tf.Tensor:
        """[rows] whole."""

    @property
    def words(self) -> tf.Tensor:
        """[rows, width] lower-case, padded with ""."""

    @property
    def lengths(self) -> tf.Tensor:
        """[rows] in words."""


class Tokens(NamedTuple):
    """A batch of sentences, padded with "" to a width of at least 1."""

    texts: tf.Tensor  # [batch] the whole input, as valid UTF-8
    words: tf.Tensor  # [batch, width] lower-case
    typed: tf.Tensor  # [batch, width] as in the input
    spaced: tf.Tensor  # [batch, width] whether white space came before the token
    lengths: tf.Tensor  # [batch]
    truncated: tf.Tensor  # [batch] whether tokens were cut from the end


TOKENS_SPEC = Tokens(
    tf.TensorSpec([None], tf.string),
    *(tf.TensorSpec([None, None], dtype) for dtype in (tf.string, tf.string, tf.bool)),
    *(tf.TensorSpec([None], dtype) for dtype in (tf.int32, tf.bool)),
)


def tokenize(
    texts: tf.Tensor,
    max_length: tf.Tensor | int,
    min_width: tf.Tensor | int = 1,
    unit: TokenUnit = "words",
) -> Tokens:
    """Tokenises `texts` [batch], keeping the first `max_length` tokens of each."""
    texts = valid_utf8(texts)
    typed, starts, ends = _split(texts, unit)
    full_lengths = tf.cast(typed.row_lengths(), tf.int32)
    lengths, truncated = tf.minimum(full_lengths, max_length), full_lengths > max_length
    shape = tf.stack([tf.size(texts), tf.maximum(tf.reduce_max(lengths), min_width)])

    def pad(ragged: tf.RaggedTensor) -> tf.Tensor:
        return tf.ensure_shape(ragged.to_tensor(shape=shape), [None, None])

    spaced = tf.pad(pad(starts)[:, 1:] > pad(ends)[:, :-1], [[0, 0], [1, 0]])
    return Tokens(texts, pad(_normalize(typed, unit)), pad(typed), spaced, lengths, truncated)


def count_tokens(texts: tf.Tensor) -> tf.Tensor:
    """[batch] the words and marks in each of `texts`, which are valid UTF-8."""
    return tf.cast(_split(texts, "words").pieces.row_lengths(), tf.int32)


def delimited(texts: tf.Tensor, unit: TokenUnit) -> tf.Tensor:
    """[batch] every token between two tabs, so that a phrase's tokens are found as a substring."""
    words = _normalize(_split(texts, unit).pieces, unit)
    return tf.strings.reduce_join(words.with_values("\t" + words.values + "\t"), axis=1)


def word_hashes(words: tf.Tensor) -> tf.Tensor:
    """An int64 for each of `words`, and 0 for padding. Numbers compare faster than strings."""
    hashes = tf.strings.to_hash_bucket_fast(words, 2**63 - 1) + 1
    return hashes * tf.cast(words != "", tf.int64)


def split_words(
    texts: Sequence[str], unit: TokenUnit = "words"
) -> Iterator[tuple[list[str], list[str]]]:
    """Yields each text's tokens, uncut, in lower case and as typed."""
    for chunk in in_chunks(texts):
        typed, _, _ = _split(valid_utf8(to_tensor(chunk)), unit)
        words_by_text, typed_by_text = (
            to_strings(tf.strings.reduce_join(tokens, axis=1, separator="\n"))
            for tokens in (_normalize(typed, unit), typed)
        )
        for words, as_typed in zip(words_by_text, typed_by_text, strict=True):
            yield words.splitlines(), as_typed.splitlines()


def join_words(texts: Sequence[str], unit: TokenUnit = "words") -> list[str]:
    """Each text as its tokens with one space between: the form that metrics take."""
    return [" ".join(filter(str.strip, words)) for words, _ in split_words(texts, unit)]


def to_tensor(texts: Sequence[str]) -> tf.Tensor:
    """Python strings as a [batch] tensor. A lone surrogate becomes invalid UTF-8, not an error."""
    return tf.constant([text.encode(errors="surrogatepass") for text in texts], tf.string)


def to_strings(texts: tf.Tensor) -> list[str]:
    """A [batch] tensor as Python strings."""
    return [text.decode() for text in texts.numpy()]


def valid_utf8(texts: tf.Tensor) -> tf.Tensor:
    texts = tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8", errors="replace")
    # The splitter would take a NUL for the end of the text.
    return tf.strings.regex_replace(texts, r"\x00", " ")


def single_spaced(texts: tf.Tensor) -> tf.Tensor:
    """With one space for any run of white space or control characters, and none at the ends."""
    return tf.strings.strip(tf.strings.regex_replace(texts, f"[{_SPACES}]+", " "))


def _split(texts: tf.Tensor, unit: TokenUnit) -> Split:
    """The tokens, and the offsets at which each starts and ends."""
    if unit == "characters":
        spaced = single_spaced(texts)
        return regex_split(tf_text.normalize_utf8(spaced, "NFC"), ".", ".")
    # Everything is a delimiter, and those that are not white space are kept.
    return regex_split(texts, f"[{_SPACES}]+|{_TOKEN}", f"[^{_SPACES}].*")


def _normalize(typed: tf.RaggedTensor, unit: TokenUnit) -> tf.RaggedTensor:
    if unit == "characters":
        return typed
    words = tf.strings.lower(tf_text.normalize_utf8(typed.values, "NFC"), encoding="utf-8")
    # Metrics join words with spaces, so a slot's own must go.
    words = tf.strings.regex_replace(tf.strings.regex_replace(words, "’", "'"), " ", "_")
    return typed.with_values(words)
