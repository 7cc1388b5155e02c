"""Splits lines into sentences. In doubt it does not: half a sentence would be garbled."""

from collections.abc import Sequence

import tensorflow as tf

from rbm_tf.text import english
from rbm_tf.text.spans.patterns import BLOCK_END, UNBROKEN
from rbm_tf.text.splitting import regex_split

# The tokenizer reads a control character as white space, so replacing the user's own is harmless.
_MARK = "\x01"
_ABBREVIATIONS = rf"\pL|{english.pattern(english.ABBREVIATIONS)}"
# RE2 cannot look around, so every likely end is marked and the exceptions are then unmarked.
_REWRITES = (
    (r"(\S[.?!])(\s)", rf"\1{_MARK}\2"),
    (r"""([.?!]["'”’)\]]+)(\s+\p{Lu})""", rf"\1{_MARK}\2"),
    (rf"([。？！])([^。？！」』）”{_MARK}])", rf"\1{_MARK}\2"),
    (rf"(?i)((?:^|[\s(.])(?:{_ABBREVIATIONS})\.|\.\.|(?m:^)\d+\.){_MARK}", r"\1"),
    (rf"\.{_MARK}([ \t]+\d)", r".\1"),
)
_MARKUP_REWRITES = (
    (r"([.?!](?:[*_~]+|</\w+>)+)(\s+\S)", rf"\1{_MARK}\2"),
    (rf"({BLOCK_END})(\s*[^\s{_MARK}])", rf"\1{_MARK}\2"),
    (rf"((?m:^)[ \t>#*]*\d+(?:\.\d+)*\.){_MARK}", r"\1"),
)
# A line that goes on in lower case was only wrapped.
_LINE_END = rf"([^\s{_MARK}])([ \t]*\r?\n[ \t]*(?:[\r\n]|[^\s\p{{Ll}}]))"


def split_sentences(
    texts: tf.Tensor, may_split: tf.Tensor, markup: bool = False
) -> tf.RaggedTensor:
    """[batch, sentences] from valid UTF-8 `texts` [batch], each with the white space before it.

    A text stays whole where `may_split` [batch] is false. With `markup`, none ends inside a tag,
    a link, a placeholder or code.
    """
    texts = tf.strings.strip(tf.strings.regex_replace(texts, _MARK, " "))
    marked = tf.strings.regex_replace(_mark_ends(texts), _LINE_END, rf"\1{_MARK}\2")
    if markup:
        marked = _mind_markup(marked)
    # Whoever uses capitals starts a sentence with one.
    by_capitals = tf.strings.regex_replace(marked, rf"{_MARK}([ \t]+\p{{Ll}})", r"\1")
    marked = tf.where(tf.strings.regex_full_match(texts, r"(?s).*\p{Lu}.*"), by_capitals, marked)
    return tf.strings.split(tf.where(may_split, marked, texts), _MARK)


def spans_sentences(phrases: tf.Tensor) -> tf.Tensor:
    """[batch] whether a sentence seems to end inside one of the lines of `phrases` [batch]."""
    return tf.strings.regex_full_match(_mark_ends(phrases), rf"(?s).*{_MARK}[ \t]*\S.*")


def _mind_markup(marked: tf.Tensor) -> tf.Tensor:
    pieces = regex_split(_mark_ends(marked, _MARKUP_REWRITES), UNBROKEN).pieces
    is_unbroken = tf.strings.regex_full_match(pieces.values, UNBROKEN)
    unmarked = tf.strings.regex_replace(pieces.values, _MARK, "")
    return tf.strings.reduce_join(
        pieces.with_values(tf.where(is_unbroken, unmarked, pieces.values)), axis=1
    )


def _mark_ends(texts: tf.Tensor, rewrites: Sequence[tuple[str, str]] = _REWRITES) -> tf.Tensor:
    for pattern, rewrite in rewrites:
        texts = tf.strings.regex_replace(texts, pattern, rewrite)
    return texts
