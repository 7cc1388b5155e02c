"""A sentence as the generator reads it, and the way back to how it was typed.

Markup rides on the token that it touches, and a hidden span on its stand-in, so that restoring a
token's spelling puts either back wherever the paraphrase has moved it.
"""

from typing import NamedTuple

import tensorflow as tf

from rbm_tf.text.spans import patterns
from rbm_tf.text.splitting import regex_split
from rbm_tf.text.tokenizer import Tokens, count_tokens, tokenize

_matches = tf.strings.regex_full_match


class Protected(NamedTuple):
    """The width is the most tokens that the model reads."""

    texts: tf.Tensor  # [batch] what the generator reads
    typed: tf.Tensor  # [batch, width] what each of its tokens stands for, padded with ""
    spans: tf.Tensor  # [batch, width] the length of the span that starts at each token, or 0
    carries: tf.Tensor  # [batch, width] whether the token is a stand-in, or has markup on it
    ordered: tf.Tensor  # [batch, width] whether it must stay in order with others that must
    shouts: tf.Tensor  # [batch] whether the sentence is in capitals, and so is read in lower case

    def cut(self, width: tf.Tensor) -> "Protected":
        return Protected(*(x[:, :width] if x.shape.rank == 2 else x for x in self))


def protect(texts: tf.Tensor, width: int) -> Protected:
    """Finds the spans of `texts` [batch], which are valid UTF-8."""
    delimiters = "|".join([patterns.FIRST_WORD, patterns.HIDDEN, patterns.SHOWN])
    split = regex_split(texts, delimiters).pieces
    pieces, rows = split.values, tf.cast(split.value_rowids(), tf.int32)

    def joined(values: tf.Tensor) -> tf.Tensor:
        return tf.strings.unsorted_segment_join(values, rows, tf.size(texts))

    def running_count(counts: tf.Tensor) -> tf.Tensor:
        """For each piece, the sum over the earlier pieces of its text."""
        sums = tf.cumsum(counts, exclusive=True)
        return sums - tf.gather(sums, tf.gather(split.row_starts(), rows))

    is_shown = _matches(pieces, patterns.SHOWN)
    is_markup = _matches(pieces, patterns.HIDDEN) & ~_matches(pieces, r"\pL+(?:-\pL+)+")
    is_shown &= ~is_markup
    is_wrapped = is_markup & _matches(pieces, patterns.WRAPPED)
    is_wrapped &= ~_matches(pieces, rf"(?s){patterns.SLOT}|.*{patterns.TIME}.*")
    is_hidden = is_markup & ~is_wrapped
    before, words, after = (
        tf.strings.regex_replace(tf.where(is_wrapped, pieces, ""), patterns.WRAPPED, rf"\{group}")
        for group in (1, 2, 3)
    )
    words = tf.where(is_markup, words, pieces)
    prose = joined(words)
    # Where every word has a capital, as in a title, capitals do not mark a name.
    is_title = _matches(prose, r"\s*(?:[^\s\p{Ll}]\S*\s+){4,}[^\s\p{Ll}]\S*\s*")
    shouts = _matches(prose, r"\P{Ll}*\p{Lu}{2}\P{Ll}*")
    is_shown &= ~(tf.gather(is_title | shouts, rows) & _matches(pieces, patterns.NAME))
    numbers = 1 + running_count(tf.cast(is_hidden, tf.int32))
    read = tf.where(is_hidden, _stand_ins(numbers, tf.gather(prose, rows)), words)

    counts = count_tokens(read)
    first = running_count(counts)

    def at(places: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
        """[batch, width] with each piece's value at its place, where only one token gets any."""
        is_read = (places >= 0) & (places < width)
        return _gathered(values, tf.where(is_read, width * rows + places, -1), texts, width)

    plain = joined(read)
    hidden = at(first, tf.where(is_hidden, pieces, ""))
    opening, closing = at(first, before), at(first + counts - 1, after)
    typed = tf.where(hidden != "", hidden, tokenize(plain, width, min_width=width).typed)
    spans = at(first, tf.where(is_shown | is_markup, counts, 0))
    # Where a stand-in ran together with a word, no token's place is sure, and all must stay.
    total = count_tokens(plain)
    is_sure = total == tf.math.unsorted_segment_sum(counts, rows, tf.size(texts))
    return Protected(
        texts=tf.where(shouts, tf.strings.lower(plain, encoding="utf-8"), plain),
        typed=opening + typed + closing,
        spans=tf.where(is_sure[:, None], spans, tf.pad(total[:, None], [[0, 0], [0, width - 1]])),
        carries=hidden + opening + closing != "",
        ordered=_matches(hidden, patterns.ORDERED),
        shouts=shouts,
    )


def hide(protected: Protected, read: Tokens, covered: tf.Tensor) -> Protected:
    """The same with a stand-in for each run of `covered` [batch, width] tokens of `read`."""
    batch, width = tf.unstack(tf.shape(covered), 2)
    goes_on = covered & tf.pad(covered, [[0, 0], [1, 0]])[:, :-1]
    numbers = tf.cumsum(tf.cast(~goes_on, tf.int32), axis=1)
    places = numbers - 1 + width * tf.range(batch)[:, None]
    spaces = tf.where(read.spaced, " ", "")
    prose = tf.strings.reduce_join(tf.where(covered, "", read.typed), axis=1, keepdims=True)
    words = tf.where(covered, _stand_ins(numbers, prose), read.typed)
    is_hidden, ordered = (
        _gathered(tf.cast(marks, tf.int32), places, read.texts, width) > 0
        for marks in (covered, protected.ordered)
    )
    return Protected(
        texts=tf.strings.reduce_join(tf.where(goes_on, "", spaces + words), axis=1),
        typed=_gathered(tf.where(goes_on, spaces, "") + protected.typed, places, read.texts, width),
        spans=tf.cast(is_hidden, tf.int32),
        carries=is_hidden,
        ordered=ordered,
        shouts=protected.shouts,
    )


def _stand_ins(numbers: tf.Tensor, prose: tf.Tensor) -> tf.Tensor:
    """Words that any generator copies, as it would a name. They bring no capital to `prose`."""
    has_capital = _matches(prose, r"(?s).*\p{Lu}.*")
    return tf.where(has_capital, "ZX", "zx") + tf.strings.as_string(numbers)


def _gathered(
    values: tf.Tensor, places: tf.Tensor, texts: tf.Tensor, width: tf.Tensor | int
) -> tf.Tensor:
    """[batch, width]: `values` joined or summed at their flat `places`, and dropped at -1."""
    size = tf.size(texts) * width
    add = (
        tf.strings.unsorted_segment_join
        if values.dtype == tf.string
        else tf.math.unsorted_segment_sum
    )
    return tf.reshape(add(values, tf.where(places < 0, size, places), size + 1)[:size], [-1, width])
