import numpy as np
import tensorflow as tf
from scipy.special import expit

from rbm_tf.ops import random
from rbm_tf.rl.curriculum import curriculum_weights, edit_distances, inclusion_probabilities
from rbm_tf.text.tokenizer import tokenize

DISTANCES = tf.constant([5.0, 1, 9, 5])
# The ranks are 2.5, 1, 4 and 2.5 of 4, and δ3 is 8.
EXPECTED = expit([-1, 2, -4, -1])


def test_edit_distance_counts_words():
    sources = tokenize(tf.constant(["a b c", "kitten", "A b", "a"]), 9)
    targets = tokenize(tf.constant(["a c d e", "sitting", "a B", "x y z"]), 9)
    assert edit_distances(sources, targets).numpy().tolist() == [3, 1, 0, 3]


def test_the_nearest_pair_is_the_likeliest_to_count():
    np.testing.assert_allclose(inclusion_probabilities(DISTANCES, 8), EXPECTED, rtol=1e-5)


def test_a_weight_is_one_as_often_as_its_probability_says():
    keys = random.split(random.split(random.fold(1, "test"), 4000), 4)
    weights = tf.function(tf.map_fn)(
        lambda row: curriculum_weights(DISTANCES, 8, row), keys, fn_output_signature=tf.float32
    )
    assert set(np.unique(weights)) == {0, 1}
    np.testing.assert_allclose(np.mean(weights, axis=0), EXPECTED, atol=0.025)
