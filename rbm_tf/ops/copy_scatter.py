"""The pointer-generator's output distribution (section 2.2)."""

import tensorflow as tf

from rbm_tf.ops import backend, library
from rbm_tf.ops.log_space import LOG_ZERO, masked_logsumexp, mix


def copy_scatter(
    logits: tf.Tensor, switch: tf.Tensor, log_attention: tf.Tensor, source_ids: tf.Tensor
) -> tf.Tensor:
    """log p(y), where p(y) = q·softmax(logits)[y] + (1 − q)·Σ_{i: x_i = y} α_i and q = σ(switch).

    Args:
        logits: [rows, vocabulary].
        switch: [rows].
        log_attention: [rows, width].
        source_ids: [rows, width] extended ids, each below vocabulary + width.

    Returns:
        [rows, vocabulary + width], about LOG_ZERO or less for an id that cannot be written.
    """
    if backend.current() == "native":
        return library.load().rbm_copy_scatter(logits, switch, log_attention, source_ids)
    rows, width = tf.unstack(tf.shape(source_ids), 2)
    generated = tf.pad(tf.nn.log_softmax(logits), [[0, 0], [0, width]], constant_values=LOG_ZERO)
    same_word = source_ids[:, :, None] == source_ids[:, None, :]
    copied = masked_logsumexp(log_attention[:, None, :], same_word)
    mixed = mix(switch[:, None], tf.gather(generated, source_ids, batch_dims=1), copied)
    # A repeated word writes the same value each time, and must pass its gradient back once.
    is_repeat = tf.reduce_any(same_word & (tf.range(width) < tf.range(width)[:, None]), axis=2)
    mixed = tf.where(is_repeat, tf.stop_gradient(mixed), mixed)
    indices = tf.stack([tf.broadcast_to(tf.range(rows)[:, None], [rows, width]), source_ids], 2)
    not_in_source = generated + tf.math.log_sigmoid(switch)[:, None]
    return tf.tensor_scatter_nd_update(not_in_source, indices, mixed)


@tf.RegisterGradient("RbmCopyScatter")
def _native_gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    return [*library.load().rbm_copy_scatter_grad(*op.inputs, op.outputs[0], upstream), None]
