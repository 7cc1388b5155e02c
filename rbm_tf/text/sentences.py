"""Splits lines into sentences."""

import tensorflow as tf

# The tokenizer reads a control character as white space, so replacing the user's own is harmless.
_MARK = "\x01"
_ABBREVIATIONS = r"mrs?|ms|dr|prof|st|jr|sr|vs|etc|inc|ltd|approx|\pL"
# RE2 cannot look around, so every likely end is marked and the exceptions are then unmarked.
_REWRITES = (
    (r"([.?!])(\s)", rf"\1{_MARK}\2"),
    (r"""([.?!]["'”’)\]]+)(\s+\p{Lu})""", rf"\1{_MARK}\2"),
    (rf"([。？！])([^。？！」』）”{_MARK}])", rf"\1{_MARK}\2"),
    (rf"(?i)((?:^|[\s(.])(?:{_ABBREVIATIONS})\.|\.\.|(?m:^)\d+\.){_MARK}", r"\1"),
    (rf"(?i)(\bno\.){_MARK}(\s\d)", r"\1\2"),
)


def split_sentences(texts: tf.Tensor, may_split: tf.Tensor) -> tf.RaggedTensor:
    """[batch, sentences] from valid UTF-8 `texts` [batch], each with the white space before it.

    A line break ends a sentence too. A text stays whole where `may_split` [batch] is false.
    """
    texts = tf.strings.strip(tf.strings.regex_replace(texts, _MARK, " "))
    line_end = rf"([^\s{_MARK}])([ \t]*[\r\n])"
    marked = tf.strings.regex_replace(_mark_ends(texts), line_end, rf"\1{_MARK}\2")
    return tf.strings.split(tf.where(may_split, marked, texts), _MARK)


def spans_sentences(phrases: tf.Tensor) -> tf.Tensor:
    """[batch] whether a sentence seems to end inside one of the lines of `phrases` [batch]."""
    return tf.strings.regex_full_match(_mark_ends(phrases), rf"(?s).*{_MARK}[ \t]*\S.*")


def _mark_ends(texts: tf.Tensor) -> tf.Tensor:
    for pattern, rewrite in _REWRITES:
        texts = tf.strings.regex_replace(texts, pattern, rewrite)
    return texts
