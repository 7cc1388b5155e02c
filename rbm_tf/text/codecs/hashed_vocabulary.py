"""The evaluator's words. It has no UNK, so that two rare words can still differ or match."""

from collections.abc import Sequence

import tensorflow as tf

from rbm_tf.text.codecs.codec import EvaluatorCodec
from rbm_tf.text.codecs.vocabulary import index_table
from rbm_tf.text.sequences import Sequences
from rbm_tf.text.tokenizer import Text


class HashedVocabulary(EvaluatorCodec):
    """Known words have the first ids; any other is hashed to one of `buckets` ids after them."""

    def __init__(self, words: Sequence[str], buckets: int):
        self.words = list(words)
        self.buckets = buckets
        self.table = index_table(self.words, -1)
        self.resources = [self.table]

    def __len__(self) -> int:
        return len(self.words) + self.buckets

    def encode(self, text: Text) -> Sequences:
        known = self.table.lookup(text.words)
        # A fingerprint: TensorFlow promises that it never changes.
        bucket = tf.cast(tf.strings.to_hash_bucket_fast(text.words, self.buckets), tf.int32)
        return Sequences(tf.where(known >= 0, known, len(self.words) + bucket), text.lengths)
