import numpy as np
import tensorflow as tf

from rbm_tf.rl.rescaling import descending_ranks, rescale_rewards, rescale_values


def test_equation_8_on_worked_numbers():
    # Ranks 3, 1, 4, 2 of 4, so 12 × (0.5 − rank/4) is −3, 3, −6, 0.
    rescaled = rescale_rewards(tf.constant([0.2, 0.9, 0.1, 0.5]), 12.0)
    np.testing.assert_allclose(rescaled, [-0.452574, 0.452574, -0.497527, 0], atol=1e-6)


def test_equation_9_ranks_within_each_sentences_own_length():
    values = tf.constant([[0.3, 0.8, 0.5, 0.1], [-0.2, -0.7, 0.0, 9.0]])
    mask = tf.sequence_mask([4, 2])
    # Ranks 3, 1, 2, 4 of 4 give σ(−0.25), σ(0.25), σ(0), σ(−0.5); 1, 2 of 2 give σ(0), σ(−0.5).
    expected = [[0.337823, 0.462177, 0.4, 0.277541], [-0.1, -0.222459, 0, 0]]
    rescaled = rescale_values(values, mask, tf.constant([0.4, -0.1]), 1.0)
    np.testing.assert_allclose(rescaled, expected, atol=1e-6)


def test_ties_share_their_mean_rank():
    ranks = descending_ranks(tf.constant([[5.0, 7, 5, 5, 1]]), tf.constant([[True] * 5]))
    assert ranks.numpy().tolist() == [[3, 1, 3, 3, 5]]
