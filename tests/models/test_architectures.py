"""What every generator must do, and what sets each baseline apart."""

import numpy as np
import pytest
import tensorflow as tf
from scipy import integrate, stats

import rbm_tf
from rbm_tf.inference.export import export
from rbm_tf.inference.options import Options
from rbm_tf.ops import random
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.text.sequences import END, START, UNKNOWN
from tests.tiny import FIRST_COPIED, QUICK_RUN, A, B, enumerable_model, sequences

BASELINES = ["attentive", "residual_lstm", "vae"]
SOURCES, TARGETS = [[A, FIRST_COPIED, B], [B]], [[B, UNKNOWN, END], [A, END]]


def network(architecture, **sizes):
    settings = {"architecture": architecture, "latent_size": 2, **sizes}
    return enumerable_model({"generator": settings}).generator.network


@pytest.mark.parametrize("architecture", BASELINES)
def test_steps_sum_to_one_never_copy_and_equal_teacher_forcing_in_a_batch(architecture):
    generator = network(architecture)
    forced = generator.teacher_force(generator.encode(sequences(SOURCES)), sequences(TARGETS))
    for row, (source, target) in enumerate(zip(SOURCES, TARGETS, strict=True)):
        encoded = generator.encode(sequences([source]))
        state = encoded.initial_state
        for position, (previous, word) in enumerate(zip([START, *target], target, strict=False)):
            following, state = generator.step(
                encoded, tf.constant([0]), tf.constant([previous]), state
            )
            [log_probs] = following.log_probs().numpy()
            assert np.exp(log_probs[:FIRST_COPIED]).sum() == pytest.approx(1, abs=1e-5)
            assert log_probs[word] == pytest.approx(
                float(forced.log_probs[row, position]), abs=1e-5
            )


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


@pytest.mark.parametrize("architecture", BASELINES)
@pytest.mark.slow
def test_a_baseline_is_trained_reinforced_decoded_and_exported(architecture, tmp_path):
    overrides = {
        "stages": ["pretrain", "reinforce"],
        "generator": {"architecture": architecture, "layers": 2, "latent_size": 4},
        "pretrain.steps": 60,
        "reinforce": {"reward": "rouge2", "select_by": "last"},
    }
    model_dir = tmp_path / "model"
    paraphraser = rbm_tf.train(QUICK_RUN, model_dir=model_dir, overrides=overrides)
    stages = ModelDirectory(model_dir).read_manifest().stages
    untrained, trained = (past.scores["loss"] for past in stages["pretrain"].validations)
    assert trained < 0.7 * untrained
    assert stages["reinforce"].validations[-1].scores["loss"] != trained

    [found] = paraphraser.paraphrase(["Who founded Acme?"], n=2)
    saved = tf.saved_model.load(export(model_dir, None, tmp_path / "export", Options(2)))
    served = saved.signatures["serving_default"](text=tf.constant(["Who founded Acme?"]))
    assert [text.decode() for text in served["paraphrases"][0].numpy()] == [x.text for x in found]
