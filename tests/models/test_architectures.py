"""What sets each baseline apart. tests/conformance has what every generator must do."""

import numpy as np
import pytest
import tensorflow as tf
from scipy import integrate, stats

from rbm_tf.ops import random
from rbm_tf.text.sequences import START
from tests.tiny import FIRST_COPIED, A, B, enumerable_model, sequences

BASELINES = ["attentive", "residual_lstm", "vae"]
SOURCES = [[A, FIRST_COPIED, B], [B]]


def network(architecture, **sizes):
    settings = {"architecture": architecture, "latent_size": 2, **sizes}
    return enumerable_model({"generator": settings}).generator.network


@pytest.mark.parametrize("architecture", BASELINES)
def test_a_baseline_never_copies(architecture):
    generator = network(architecture)
    encoded = generator.encode(sequences(SOURCES))
    following, _ = generator.step(encoded, tf.range(2), tf.fill([2], START), encoded.initial_state)
    np.testing.assert_allclose(np.exp(following.log_probs())[:, :FIRST_COPIED].sum(1), 1, 1e-5)


def test_a_residual_joins_every_second_layer():
    generator = network("residual_lstm", embedding_size=2)
    # A layer whose weights are all zero gives zero, and leaves only what went round it.
    for layer in generator.decoders[1::2]:
        for weight in layer.weights:
            weight.assign(tf.zeros_like(weight))
    encoded, word = generator.encode(sequences(SOURCES)), tf.constant([[1.0, 2], [3, 4]])
    at_rest = tuple(map(tf.zeros_like, encoded.initial_state))
    np.testing.assert_array_equal(generator.advance(encoded, None, word, at_rest)[0].features, word)


def test_the_vae_pays_the_divergence_of_its_posterior_and_draws_from_it():
    generator, means, deviations = network("vae"), np.array([0.5, -1]), np.array([2, 0.5])
    generator.posterior.kernel.assign(tf.zeros_like(generator.posterior.kernel))
    generator.posterior.bias.assign([*means, *np.log(deviations**2)])
    generator.latent_to_gates.kernel.assign(np.eye(2, 8))
    keys = random.split(random.fold(1, "test"), 4000)
    encoded, divergence = generator.encode_pair(*[sequences([[A]] * 4000)] * 2, keys)

    def cost(q):
        return integrate.quad(lambda z: q.pdf(z) * (q.logpdf(z) - stats.norm.logpdf(z)), -20, 20)[0]

    expected = sum(map(cost, map(stats.norm, means, deviations)))
    np.testing.assert_allclose(divergence, expected, rtol=1e-5)
    latent = encoded.memory[0].numpy()[:, :2]
    np.testing.assert_allclose([latent.mean(0), latent.std(0)], [means, deviations], atol=0.1)
