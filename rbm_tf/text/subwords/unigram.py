"""SentencePiece's unigram model, as in T5 and DeBERTa-v3."""

from collections.abc import Sequence
from typing import NamedTuple

import tensorflow as tf
import tensorflow_text as tf_text

from rbm_tf.text.splitting import regex_split
from rbm_tf.text.subwords.model_proto import Algorithm, build_model
from rbm_tf.text.subwords.tokenizer import Pieces, SubwordTokenizer, lower

# Cuts such as "0 00" and "00 0" tie. Transformers adds scores exactly and keeps the first, while
# SentencePiece adds in float32 and would let rounding choose. On this grid float32 is exact too,
# down to a total of -256, which is some twenty pieces in one word.
_SCORE_GRID = 2**16


class Normalization(NamedTuple):
    """What is done to a text before it is cut, in this order."""

    lower_case: bool = False
    form: str | None = None  # a Unicode normal form, such as "NFC"
    character_map: bytes = b""  # SentencePiece's compiled rules


class UnigramTokenizer(SubwordTokenizer):
    """Cuts each word into the pieces whose `scores` (log-probabilities, by id) add up highest."""

    def __init__(self, pieces: Pieces, scores: Sequence[float], rules: Normalization) -> None:
        spellings = [token.replace("▁", " ").encode() for token in pieces.tokens]
        super().__init__(pieces, spellings, prefix_space=True)
        self._rules = rules
        scored = {
            i: (pieces.tokens[i], round(score * _SCORE_GRID) / _SCORE_GRID)
            for i, score in enumerate(scores)
        }
        self._cutter = build_model(Algorithm.UNIGRAM, pieces, scored, rules.character_map)
        self.resources.append(self._cutter)

    def _split(self, texts: tf.Tensor) -> tf.RaggedTensor:
        if self._rules.lower_case:
            texts = lower(texts)
        if self._rules.form:
            texts = tf_text.normalize_utf8(texts, self._rules.form)
        # SentencePiece puts a space before each word again.
        return regex_split(texts, " ", keep="").pieces

    def _encode_words(self, words: tf.Tensor) -> tf.RaggedTensor:
        return self._cutter.tokenize(words)
