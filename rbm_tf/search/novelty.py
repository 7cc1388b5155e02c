"""The price of following the source word for word, which makes a search stray from it."""

import tensorflow as tf

# At a novelty of 1, other wording wins unless the source's is twenty times as likely.
_NATS_AT_FULL_NOVELTY = 3.0


def copying_costs(
    previous: tf.Tensor, words: tf.Tensor, source_ids: tf.Tensor, novelty: tf.Tensor
) -> tf.Tensor:
    """Nats [rows, count] for each of `words` that follows the same word as it does in the source.

    Args:
        previous: [rows, count] or [rows, 1], the id before each of `words`.
        words: [rows, count] ids.
        source_ids: [rows, width].
        novelty: [rows, width] from 0 to 1, for each source id; 0 on padding.
    """
    before = tf.pad(source_ids, [[0, 0], [1, 0]], constant_values=-1)[:, None, :-1]
    same_pair = (previous[:, :, None] == before) & (words[:, :, None] == source_ids[:, None, :])
    return _NATS_AT_FULL_NOVELTY * tf.reduce_max(tf.where(same_pair, novelty[:, None, :], 0.0), 2)
