import itertools

import numpy as np
import pytest
import tensorflow as tf

import rbm_tf
from rbm_tf.data.pairs import Pair
from rbm_tf.data.splits import Splits
from rbm_tf.rl.rewards import ConstantReward, Reward
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.text.sequences import END
from rbm_tf.training.stages import reinforce
from rbm_tf.training.stages.reinforce import Reinforce
from tests.oracles import GeneratorOracle, weights_of
from tests.tiny import MAX_LENGTH, QUICK_RUN, A, B, enumerable_model, toy_reward, toy_scorer

PAIR, SOURCE, REFERENCE = Pair("a x a", "b x", 1), [A, 7, A], [B, 7, END]


class ToyReward(Reward):
    def __init__(self, scale=1.0):
        self.scale = scale

    def prepare(self, source, reference):
        return lambda found: self.scale * toy_scorer(found.sentences, found.outputs)


def ascent_direction(settings, reward, pairs, sentences=(), steps=1):
    """The weights, and minus the mean gradient that the stage hands to its optimiser."""
    model = enumerable_model(
        {"reinforce": {"both_directions": False, "rescale": False, **settings}}
    )
    stage = Reinforce(model, Splits(pairs, [PAIR], []), reward, sentences)
    stage.optimizer.apply = lambda values: tf.concat([tf.reshape(x, [-1]) for x in values], 0)
    batch = next(stage.train.for_training(1, 0))
    gradients = [stage.train_step(batch, step)["gradient_norm"] for step in range(steps)]
    return weights_of(model.generator.network), -np.mean(gradients, axis=0)


def numerical_gradient(objective, weights):
    base, gradient = objective(GeneratorOracle(weights, SOURCE)), []
    for values in weights.values():
        for index in np.ndindex(values.shape):
            values[index] += 1e-6
            gradient.append((objective(GeneratorOracle(weights, SOURCE)) - base) / 1e-6)
            values[index] -= 1e-6
    return np.array(gradient)


def expected_reward(oracle):
    return sum(p * toy_reward(y) for y, p in oracle.all_sentences(MAX_LENGTH).items())


@pytest.mark.parametrize(
    "method", [{"rollouts": 0}, {"rollouts": 3}, {"advantage": "leave_one_out", "samples": 3}]
)
def test_the_policy_gradient_is_the_gradient_of_the_expected_reward(method, monkeypatch):
    monkeypatch.setattr(reinforce, "NoCopyReward", lambda reward, _: reward)
    settings = {"ground_truth_weight": 0, "anchor_weight": 0, "batch_size": 2000, **method}
    weights, estimate = ascent_direction(settings, ToyReward(), [PAIR] * 2000, steps=60)
    exact = numerical_gradient(expected_reward, weights)
    assert np.linalg.norm(estimate - exact) < 0.05 * np.linalg.norm(exact)


def test_the_ground_truth_term_has_weight_a_tenth_and_skips_non_parallel_sentences():
    weights, found = ascent_direction({}, ToyReward(scale=0), [PAIR], sentences=["b", "a b", "y"])
    exact = numerical_gradient(lambda o: np.log(o.word_probabilities(REFERENCE)).sum(), weights)
    np.testing.assert_allclose(found, 0.1 * exact / 4, atol=1e-5)


def test_rescaling_makes_the_gradient_depend_on_the_order_of_rewards_alone():
    settings = {"rescale": True, "ground_truth_weight": 0}
    small, large = (ascent_direction(settings, ToyReward(x), [PAIR] * 30)[1] for x in (1.0, 64.0))
    assert np.linalg.norm(small) > 0.01
    np.testing.assert_allclose(small, large, atol=1e-6)


def test_reinforcement_raises_a_known_reward(model_dir, tmp_path):
    def starts_with_how(sources, candidates):
        return [candidate.startswith("How") for candidate in candidates]

    settings = {"steps": 70, "batch_size": 24, "learning_rate": 0.02, "rollouts": 1}
    paraphraser = rbm_tf.train(
        {**QUICK_RUN, "stages": ["reinforce"], "reinforce": settings},
        model_dir=tmp_path,
        init_from=model_dir,
        reward=starts_with_how,
    )
    before, after = ModelDirectory(tmp_path).read_manifest().stages["reinforce"].validations
    assert before.scores["reward"] < 0.5
    assert after.scores["reward"] > 0.85
    assert paraphraser.paraphrase(["Who founded Acme?"])[0][0].text.startswith("How")


def test_the_anchor_pulls_the_generator_back_to_where_it_began():
    settings = {"anchor_weight": 1, "ground_truth_weight": 0, "rollouts": 0, "learning_rate": 0.02}
    model = enumerable_model({"reinforce": settings})
    stage = Reinforce(model, Splits([PAIR] * 80, [PAIR], []), ConstantReward())
    steps = stage.steps(0)
    first = next(steps)
    assert first["drift"] == pytest.approx(0, abs=1e-6)
    stage.variables["switch/bias"].assign_add([3.0])
    drifts = [step["drift"] for step in itertools.islice(steps, 60)]
    assert np.mean(drifts[-10:]) < np.mean(drifts[:3]) / 3
    assert stage.variables["anchor/switch/bias"][0] != stage.variables["switch/bias"][0]


def test_the_baseline_is_the_moving_average_of_section_4_3():
    settings = {"rescale": False, "baseline_rate": 0.1, "ground_truth_weight": 0}
    stage = Reinforce(
        enumerable_model({"reinforce": settings}), Splits([PAIR] * 9, [PAIR], []), ConstantReward()
    )
    steps = list(itertools.islice(stage.steps(0), 3))
    assert [step["baseline"] for step in steps] == pytest.approx([0, 0.05, 0.095])
    stage.variables["baseline"].assign(0.5)
    assert next(stage.steps(3))["gradient_norm"] == 0
