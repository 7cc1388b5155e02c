"""Draws words from uniforms that the caller passes in, by inverting cumulative distributions."""

import tensorflow as tf

from rbm_tf.ops import backend, library


def sample_categorical(logits: tf.Tensor, rows: tf.Tensor, uniforms: tf.Tensor) -> tf.Tensor:
    """One class [draws] from softmax(logits[rows[d]]) for each d. Draws may share a row.

    Args:
        logits: [rows, classes].
        rows: [draws] indices into `logits`.
        uniforms: [draws] in [0, 1).
    """
    if backend.current() == "native":
        return library.load().rbm_sample_categorical(logits, rows, uniforms)
    classes = tf.shape(logits)[1]
    cumulative = tf.reshape(tf.cumsum(tf.nn.softmax(logits), axis=1), [-1])
    first = rows * classes
    last = first + classes - 1
    threshold = uniforms * tf.gather(cumulative, last)

    # A binary search, since tf.searchsorted would need a copy of the row for each draw.
    def halve(low: tf.Tensor, high: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        middle = low + (high - low) // 2
        is_above = tf.gather(cumulative, middle) > threshold
        return tf.where(is_above, low, tf.minimum(middle + 1, high)), tf.where(
            is_above, middle, high
        )

    found, _ = tf.while_loop(lambda low, high: tf.reduce_any(low < high), halve, (first, last))
    return found - first


def sample_mixture(
    logits: tf.Tensor,
    log_attention: tf.Tensor,
    source_ids: tf.Tensor,
    rows: tf.Tensor,
    logit_rows: tf.Tensor,
    uniforms: tf.Tensor,
) -> tf.Tensor:
    """One extended id [draws] for each draw, whose switch has been drawn already.

    This is exact, and never builds the extended distribution.

    Args:
        logits: [projected rows, vocabulary], needed only for the rows in which a draw generates.
        log_attention: [rows, width].
        source_ids: [rows, width].
        rows: [draws] indices into `log_attention`.
        logit_rows: [draws] indices into `logits`, or -1 for a draw that copies.
        uniforms: [draws] in [0, 1).
    """
    if backend.current() == "native":
        return library.load().rbm_sample_mixture(
            logits, log_attention, source_ids, rows, logit_rows, uniforms
        )
    positions = sample_categorical(log_attention, rows, uniforms)
    copied = tf.gather_nd(source_ids, tf.stack([rows, positions], axis=1))
    generating = tf.where(logit_rows >= 0)
    generated = sample_categorical(
        logits, tf.gather_nd(logit_rows, generating), tf.gather_nd(uniforms, generating)
    )
    return tf.tensor_scatter_nd_update(copied, generating, generated)
