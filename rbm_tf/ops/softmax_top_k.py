"""The likeliest classes of a softmax, without writing out all of its probabilities."""

import tensorflow as tf

from rbm_tf.ops import backend, library


def softmax_top_k(logits: tf.Tensor, count: tf.Tensor | int) -> tuple[tf.Tensor, tf.Tensor]:
    """Log-probabilities and classes, each [rows, count], best first, from [rows, classes]."""
    if backend.is_native_on_a_cpu():
        log_probs, classes = library.load().rbm_softmax_top_k(logits, count)
    else:
        log_probs, classes = tf.math.top_k(tf.nn.log_softmax(logits), count)
    return log_probs, classes
