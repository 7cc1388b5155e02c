"""Words to avoid, and a length to aim for: as bans for a search, and as tests of any text."""

from typing import NamedTuple

import tensorflow as tf

from rbm_tf.config.settings import TokenUnit
from rbm_tf.inference import phrases
from rbm_tf.inference.options import Options
from rbm_tf.ops.loops import gather_rows
from rbm_tf.search.bans import ANY, Bans
from rbm_tf.text.codecs.codec import GeneratorCodec
from rbm_tf.text.tokenizer import Tokens, to_tensor, tokenize

_SIGNS = {None: 0, "shorter": -1, "longer": 1}
# Before a phrase, so that a subword tokenizer spells it as in mid-sentence.
_LEAD = "a "
_LONGEST_PHRASE = 64
# Neither punctuation, nor the end of a contraction.
_WORD = r"\PP.*|[^'].*\PP.*"


class Steering(NamedTuple):
    """The same for every row."""

    avoid: tf.Tensor  # [phrases]
    sign: tf.Tensor  # [] of the change in length that is wanted, or 0 for any

    @classmethod
    def of(cls, options: Options) -> "Steering":
        return cls(to_tensor(options.avoid), tf.constant(_SIGNS[options.length]))

    def bans(self, codec: GeneratorCodec, source: Tokens) -> Bans:
        """A phrase of several ids loses its last, after the one before."""
        texts = _LEAD + tf.concat([[""], self.avoid], axis=0)
        batch, count = tf.size(source.texts), tf.size(texts)
        ids, lengths = codec.encode_target(
            tokenize(tf.tile(texts, [batch]), _LONGEST_PHRASE, unit=codec.unit),
            gather_rows(source, tf.repeat(tf.range(batch), count)),
            tf.int32.max,
        )
        last, before = (
            tf.reshape(tf.gather(ids, tf.maximum(lengths - back, 0), batch_dims=1), [batch, count])
            for back in (2, 3)
        )
        lengths = tf.reshape(lengths, [batch, count])
        own = lengths[:, 1:] - lengths[:, :1]
        source_length = codec.encode_target(source, source, tf.int32.max).lengths
        return Bans(
            words=tf.where(own > 0, last[:, 1:], ANY),
            after=tf.where(own > 1, before[:, 1:], ANY),
            fewest=tf.where(self.sign > 0, source_length + 1, 0),
            most=tf.where(self.sign < 0, source_length - 1, tf.int32.max),
        )

    def avoided_in(self, texts: tf.Tensor, unit: TokenUnit) -> tf.Tensor:
        """Whether each of `texts` has none of the phrases, in any case."""
        rows = tf.zeros(tf.shape(self.avoid), tf.int32)
        times = phrases.times_in(self.avoid, rows, tf.reshape(texts, [1, -1]), unit)
        return tf.reshape(tf.reduce_all(times == 0, axis=0), tf.shape(texts))

    def fits(self, words: tf.Tensor, source_words: tf.Tensor) -> tf.Tensor:
        """[rows] whether the number of words, punctuation aside, changed the right way."""
        count, source_count = (
            tf.reduce_sum(tf.cast(tf.strings.regex_full_match(side, _WORD), tf.int32), axis=1)
            for side in (words, source_words)
        )
        return (self.sign == 0) | (self.sign * (count - source_count) > 0)


STEERING_SPEC = Steering(tf.TensorSpec([None], tf.string), tf.TensorSpec([], tf.int32))
