import math

import pytest
import tensorflow as tf

from rbm_tf.rl.losses import likelihood_loss, margin_loss, matching_loss


def test_equation_1_is_taken_for_each_word():
    log_probs = tf.math.log([[0.5, 0.25], [0.125, 1.0]])
    assert float(likelihood_loss(log_probs, tf.constant([2, 1]))) == pytest.approx(math.log(4))


def test_equation_4_counts_both_kinds_of_pair_equally():
    # M is 0.8 for each of three paraphrases and 0.4 for the one other pair.
    logits, labels = tf.math.log([4.0, 4.0, 4.0, 2 / 3]), tf.constant([1.0, 1, 1, 0])
    balanced, plain = (float(matching_loss(logits, labels, share)) for share in (0.75, 0.5))
    assert balanced == pytest.approx(-(math.log(0.8) + math.log(0.6)) / 2)
    assert plain == pytest.approx(-(3 * math.log(0.8) + math.log(0.6)) / 4)


def test_equations_5_and_10_on_worked_numbers():
    reference, sample = tf.constant([0.9, 0.4, 0.9]), tf.constant([0.2, 0.6, 0.2])
    slack = tf.constant([0.1, 0.5, 0.8])
    # The hinges are 0.9 − 0.7, 0.5 + 0.2, and nothing where the margin of 0.2 is met.
    plain, weighted = (
        float(margin_loss(reference, sample, slack, tf.constant(weights)))
        for weights in ([1.0, 1, 1], [0.0, 1, 1])
    )
    assert (plain, weighted) == pytest.approx((0.9 / 3, 0.7 / 3))
