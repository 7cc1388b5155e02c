import numpy as np
import pytest
import tensorflow as tf

from rbm_tf.search.drawing import tempered_draw
from rbm_tf.search.sampling import sample
from rbm_tf.text.sequences import START, UNKNOWN
from tests.oracles import GeneratorOracle, weights_of
from tests.tiny import A, enumerable_model, sequences


@pytest.mark.parametrize(
    ("temperature", "top_k", "ban_unknown"),
    [(1.0, 0, False), (2.5, 0, True), (0.5, 2, False), (1e-9, 0, False), (1e12, 99, True)],
)
def test_temperature_top_k_and_bans_shape_the_whole_mixture(temperature, top_k, ban_unknown):
    generator, source = enumerable_model().generator.network, [A, 7, A]
    oracle = GeneratorOracle(weights_of(generator), source)
    expected, _ = oracle.step(START, oracle.start)
    expected[UNKNOWN] *= not ban_unknown
    if top_k:
        expected[np.argsort(-expected)[top_k:]] = 0
    expected = (expected / expected.max()) ** (1 / temperature)

    grid = np.repeat((np.arange(2000, dtype=np.float32) + 0.5) / 2000, 2).reshape(1, -1, 1, 2)
    draw = tempered_draw(tf.constant(temperature), tf.constant(top_k), ban_unknown)
    samples = sample(generator, generator.encode(sequences([source])), tf.constant(grid), draw)
    words = samples.outputs.ids.numpy()[samples.choices[0], 0]
    shares = np.bincount(words, minlength=len(expected)) / 2000
    np.testing.assert_allclose(shares, expected / expected.sum(), atol=1e-3)
