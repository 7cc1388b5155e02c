"""Spells out English contractions, which change no wording."""

import tensorflow as tf

# In the order in which to replace them.
_IN_FULL = {
    "can(?:'t|not)": "can not",
    "won't": "will not",
    "n't": "not",
    "'s": "is",
    "'re": "are",
    "'m": "am",
    "'ve": "have",
    "'ll": "will",
    "'d": "would",
}


def spelled_out(texts: tf.Tensor) -> tf.Tensor:
    """`texts` are lower-case words with spaces between."""
    for contraction, in_full in _IN_FULL.items():
        texts = tf.strings.regex_replace(texts, rf"{contraction}\b", f" {in_full}")
    return texts
