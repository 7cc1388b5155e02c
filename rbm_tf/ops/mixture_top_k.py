"""The likeliest words of the pointer-generator's output distribution, for beam search."""

import tensorflow as tf

from rbm_tf.ops import backend, library
from rbm_tf.ops.copy_scatter import copy_scatter
from rbm_tf.ops.log_space import LOG_ZERO


def mixture_top_k(
    logits: tf.Tensor,
    switch: tf.Tensor,
    log_attention: tf.Tensor,
    source_ids: tf.Tensor,
    count: tf.Tensor | int,
    banned: int | None = None,
) -> tuple[tf.Tensor, tf.Tensor]:
    """`tf.math.top_k` of `copy_scatter`, whose arguments the first four are. It has no gradient.

    Args:
        count: How many words to keep, at most vocabulary + width.
        banned: An id to make impossible, without renormalising the rest.

    Returns:
        The log-probabilities and the extended ids, each [rows, count]: best first, and the lower
        id first in a tie.
    """
    if backend.current() == "native":
        log_probs, ids = library.load().rbm_mixture_top_k(
            logits, switch, log_attention, source_ids, count, -1 if banned is None else banned
        )
    else:
        mixture = copy_scatter(logits, switch, log_attention, source_ids)
        if banned is not None:
            mixture += tf.one_hot(banned, tf.shape(mixture)[1], LOG_ZERO, 0.0)
        log_probs, ids = tf.math.top_k(mixture, count)
    return tf.stop_gradient(log_probs), ids
