"""The rules that come with `decode.protect`."""

import tensorflow as tf

from rbm_tf.inference.checks import Wording
from rbm_tf.inference.phrases import holds_spans
from rbm_tf.text import english
from rbm_tf.text.spans.protected import Protected

_PAIRED_MARK = r"""[()\[\]{}<>"“”«»*`|]"""
_WORD = r".*\pL.*"
_OTHER_SCRIPT = r"[^\p{Latin}]*[^\PL\p{Latin}][^\p{Latin}]*"
_REPLY, _COURTESY = english.pattern(english.REPLIES), english.pattern(english.COURTESIES)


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
    return tf.reduce_any(source.where(_WORD) & ~covered & ~source.where(_REPLY), axis=1)


def keeps_reply(output: Wording, source: Wording) -> tf.Tensor:
    """[rows] whether a polite yes or no, if the source is one, changes only in its courtesy."""

    def is_polite_reply(text: Wording) -> tf.Tensor:
        is_reply, is_courtesy = text.where(_REPLY), text.where(_COURTESY)
        is_other = text.where(_WORD) & ~is_reply & ~is_courtesy
        return (_times(is_reply) > 0) & (_times(is_courtesy) > 0) & (_times(is_other) == 0)

    old, new = (_joined(text, text.where(_REPLY)) for text in (source, output))
    return ~is_polite_reply(source) | (is_polite_reply(output) & (old == new))


def is_foreign(source: Wording, covered: tf.Tensor) -> tf.Tensor:
    """[rows] whether the words outside the spans show another language, and none shows English."""

    def count(pattern: str) -> tf.Tensor:
        return _times(source.where(pattern) & ~covered)

    # A name in Chinese is several words, so it may outnumber the English of a short command.
    opens_in_latin = tf.reduce_any(source.where(r".*\p{Latin}.*")[:, :1], axis=1)
    shows_another = ~opens_in_latin & (4 * count(_OTHER_SCRIPT) > 3 * count(_WORD))
    shows_another |= count(english.pattern(english.FOREIGN_WORDS)) >= 2
    return shows_another & (count(english.pattern(english.OWN_WORDS)) == 0)


def _times(holds: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(tf.cast(holds, tf.int32), axis=1)


def _joined(sentences: Wording, chosen: tf.Tensor) -> tf.Tensor:
    return tf.strings.reduce_join(tf.where(chosen, sentences.words + " ", ""), axis=1)
