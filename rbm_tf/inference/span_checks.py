"""The rules that come with `decode.protect`."""

import tensorflow as tf

from rbm_tf.inference.checks import Wording
from rbm_tf.inference.phrases import holds_spans
from rbm_tf.text import english
from rbm_tf.text.spans.protected import Protected

_PAIRED_MARK = r"""[()\[\]{}<>"“”«»*`|]"""
_WORD = r".*\pL.*"


def keeps_spans(output: Wording, source: Wording, protected: Protected) -> tf.Tensor:
    """[rows] whether each span is whole, and brackets and their like are in the source's order."""
    same = output.ids[:, :, None] == source.ids[:, None, :]
    # Markup would be written twice on a word that comes twice.
    is_single = (_times(same) == 1) & (
        _times(source.ids[:, :, None] == source.ids[:, None, :]) == 1
    )
    is_ordered = protected.ordered | source.where(_PAIRED_MARK)
    in_order = tf.reduce_any(same & is_ordered[:, None, :], axis=2) | output.where(_PAIRED_MARK)
    return (
        holds_spans(output.ids, source.ids, protected.spans)
        & tf.reduce_all(is_single | ~protected.carries, axis=1)
        & (_joined(output, in_order) == _joined(source, is_ordered))
    )


def articles_agree(output: Wording, source: Wording) -> tf.Tensor:
    """[rows] whether "a" and "an" fit the next word. The source has the last say."""
    words, next_words = output.words[:, :-1], output.words[:, 1:]
    follows = next_words[:, :, None] == source.words[:, None, 1:]
    had_a, had_an = (
        tf.reduce_any(follows & (source.words[:, None, :-1] == article), axis=2)
        for article in ("a", "an")
    )
    sounds_open = tf.strings.regex_full_match(next_words, english.TAKES_AN)
    sounds_open &= ~tf.strings.regex_full_match(next_words, english.TAKES_A_DESPITE_A_VOWEL)
    wants_an = tf.where(had_a | had_an, had_an, sounds_open)
    wants_a = tf.where(had_a | had_an, had_a, ~sounds_open)
    return ~tf.reduce_any(((words == "a") & ~wants_a) | ((words == "an") & ~wants_an), axis=1)


def has_words_to_change(source: Wording, covered: tf.Tensor) -> tf.Tensor:
    """[rows] whether a word outside the spans `covered` is more than a yes or a no."""
    thanks = tf.reduce_any(source.where("thanks?") & ~covered, axis=1)
    return thanks | _says_more_than_a_reply(source, covered)


def keeps_reply(output: Wording, source: Wording, covered: tf.Tensor) -> tf.Tensor:
    """[rows] whether a yes or a no, if the source is only that, changes only in how it thanks."""
    old, new = (
        tf.strings.regex_replace(_joined(text, text.where(_WORD)), "thank you ", "thanks ")
        for text in (source, output)
    )
    return _says_more_than_a_reply(source, covered) | (old == new)


def pads_a_name(output: Wording, source: Wording, has_capital: tf.Tensor) -> tf.Tensor:
    """[rows] whether the source is one word with a capital, and the output only adds to it."""
    is_common = source.where(english.pattern([*english.SENTENCE_OPENERS, *english.COURTESIES]))
    stays = tf.reduce_any(source.ids[:, :, None] == output.ids[:, None, :], axis=2)
    is_name = has_capital & source.where(_WORD) & ~is_common
    return (_times(source.where(r".*[\pL\pN].*")) == 1) & tf.reduce_any(is_name & stays, axis=1)


def is_foreign(source: Wording, covered: tf.Tensor) -> tf.Tensor:
    """[rows] whether the words outside the spans show another language, and none shows English."""

    def count(words: tuple[str, ...]) -> tf.Tensor:
        return _times(source.where(english.pattern(words)) & ~covered)

    is_word = source.where(_WORD) & ~covered
    is_latin = is_word & source.where(r".*\p{Latin}.*")
    places, words = tf.cumsum(tf.cast(is_word, tf.int32), axis=1), _times(is_word)
    # A name in Chinese is several words, so it may outnumber the English of a short query.
    at_an_end = tf.reduce_any(is_latin & ((places == 1) | (places == words[:, None])), axis=1)
    in_other_script = ~at_an_end & (4 * _times(is_latin) < words)
    return (in_other_script | (count(english.FOREIGN_WORDS) >= 2)) & (count(english.OWN_WORDS) == 0)


def _says_more_than_a_reply(source: Wording, covered: tf.Tensor) -> tf.Tensor:
    is_reply = source.where(english.pattern(english.REPLIES))
    is_courtesy = source.where(english.pattern(english.COURTESIES))
    is_reply |= is_courtesy & tf.reduce_any(is_reply, axis=1, keepdims=True)
    return tf.reduce_any(source.where(_WORD) & ~covered & ~is_reply, axis=1)


def _times(holds: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(tf.cast(holds, tf.int32), axis=1)


def _joined(sentences: Wording, chosen: tf.Tensor) -> tf.Tensor:
    return tf.strings.reduce_join(tf.where(chosen, sentences.words + " ", ""), axis=1)
