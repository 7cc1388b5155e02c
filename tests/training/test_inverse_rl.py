import itertools
import os
import signal

import numpy as np
import pytest

import rbm_tf
from rbm_tf.data.pairs import Pair
from rbm_tf.data.synthetic import synthetic_pairs
from rbm_tf.storage.arrays import load_arrays
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.training.stages.inverse_rl import InverseRl
from rbm_tf.training.stages.ranking import Ranking
from tests.tiny import QUICK_RUN, enumerable_model

FIRST = 350
IRL = {
    "first_evaluator_steps": FIRST,
    "evaluator_steps": 4,
    "generator_steps": 3,
    "batch_size": 24,
    "learning_rate": 0.01,
}
SETTINGS = {"reward": "irl", "steps": 7, "select_by": "last", "irl": IRL}
LENGTH = FIRST + 3 + 4 + 3 + 4 + 1


def train(origin, directory, monkeypatch, stop_before=None):
    """The metrics of each step taken. Ctrl-C comes just before step `stop_before`."""
    taken, steps = [], InverseRl.steps

    def watched(stage, first):
        for step, metrics in enumerate(steps(stage, first), first):
            taken.append(metrics)
            if step + 1 == stop_before:
                os.kill(os.getpid(), signal.SIGINT)
            yield metrics

    with monkeypatch.context() as patch:
        patch.setattr(InverseRl, "steps", watched)
        rbm_tf.train(
            QUICK_RUN,
            overrides={"stages": ["reinforce"], "reinforce": SETTINGS, "data.validation_size": 150},
            data=[pair[:2] for pair in synthetic_pairs(2000, seed=3) if pair.label],
            model_dir=directory,
            init_from=origin,
            init_stage="pretrain",
            init_only="generator",
        )
    return taken


@pytest.fixture(scope="module")
def unbroken(trained, tmp_path_factory):
    directory = tmp_path_factory.mktemp("irl")
    return directory, train(trained[0], directory, pytest.MonkeyPatch())


def test_it_learns_to_rank_references_above_samples_from_paraphrases_alone(unbroken):
    directory, taken = unbroken
    manifest = ModelDirectory(directory).read_manifest()
    before, after = (past.scores for past in manifest.stages["reinforce"].validations)
    assert after["reference_wins"] > max(70, before["reference_wins"] + 10)
    gaps = [x["evaluator_reference_reward"] - x["evaluator_sample_reward"] for x in taken[:FIRST]]
    assert abs(gaps[0]) < 0.1 < 0.3 < np.mean(gaps[-20:])
    assert manifest.parts == {"generator": "reinforce", "evaluator": "reinforce"}
    assert 0 < rbm_tf.Paraphraser.load(directory).score(["Who is it?"], ["Who is that?"])[0] < 1


@pytest.mark.parametrize(("penalty", "recovers"), [(0.0, False), (0.01, True)])
def test_only_the_penalty_moves_an_evaluator_that_has_saturated(penalty, recovers):
    model = enumerable_model({"reinforce.irl": {"logit_penalty": penalty, "curriculum": False}})
    model.evaluator.network.decide.bias.assign([30.0])
    [step] = itertools.islice(Ranking(model, [Pair("a x", "b x", 1)] * 4, 1).steps(0), 1)
    assert step["reference_reward"] == step["sample_reward"] == 1
    assert (step["gradient_norm"] > 1e-3) == recovers


def test_the_deltas_fall_as_in_section_4_3(unbroken):
    _, taken = unbroken
    assert len(taken) == LENGTH
    assert [x["delta1"] for x in taken if "delta1" in x] == pytest.approx(np.linspace(12, 3, 7))
    delta3 = [x["evaluator_delta3"] for x in taken if "evaluator_delta3" in x]
    assert delta3 == pytest.approx(np.linspace(15, 8, FIRST + 8))


@pytest.mark.slow
def test_it_resumes_in_either_phase(unbroken, model_dir, tmp_path, monkeypatch):
    for in_the_evaluators_turn, step in ((True, FIRST + 5), (False, FIRST + 8)):
        assert ("evaluator_loss" in unbroken[1][step]) == in_the_evaluators_turn
        with pytest.raises(KeyboardInterrupt):
            train(model_dir, tmp_path, monkeypatch, stop_before=step)
    assert len(train(model_dir, tmp_path, monkeypatch)) == LENGTH - FIRST - 8
    for part in ("generator", "evaluator"):
        expected, found = (load_arrays(d / part / "reinforce.npz") for d in (unbroken[0], tmp_path))
        for name in expected:
            np.testing.assert_array_equal(found[name], expected[name], name)
