"""The evaluator's words. It has no UNK, so that two rare words can still differ or match."""

from collections.abc import Sequence

import tensorflow as tf

from rbm_tf.text.tokenizer import Tokens
from rbm_tf.text.vocabulary import Sequences, index_table


class HashedVocabulary:
    """Known words have the first ids; any other is hashed to one of `buckets` ids after them."""

    def __init__(self, words: Sequence[str], buckets: int):
        self.words = list(words)
        self.buckets = buckets
        self.table = index_table(self.words, -1)

    def __len__(self) -> int:
        return len(self.words) + self.buckets

    def encode_sentences(self, tokens: Tokens) -> Sequences:
        return Sequences(self.encode(tokens.words), tokens.lengths)

    def encode(self, words: tf.Tensor) -> tf.Tensor:
        """Ids for a tensor of lower-case words, of any shape."""
        known = self.table.lookup(words)
        # A fingerprint: TensorFlow promises that it never changes.
        bucket = tf.cast(tf.strings.to_hash_bucket_fast(words, self.buckets), tf.int32)
        return tf.where(known >= 0, known, len(self.words) + bucket)
