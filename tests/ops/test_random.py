import numpy as np
import tensorflow as tf

from rbm_tf.ops import random

KEYS = random.split(random.fold(7, "test"), 20_000)


def test_fold_is_splitmix64():
    # The generator's first outputs from the state 0.
    expected = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert random.fold(0, tf.range(3)).numpy().tolist() == expected


def test_uniforms_fill_the_unit_interval_evenly():
    counts, _ = np.histogram(random.uniform(KEYS), bins=20, range=(0, 1))
    assert ((counts - 1000) ** 2 / 1000).sum() < 43.8  # chi-square at 0.001, 19 degrees of freedom
    assert random.uniform(tf.constant(2**64 - 1, tf.uint64)) < 1


def test_dropout_keeps_the_mean_and_drops_columns_independently():
    kept = random.dropout(tf.ones([20_000, 64]), 0.25, KEYS, "a").numpy()
    np.testing.assert_allclose(np.unique(kept), [0, 4 / 3], rtol=1e-6)
    np.testing.assert_allclose(kept.mean(axis=0), 1, atol=0.02)
    other = random.dropout(tf.ones([20_000, 64]), 0.25, KEYS, "b").numpy()
    correlations = np.corrcoef(np.hstack([kept, other]).T) - np.eye(128)
    assert np.abs(correlations).max() < 0.04


def test_a_rows_numbers_depend_on_its_key_alone_and_not_on_xla():
    def draw(keys):
        return random.dropout(random.uniform(random.split(keys, 9)), 0.5, keys, "a")

    np.testing.assert_array_equal(draw(KEYS[5:7]), draw(KEYS[:50])[5:7])
    np.testing.assert_array_equal(draw(KEYS[:50]), tf.function(draw, jit_compile=True)(KEYS[:50]))
