"""The generator's words, and the per-sentence ids that let it copy the words it lacks."""

import collections
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import tensorflow as tf

from rbm_tf.config import TokenUnit
from rbm_tf.text.tokenizer import Tokens, split_words

PAD, UNKNOWN, START, END = range(4)
# The tokenizer splits at "<", so no user's word can collide with these.
_SPECIAL_SPELLINGS = {"<pad>": "", "<unk>": "[UNK]", "<s>": "", "</s>": ""}
SENTENCE_ENDS = (".", "?", "!")


class Sequences(NamedTuple):
    """Rows of ids. The generator's are extended ids, padded with PAD."""

    ids: tf.Tensor  # [rows, width]
    lengths: tf.Tensor  # [rows] counting END where a row has one

    @property
    def mask(self) -> tf.Tensor:
        """[rows, width] true within each row's length."""
        return tf.sequence_mask(self.lengths, tf.shape(self.ids)[1])

    @property
    def word_counts(self) -> tf.Tensor:
        """[rows] the lengths without END."""
        return self.lengths - tf.reduce_sum(tf.cast(self.ids == END, tf.int32), axis=1)

    @property
    def without_end(self) -> "Sequences":
        return Sequences(self.ids, self.word_counts)


def count_words(
    sentences: Sequence[str], limit: int, unit: TokenUnit = "words", fewest_uses: int = 1
) -> dict[str, str]:
    """The `limit` commonest words, each with its commonest spelling in mid-sentence."""
    counts: collections.Counter[str] = collections.Counter()
    spelled: collections.Counter[tuple[str, str]] = collections.Counter()
    for words, typed in split_words(sentences, unit):
        counts.update(words)
        spelled.update(
            (word, spelling)
            for previous, word, spelling in zip(words, words[1:], typed[1:], strict=False)
            if previous not in SENTENCE_ENDS
        )
    spellings = {word: spelling for (word, spelling), _ in reversed(spelled.most_common())}
    commonest = sorted(counts, key=lambda word: (-counts[word], word))[:limit]
    return {word: spellings.get(word, word) for word in commonest if counts[word] >= fewest_uses}


def index_table(words: Sequence[str], default: int) -> tf.lookup.StaticHashTable:
    """An in-graph map from each word to its position in `words`."""
    entries = tf.lookup.KeyValueTensorInitializer(list(words), tf.range(len(words)), tf.string)
    return tf.lookup.StaticHashTable(entries, default)


class Vocabulary:
    """Maps tokens to extended ids and back.

    A source word outside the vocabulary has the id `len(vocabulary) + i`, where `i` is the
    position at which it first stands in its own sentence.
    """

    def __init__(self, spellings: Mapping[str, str], unit: TokenUnit = "words"):
        """`spellings` maps each ordinary word to the way it is written in mid-sentence."""
        self.spellings, self.unit = dict(spellings), unit
        entries = {**_SPECIAL_SPELLINGS, **spellings}
        self.words = tf.constant(list(entries))
        self.written = tf.constant(list(entries.values()))
        self.table = index_table(list(entries), UNKNOWN)

    @classmethod
    def from_sentences(
        cls, sentences: Sequence[str], size: int, unit: TokenUnit = "words"
    ) -> "Vocabulary":
        """The commonest words; `size` counts the four special ids."""
        return cls(count_words(sentences, size - len(_SPECIAL_SPELLINGS), unit), unit)

    def __len__(self) -> int:
        return len(_SPECIAL_SPELLINGS) + len(self.spellings)

    def encode_source(self, source: Tokens) -> Sequences:
        """The source's ids. An empty one reads as one unknown word, so attention has a target."""
        return _padded(self._extended_ids(source.words, source), tf.maximum(source.lengths, 1))

    def encode_target(self, target: Tokens, source: Tokens, max_length: int) -> Sequences:
        """The target's ids then END, cut to `max_length`, as a search would write them."""
        ids = tf.pad(self._extended_ids(target.words, source), [[0, 0], [0, 1]])
        is_end = tf.range(tf.shape(ids)[1]) == target.lengths[:, None]
        ids = tf.where(is_end, END, ids)[:, :max_length]
        return _padded(ids, tf.minimum(target.lengths + 1, max_length))

    def encode_for_matching(self, target: Tokens, source: Tokens) -> Sequences:
        """The target's ids without END. A word that cannot be written is -1, so UNK misses it."""
        ids = self._extended_ids(target.words, source)
        return Sequences(tf.where(ids == UNKNOWN, -1, ids), target.lengths)

    def decode(self, ids: tf.Tensor, source_words: tf.Tensor) -> tf.Tensor:
        """The lower-case words of `ids` [rows, width], given each row's source words."""
        return gather_extended(self.words, source_words, ids)

    def _extended_ids(self, words: tf.Tensor, source: Tokens) -> tf.Tensor:
        ids = self.table.lookup(words)
        matches = words[:, :, None] == source.words[:, None, :]
        beyond = tf.shape(source.words)[1]
        first = tf.reduce_min(tf.where(matches, tf.range(beyond), beyond), axis=2)
        return tf.where((ids == UNKNOWN) & (first < beyond), len(self) + first, ids)


def gather_extended(by_word: tf.Tensor, by_position: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
    """Looks up extended `ids` [rows, width] in `by_word` [vocabulary], or past its end in
    `by_position` [rows, source width]."""
    size = tf.size(by_word)
    copied = tf.gather(by_position, tf.maximum(ids - size, 0), batch_dims=1)
    return tf.where(ids < size, tf.gather(by_word, tf.minimum(ids, size - 1)), copied)


def _padded(ids: tf.Tensor, lengths: tf.Tensor) -> Sequences:
    return Sequences(tf.where(Sequences(ids, lengths).mask, ids, PAD), lengths)
