"""The generator's words, and the per-sentence ids that let it copy the words it lacks."""

import collections
import itertools
from collections.abc import Mapping, Sequence

import tensorflow as tf

from rbm_tf.config.settings import TokenUnit
from rbm_tf.text.codecs.codec import GeneratorCodec
from rbm_tf.text.english import FOREIGN_WORDS
from rbm_tf.text.restore import Draft
from rbm_tf.text.sequences import PAD, UNKNOWN, Sequences
from rbm_tf.text.tokenizer import SENTENCE_ENDS, Tokens, split_words

# The tokenizer splits at "<", so no user's word can collide with these.
UNKNOWN_WORD = "<unk>"
_SPECIAL_SPELLINGS = {"<pad>": "", UNKNOWN_WORD: "[UNK]", "<s>": "", "</s>": ""}
_COMMONEST_WORDS = 100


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


class Vocabulary(GeneratorCodec):
    """Maps tokens to extended ids and back.

    A source word outside the vocabulary has the id `len(vocabulary) + i`, where `i` is the
    position at which it first stands in its own sentence.
    """

    def __init__(
        self, spellings: Mapping[str, str], unit: TokenUnit = "words", extends: bool = True
    ):
        """`spellings` maps each ordinary word to the way it is written in mid-sentence.

        Unless it `extends`, every other word is UNKNOWN.
        """
        self.spellings, self.unit, self._extends = dict(spellings), unit, extends
        entries = {**_SPECIAL_SPELLINGS, **spellings}
        self.words = tf.constant(list(entries))
        self.written = tf.constant(list(entries.values()))
        self.table = index_table(list(entries), UNKNOWN)
        self.resources = [self.table]
        commonest = set(itertools.islice(spellings, _COMMONEST_WORDS))
        self.is_english = "the" in commonest and commonest.isdisjoint(FOREIGN_WORDS)

    @classmethod
    def from_sentences(
        cls, sentences: Sequence[str], size: int, unit: TokenUnit = "words"
    ) -> "Vocabulary":
        """The commonest words; `size` counts the four special ids."""
        return cls(count_words(sentences, size - len(_SPECIAL_SPELLINGS), unit), unit)

    def __len__(self) -> int:
        return len(_SPECIAL_SPELLINGS) + len(self.spellings)

    def encode_source(self, source: Tokens) -> Sequences:
        """An empty source reads as one unknown word, so that attention has a target."""
        read = Sequences(self._extended_ids(source.words, source), tf.maximum(source.lengths, 1))
        return read._replace(ids=tf.where(read.mask, read.ids, PAD))

    def encode_target(self, target: Tokens, source: Tokens, max_length: int) -> Sequences:
        ids, lengths = Sequences(
            self._extended_ids(target.words, source), target.lengths
        ).with_end()
        return Sequences(ids[:, :max_length], tf.minimum(lengths, max_length))

    def decode(self, outputs: Sequences, source: Tokens, sentences: tf.Tensor) -> Draft:
        words = self._words(outputs.ids, source.words, sentences)
        written = tf.gather(self.written, tf.where(outputs.ids < len(self), outputs.ids, PAD))
        return Draft(words, outputs.lengths, written, None).cut(outputs.word_counts)

    def labels(self, ids: tf.Tensor, source: Tokens) -> tf.Tensor:
        return self._words(ids, source.words, tf.range(tf.shape(ids)[0]))

    def unknown_words(self, source: Tokens) -> tf.Tensor:
        return (self.table.lookup(source.words) == UNKNOWN) & (source.words != "")

    def _words(self, ids: tf.Tensor, source_words: tf.Tensor, sentences: tf.Tensor) -> tf.Tensor:
        """[rows, width] for extended `ids` of that shape."""
        is_known, first = ids < len(self), sentences[:, None] * tf.shape(source_words)[1]
        copied = tf.gather(tf.reshape(source_words, [-1]), first + tf.maximum(ids - len(self), 0))
        return tf.where(is_known, tf.gather(self.words, tf.where(is_known, ids, PAD)), copied)

    def _extended_ids(self, words: tf.Tensor, source: Tokens) -> tf.Tensor:
        ids = self.table.lookup(words)
        if not self._extends:
            return ids
        matches = words[:, :, None] == source.words[:, None, :]
        beyond = tf.shape(source.words)[1]
        first = tf.reduce_min(tf.where(matches, tf.range(beyond), beyond), axis=2)
        return tf.where((ids == UNKNOWN) & (first < beyond), len(self) + first, ids)
