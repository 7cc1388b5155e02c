"""What every subword tokenizer offers, and the decoding that they share."""

import abc
import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import tensorflow as tf

from rbm_tf.errors import RbmError

# Byte-level BPE spells some of these in two pieces, but English is full of them.
_TYPOGRAPHY = "‘’“”–—…"


class Pieces(NamedTuple):
    """A vocabulary, spelled as in its files."""

    tokens: Sequence[str]  # by id, added tokens included
    special: Mapping[str, int]  # the tokens that are never text, and their ids
    unknown_id: int


class SubwordTokenizer(abc.ABC):
    """Maps text to the ids that Transformers gives it, and back, with ops that TF Serving has.

    Texts have single spaces between words, none at either end, and no control characters.
    Text that spells a special token is ordinary text.
    """

    def __init__(self, pieces: Pieces, spellings: Sequence[bytes], prefix_space: bool) -> None:
        """`spellings` is the text of each id. `prefix_space`: the first word gets a space too."""
        self.size = len(pieces.tokens)
        self.unknown_id = pieces.unknown_id
        self.special_ids = frozenset(pieces.special.values())
        self._special = pieces.special
        self._prefix_space = prefix_space
        self._spellings = [b"" if i in self.special_ids else s for i, s in enumerate(spellings)]
        entries = tf.lookup.KeyValueTensorInitializer(
            tf.range(self.size, dtype=tf.int64), tf.constant(self._spellings)
        )
        self._spelling_table = tf.lookup.StaticHashTable(entries, "")
        # An export must track each of these.
        self.resources: list[Any] = [self._spelling_table]

    def id_of(self, token: str) -> int:
        """The id of a special token, such as "</s>" or "[CLS]"."""
        if token not in self._special:
            raise RbmError(f"the tokenizer has no special token {token}")
        return self._special[token]

    def encode(self, texts: tf.Tensor) -> tf.RaggedTensor:
        """Valid UTF-8 `texts` [batch] as int32 ids [batch, None], with no special ones added."""
        words = self._split(tf.ensure_shape(texts, [None]))
        ids = self._encode_words(words.values)
        splits = tf.gather(ids.row_splits, words.row_splits)
        return tf.RaggedTensor.from_row_splits(
            tf.cast(ids.values, tf.int32), splits, validate=False
        )

    def decode(self, ids: tf.RaggedTensor) -> tf.Tensor:
        """`ids` [batch, None] as valid UTF-8 [batch].

        Special ids and ids out of range give nothing, and broken bytes give U+FFFD.
        """
        spellings = self._spelling_table.lookup(tf.cast(ids.values, tf.int64))
        texts = tf.strings.reduce_join(ids.with_values(spellings), axis=1)
        texts = tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8", errors="replace")
        if self._prefix_space:
            texts = tf.strings.regex_replace(texts, "^ ", "", replace_global=False)
        return tf.ensure_shape(texts, [None])

    @functools.cached_property
    def characters(self) -> frozenset[str]:
        """The space, and those characters that decode to themselves and that the model knows."""
        held = sorted(set(b" ".join(self._spellings).decode(errors="ignore") + _TYPOGRAPHY))
        with tf.init_scope():
            back = self.decode(self.encode(tf.constant(held))).numpy()
        return frozenset(c for c, b in zip(held, back, strict=True) if c.encode() == b or c == " ")

    @abc.abstractmethod
    def _split(self, texts: tf.Tensor) -> tf.RaggedTensor:
        """`texts` [batch] as words [batch, None]: stretches that no piece reaches beyond."""

    @abc.abstractmethod
    def _encode_words(self, words: tf.Tensor) -> tf.RaggedTensor:
        """`words` [count] as ids [count, None]."""


def lower(texts: tf.Tensor) -> tf.Tensor:
    """Lower-cases one character at a time, as Transformers does: a final Σ is σ too."""
    return tf.strings.lower(tf.strings.regex_replace(texts, "Σ", "σ"), encoding="utf-8")
