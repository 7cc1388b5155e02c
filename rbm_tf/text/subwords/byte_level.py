"""Byte-level byte-pair encoding, as in BART and RoBERTa."""

from collections.abc import Sequence

import tensorflow as tf

from rbm_tf.text.splitting import regex_split
from rbm_tf.text.subwords.model_proto import Algorithm, build_model
from rbm_tf.text.subwords.tokenizer import Pieces, SubwordTokenizer

# GPT-2's rule. White space that it leaves between two matches is a word of its own.
_WORD = r"'(?:s|t|re|ve|m|ll|d)| ?\pL+| ?\pN+| ?[^\s\pZ\pL\pN]+"
# The files spell a byte that has no glyph in Latin-1 with a stand-in, counted from U+0100.
_UNPRINTABLE = (*range(0x21), *range(0x7F, 0xA1), 0xAD)
_TO_LATIN_1 = {0x100 + i: byte for i, byte in enumerate(_UNPRINTABLE)}


class ByteLevelTokenizer(SubwordTokenizer):
    """Joins a word's bytes pair by pair, in the order of `merges` (each the token that it makes).

    SentencePiece's BPE does just that, given a character for each byte and minus the rank of each
    merge as its score.
    """

    def __init__(self, pieces: Pieces, merges: Sequence[str], prefix_space: bool) -> None:
        latin = [token.translate(_TO_LATIN_1) for token in pieces.tokens]
        super().__init__(pieces, [text.encode("latin-1", "ignore") for text in latin], prefix_space)
        ranks = {token: rank for rank, token in reversed(list(enumerate(merges)))}
        scored = {
            i: (text, -ranks.get(token, 0))
            for i, (token, text) in enumerate(zip(pieces.tokens, latin, strict=True))
            # SentencePiece refuses a piece with a NUL.
            if (token in ranks or len(token) == 1) and "\0" not in text
        }
        self._merger = build_model(
            Algorithm.BPE,
            pieces,
            scored,
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            escape_whitespaces=False,
        )
        self.resources.append(self._merger)

    def _split(self, texts: tf.Tensor) -> tf.RaggedTensor:
        if self._prefix_space:
            texts = tf.strings.regex_replace(texts, "^[^ ]", r" \0", replace_global=False)
        return regex_split(texts, _WORD, ".+").pieces

    def _encode_words(self, words: tf.Tensor) -> tf.RaggedTensor:
        # Read as Latin-1, each byte is one character.
        return self._merger.tokenize(tf.strings.unicode_transcode(words, "ISO-8859-1", "UTF-8"))
