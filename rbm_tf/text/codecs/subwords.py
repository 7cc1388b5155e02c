"""The codecs of pretrained networks, over their own tokenizers."""

import numpy as np
import tensorflow as tf

from rbm_tf.text.codecs import degrees
from rbm_tf.text.codecs.codec import EvaluatorCodec, GeneratorCodec
from rbm_tf.text.codecs.lifting import Lifter
from rbm_tf.text.restore import Draft
from rbm_tf.text.sequences import END, Sequences
from rbm_tf.text.subwords.tokenizer import SubwordTokenizer
from rbm_tf.text.tokenizer import Text, Tokens, single_spaced, to_tensor, tokenize

# The tokenizer's ids follow the four that every generator has.
_FIRST_PIECE = END + 1
# A word of this many pieces is too rare to have a synonym, as is a name of one fewer.
_PIECES_OF_A_RARE_WORD = 3


class SubwordCodec(GeneratorCodec):
    """Id 4 + k is the tokenizer's k. Its own special ids are never written."""

    def __init__(
        self,
        tokenizer: SubwordTokenizer,
        max_source_length: int,
        prefix: str = "",
        reads_degrees: bool = False,
    ):
        """A degree's tag and `prefix` are read before a source, and are no part of its length."""
        self.tokenizer, self.resources = tokenizer, tokenizer.resources
        self._lifter = Lifter(tokenizer.characters)
        self._prefix = "".join(f"{word} " for word in prefix.split())
        self.prefix_length = int(tf.size(tokenizer.encode(to_tensor([self._prefix.strip()]))))
        self._max_source_length = self.prefix_length + max_source_length
        self._tags = self._encode(to_tensor(degrees.TAGS)).to_tensor() if reads_degrees else None
        self.tag_length = 0 if self._tags is None else self._tags.shape[1]

    def own_id(self, base_id: int) -> int:
        return _FIRST_PIECE + base_id

    def base_ids(self, count: int, start: int) -> np.ndarray:
        """The base's id for each of ours, where it has `count` and opens a target with `start`."""
        pad, end = map(self.tokenizer.id_of, ("<pad>", "</s>"))
        return np.array([pad, self.tokenizer.unknown_id, start, end, *range(count)])

    def writable(self, count: int) -> np.ndarray:
        """For each of our ids, whether it may be written."""
        pieces = np.arange(count)
        is_text = (pieces < self.tokenizer.size) & ~np.isin(pieces, [*self.tokenizer.special_ids])
        return np.concatenate([np.arange(_FIRST_PIECE) == END, is_text])

    def encode_source(self, source: Tokens) -> Sequences:
        width = self.prefix_length + tf.shape(source.words)[1]
        return _padded(self._source_pieces(source), width, self._max_source_length)

    def tagged(self, source: Sequences, changes: tf.Tensor) -> Sequences:
        return source if self._tags is None else degrees.tagged(source, changes, self._tags)

    def truncates(self, text: Tokens) -> tf.Tensor:
        lengths = self._source_pieces(text).row_lengths()
        return text.truncated | (lengths > self._max_source_length)

    def encode_target(self, target: Tokens, source: Tokens, max_length: int) -> Sequences:
        pieces = self._encode(self._lifter.lift(target, source))
        ids, lengths = _padded(pieces, tf.shape(target.words)[1], max_length).with_end()
        return Sequences(ids[:, :max_length], tf.minimum(lengths, max_length))

    def decode(self, outputs: Sequences, source: Tokens, sentences: tf.Tensor) -> Draft:
        pieces = tf.RaggedTensor.from_tensor(outputs.ids - _FIRST_PIECE, outputs.lengths)
        texts = self._lifter.put_back(self.tokenizer.decode(pieces), source, sentences)
        written = tokenize(texts, tf.int32.max, min_width=tf.shape(outputs.ids)[1])
        return Draft(written.words, written.lengths, written.typed, written.spaced)

    def labels(self, ids: tf.Tensor, source: Tokens) -> tf.Tensor:
        return tf.where(ids == END, "</s>", tf.strings.strip(self._spelled(ids, times=1)))

    def unknown_words(self, source: Tokens) -> tf.Tensor:
        """Those that are lifted out, and rare ones, which a search would otherwise misspell."""
        counts = tf.minimum(*map(self._piece_counts, (source.words, source.typed)))
        is_name = tf.strings.regex_full_match(source.typed, r".*\p{Lu}.*")
        is_rare = counts + tf.cast(is_name, tf.int64) >= _PIECES_OF_A_RARE_WORD
        is_rare &= tf.strings.regex_full_match(source.typed, r"[\pL\pM]+")
        return is_rare | self._lifter.lifted(source)

    def opens_word(self, source: Sequences) -> tf.Tensor:
        # Twice, since a tokenizer may drop the space that opens a text.
        return tf.strings.regex_full_match(self._spelled(source.ids, times=2), r"(?s).* .*")

    def _piece_counts(self, words: tf.Tensor) -> tf.Tensor:
        """For each of `words` [batch, width], in mid-sentence: a piece may hold the space too."""
        texts = tf.strings.strip("a " + tf.concat([[""], tf.reshape(words, [-1])], axis=0))
        counts = self.tokenizer.encode(texts).row_lengths()
        return tf.reshape(counts[1:] - counts[0], tf.shape(words))

    def _source_pieces(self, source: Tokens) -> tf.RaggedTensor:
        return self._encode(tf.strings.strip(self._prefix + self._lifter.lift(source, source)))

    def _encode(self, texts: tf.Tensor) -> tf.RaggedTensor:
        """Only a target can still hold what the tokenizer lacks. That is left out."""
        ids = self.tokenizer.encode(texts)
        return _FIRST_PIECE + tf.ragged.boolean_mask(ids, ids != self.tokenizer.unknown_id)

    def _spelled(self, ids: tf.Tensor, times: int) -> tf.Tensor:
        """The text of each of `ids` [batch, width] alone, said that many times."""
        pieces = tf.tile(tf.reshape(ids - _FIRST_PIECE, [-1, 1]), [1, times])
        return tf.reshape(self.tokenizer.decode(tf.RaggedTensor.from_tensor(pieces)), tf.shape(ids))


class SubwordEvaluatorCodec(EvaluatorCodec):
    """The tokenizer's own ids."""

    max_length: int

    def __init__(self, tokenizer: SubwordTokenizer, max_length: int):
        self.tokenizer, self.resources, self.max_length = tokenizer, tokenizer.resources, max_length

    def encode(self, text: Text) -> Sequences:
        return _padded(self.tokenizer.encode(single_spaced(text.texts)), 1, self.max_length)

    def truncates(self, text: Tokens) -> tf.Tensor:
        return self.tokenizer.encode(single_spaced(text.texts)).row_lengths() > self.max_length


def _padded(ids: tf.RaggedTensor, least: tf.Tensor | int, most: int) -> Sequences:
    """Cut at `most`, and at least `least` wide, so that words at full width give ids that are."""
    lengths = tf.minimum(tf.cast(ids.row_lengths(), tf.int32), most)
    width = tf.minimum(tf.maximum(tf.reduce_max(lengths), least), most)
    padded = ids.to_tensor(shape=tf.stack([tf.size(lengths), width]))
    return Sequences(tf.ensure_shape(padded, [None, None]), lengths)
