"""Tells a copy in disguise from a paraphrase."""

import tensorflow as tf

from rbm_tf.ops.loops import gather_rows
from rbm_tf.rl.rouge import rouge_2
from rbm_tf.text.codecs.codec import Candidates
from rbm_tf.text.contractions import spelled_out
from rbm_tf.text.sequences import Sequences
from rbm_tf.text.tokenizer import Text, word_hashes


def is_near_copy(found: Candidates, threshold: float) -> tf.Tensor:
    """[rows] whether 1 − ROUGE-2 against the source is at most `threshold`, or only spaces differ.

    Case, punctuation and contractions count for nothing.
    """
    letters, words = _bare(found)
    source_letters, source_words = gather_rows(_bare(found.source), found.sentences)
    return (letters == source_letters) | (1 - rouge_2(words, source_words) <= threshold)


def _bare(text: Text) -> tuple[tf.Tensor, Sequences]:
    """Each row [rows] without spaces, and its words."""
    joined = spelled_out(tf.strings.reduce_join(text.words, axis=1, separator=" "))
    words = tf.strings.split(tf.strings.regex_replace(joined, r"\pP", " "))
    hashes = word_hashes(words.to_tensor())
    return tf.strings.reduce_join(words, axis=1), Sequences.of_padded(hashes)
