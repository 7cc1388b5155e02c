"""What a generator or an evaluator of your own is written against. docs/plugins.md shows how."""

import tensorflow as tf

from rbm_tf.models.evaluators.evaluator import Evaluator
from rbm_tf.models.generators import distributions
from rbm_tf.models.generators.generator import Encoded, Forced, Generator
from rbm_tf.ops.log_space import LOG_ZERO
from rbm_tf.text.sequences import END, PAD, START, UNKNOWN, Sequences

__all__ = [
    "END",
    "PAD",
    "START",
    "UNKNOWN",
    "Encoded",
    "Evaluator",
    "Forced",
    "Generator",
    "Sequences",
    "Softmax",
]


class Softmax(distributions.Softmax):
    """The next word's distribution, from `logits` [rows, vocabulary]. Never PAD or START."""

    def __init__(self, logits: tf.Tensor):
        ids = tf.range(tf.shape(logits)[1])
        super().__init__(tf.where((ids == PAD) | (ids == START), LOG_ZERO, logits))
