"""WordPiece, as in BERT."""

import tensorflow as tf
import tensorflow_text as tf_text

from rbm_tf.text.splitting import regex_split
from rbm_tf.text.subwords.tokenizer import Pieces, SubwordTokenizer, lower

CONTINUATION = "##"
LONGEST_WORD = 100  # in characters; a longer one is unknown

# RE2 syntax. BERT counts every ASCII symbol as punctuation.
_DROPPED = r"[\pC\x{FFFD}]"
_PUNCTUATION = r"\pP[:punct:]"
_IDEOGRAPHS = (
    r"\x{3400}-\x{4DBF}\x{4E00}-\x{9FFF}\x{F900}-\x{FAFF}\x{20000}-\x{2A6DF}"
    r"\x{2A700}-\x{2B81F}\x{2B920}-\x{2CEAF}\x{2F800}-\x{2FA1F}"
)


class WordPieceTokenizer(SubwordTokenizer):
    """Cuts the longest known piece from the front of a word, until nothing is left.

    Decoding puts a space before every word and punctuation mark: the ids do not say where one was.
    """

    def __init__(
        self, pieces: Pieces, lower_case: bool, strip_accents: bool, split_ideographs: bool
    ) -> None:
        spellings = [f" {token}".removeprefix(f" {CONTINUATION}") for token in pieces.tokens]
        super().__init__(pieces, [text.encode() for text in spellings], prefix_space=True)
        self._lower_case, self._strip_accents = lower_case, strip_accents
        self._alone = f"[{_PUNCTUATION}{_IDEOGRAPHS if split_ideographs else ''}]"
        self._unknown = pieces.tokens[pieces.unknown_id]
        ids = {token: i for i, token in enumerate(pieces.tokens) if token not in pieces.special}
        ids[self._unknown] = pieces.unknown_id
        entries = tf.lookup.KeyValueTensorInitializer(
            list(ids), list(ids.values()), tf.string, tf.int64
        )
        table = tf.lookup.StaticHashTable(entries, -1)
        self._cutter = tf_text.WordpieceTokenizer(
            table, CONTINUATION, max_bytes_per_word=4 * LONGEST_WORD, unknown_token=self._unknown
        )
        self.resources.append(table)

    def _split(self, texts: tf.Tensor) -> tf.RaggedTensor:
        texts = tf.strings.regex_replace(texts, _DROPPED, "")
        if self._strip_accents:
            texts = tf.strings.regex_replace(tf_text.normalize_utf8(texts, "NFD"), r"\p{Mn}", "")
        if self._lower_case:
            texts = lower(texts)
        return regex_split(texts, rf"\pZ+|{self._alone}", self._alone).pieces

    def _encode_words(self, words: tf.Tensor) -> tf.RaggedTensor:
        too_long = tf.strings.length(words, unit="UTF8_CHAR") > LONGEST_WORD
        return self._cutter.tokenize(tf.where(too_long, self._unknown, words))
