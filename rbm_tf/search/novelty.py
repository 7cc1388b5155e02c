"""The price of following the source word for word, which makes a search stray from it."""

import tensorflow as tf

from rbm_tf.text.vocabulary import PAD

# At a novelty of 1, other wording wins unless the source's is twenty times as likely.
_NATS_AT_FULL_NOVELTY = 3.0


def copying_costs(
    previous: tf.Tensor, words: tf.Tensor, source_ids: tf.Tensor, novelty: tf.Tensor
) -> tf.Tensor:
    """Nats [rows, count] for each of `words` that follows the same word as it does in the source.

    Args:
        previous: [rows, count] or [rows, 1], the id before each of `words`.
        words: [rows, count] extended ids.
        source_ids: [rows, width], padded with PAD.
        novelty: [rows] from 0 to 1.
    """
    before, after = source_ids[:, None, :-1], source_ids[:, None, 1:]
    same_pair = (previous[:, :, None] == before) & (words[:, :, None] == after) & (after != PAD)
    is_copied = tf.cast(tf.reduce_any(same_pair, axis=2), tf.float32)
    return is_copied * (_NATS_AT_FULL_NOVELTY * novelty[:, None])
