import json
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import rbm_tf
from rbm_tf import RbmError
from rbm_tf.config.settings import Config
from rbm_tf.data.prepared import read_splits
from rbm_tf.data.synthetic import synthetic_pairs
from rbm_tf.storage.arrays import load_arrays
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.training.planning.plan import make_plan
from tests.tiny import QUICK_RUN

PAIRS = synthetic_pairs(200, seed=9)
POSITIVES = [pair[:2] for pair in PAIRS if pair.label]


def contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_pre_training_learns(model_dir):
    first, *_, last = ModelDirectory(model_dir).read_manifest().stages["pretrain"].validations
    assert last.scores["loss"] < first.scores["loss"] / 2
    assert last.scores["bleu2"] > first.scores["bleu2"] + 10


def test_tensorboard_explains_each_stage(model_dir):
    expected = {
        "pretrain": "pretrain_train/loss pretrain_train/examples_per_second"
        " pretrain_validation/bleu2 config paraphrases attention/1",
        "fit_evaluator": "fit_evaluator_train/loss fit_evaluator_validation/auc judgements",
        "reinforce": "reinforce_train/reward reinforce_train/entropy reinforce_train/sample_length"
        " reinforce_train/sample_copy_rate reinforce_validation/reward q_values/1",
    }
    for stage, tags in expected.items():
        found = EventAccumulator(str(model_dir / "tensorboard" / stage)).Reload().Tags()
        assert set(tags.split()) <= {*found["tensors"], *found["images"]}


# Sends itself a signal just as the file that it has written is to be moved into place.
SIGNALLED = """
import os, sys
from rbm_tf.cli.main import main

def signal_in_mid_save(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(sys.argv[1]):
        os.kill(os.getpid(), int(sys.argv[2]))

sys.addaudithook(signal_in_mid_save)
main(sys.argv[3:])
"""


@pytest.mark.slow
def test_a_run_that_is_stopped_and_killed_ends_with_the_weights_of_an_unbroken_one(
    model_dir, tmp_path
):
    config, directory = tmp_path / "quick.yaml", tmp_path / "model"
    config.write_text(yaml.safe_dump(QUICK_RUN))
    often = [f"--set={stage}.checkpoint_every=2" for stage in Config().stages]
    train = ["train", f"--config={config}", f"--model_dir={directory}", *often]
    for stage, step, stop, status, newest in (
        ("pretrain", 4, signal.SIGINT, 130, 4),
        ("pretrain", 8, signal.SIGTERM, -signal.SIGTERM, 8),
        ("pretrain", 20, signal.SIGKILL, -signal.SIGKILL, 18),
        ("fit_evaluator", 20, signal.SIGKILL, -signal.SIGKILL, 18),
        ("reinforce", 4, signal.SIGKILL, -signal.SIGKILL, 2),
    ):
        moment = f"{stage}/step-{step:09d}.npz", str(int(stop))
        assert subprocess.call([sys.executable, "-c", SIGNALLED, *moment, *train]) == status
        assert max((directory / "checkpoints" / stage).glob("step-*")).stem == f"step-{newest:09d}"
        assert ModelDirectory(directory).read_manifest().stages[stage].outcome is None
    rbm_tf.train(config, model_dir=directory)

    for stage in ("pretrain", "fit_evaluator", "reinforce"):
        unbroken, resumed = (
            load_arrays(max((d / "checkpoints" / stage).glob("step-*")))
            for d in (model_dir, directory)
        )
        for name in unbroken.keys() - {"progress"}:
            np.testing.assert_array_equal(resumed[name], unbroken[name], name)
    assert not list(directory.rglob("*.partial"))


def test_weights_that_blow_up_end_the_run_cleanly_and_the_model_still_answers(model_dir, tmp_path):
    overrides = {"stages": ["reinforce"], "reinforce.learning_rate": 1e37}
    with pytest.raises(RbmError, match=r"not finite.*Lower reinforce.learning_rate"):
        rbm_tf.train(model_dir=tmp_path, init_from=model_dir, overrides=overrides)
    assert rbm_tf.Paraphraser.load(tmp_path).paraphrase(["Who founded Acme?"])[0]


def test_a_finished_run_does_nothing_more_but_takes_new_decoding_settings(model_copy):
    before = contents(model_copy)
    rbm_tf.train(model_dir=model_copy, overrides={"decode.beam_size": 7})
    after = contents(model_copy)
    assert [path.name for path in after if after[path] != before.get(path, b"")] == ["config.yaml"]
    assert ModelDirectory(model_copy).read_config().decode.beam_size == 7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"overrides": {"pretrain.steps": 5}}, "pretrain.steps=120, and cannot resume with 5"),
        ({"overrides": {"generator.hidden_size": 5}}, "generator.hidden_size=16"),
        ({"overrides": {"data.split": "pair"}}, "data.split=group"),
        ({"data": PAIRS}, "other data"),
        ({"reward": lambda sources, candidates: []}, "evaluator's reward, and cannot resume"),
    ],
)
def test_a_changed_run_is_refused_and_loses_nothing(model_copy, arguments, message):
    before = contents(model_copy)
    with pytest.raises(RbmError, match=message):
        rbm_tf.train(QUICK_RUN, model_dir=model_copy, **arguments)
    assert contents(model_copy).items() >= before.items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "no data"),
        ({"data": {"source": ["a"], "target": ["b"]}}, "pairs or dicts, not dict"),
        ({"data": 3}, "pairs or dicts, not int"),
        ({"data": PAIRS, "overrides": ["pretrain.epochs=3"]}, "overrides must map"),
        ({"data": PAIRS, "config": ["quora2", "rbm_irl"]}, "config must be"),
        ({"data": POSITIVES, "overrides": {"stages": ["fit_evaluator"]}}, "labelled 0.*rbm_irl"),
        ({"data": POSITIVES, "overrides": {"reinforce.reward": "evaluator"}}, "pairs labelled 0"),
        ({"data": PAIRS, "overrides": {"reinforce.reward": "irl"}, "reward": len}, "leave one"),
        ({"data": [*POSITIVES, ("a", None)]}, r"data\[100\]: expected"),
        ({"data": PAIRS, "overrides": {"stages": ["reinforce"]}}, "needs a generator"),
        ({"data": PAIRS, "overrides": {"reinforce.sentences": "absent.txt"}}, "absent.txt"),
        ({"data": PAIRS, "overrides": {"stages": ["pretrain"]}, "reward": len}, "no reinforce"),
        ({"data": [("a", " ", 1)]}, r"data\[0\]: a sentence is empty"),
        ({"data": PAIRS, "reward": "a:b"}, "must be a function"),
        ({"data": PAIRS, "init_from": "absent"}, "absent: not a model directory"),
        (
            {
                "data": PAIRS,
                "overrides": {"evaluator": {"vectors": "file", "vectors_from": "no.txt"}},
            },
            "no.txt",
        ),
    ],
)
def test_a_run_that_cannot_finish_is_refused_before_it_starts(tmp_path, arguments, message):
    with pytest.raises(RbmError, match=message):
        rbm_tf.train(model_dir=tmp_path, **arguments)
    assert not ModelDirectory(tmp_path).exists()


def test_a_reward_is_not_forgotten_by_a_run_that_stops_before_reinforcement(tmp_path, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("rbm_tf.training.run.FitEvaluator", stop)
    with pytest.raises(KeyboardInterrupt):
        rbm_tf.train(QUICK_RUN, model_dir=tmp_path, reward=max, overrides={"pretrain.steps": 1})

    def resume(reward=None, overrides=None):
        return make_plan(None, overrides, tmp_path, None, reward, None, None).reward_kind

    with pytest.raises(RbmError, match="given the reward builtins:max; give it again"):
        resume()
    assert resume(reward=max) == "function"
    assert resume(overrides={"reinforce.reward": "evaluator"}) == "evaluator"


def plan_from(origin, model_dir, data=None, overrides=None, stage=None):
    return make_plan(None, overrides, model_dir, data, None, origin, stage)


def test_a_run_from_another_model_differs_only_in_what_was_asked(model_dir, tmp_path, caplog):
    plan = plan_from(model_dir, tmp_path, overrides={"seed": 2, "generator.hidden_size": 9})
    theirs = ModelDirectory(model_dir).read_config()
    assert plan.config == theirs.model_copy(update={"seed": 2, "synthetic_pairs": None})
    assert plan.splits == read_splits(model_dir / "data")
    assert caplog.messages == ["generator.hidden_size stays 16, as in the first model"]
    plan_from(model_dir, tmp_path, synthetic_pairs(400, seed=1), {"seed": 2})
    assert "of the validation and test pairs, so scores will be too high" in caplog.text


def test_pairs_with_no_negatives_get_inverse_rl_and_others_the_supervised_evaluator(tmp_path):
    for data, stages, reward in (
        (POSITIVES, ["pretrain", "reinforce"], "irl"),
        (PAIRS, ["pretrain", "fit_evaluator", "reinforce"], "evaluator"),
    ):
        plan = make_plan(None, None, tmp_path, data, None, None, None)
        assert (plan.stages, plan.reward_kind) == (stages, reward)


def test_one_network_can_be_taken_alone(model_dir, tmp_path):
    overrides = {"evaluator.hidden_size": 9, "generator.hidden_size": 9}
    for only, sizes in (("generator", (16, 9)), ("evaluator", (9, 16))):
        plan = make_plan(None, overrides, tmp_path, None, None, model_dir, None, only)
        assert list(plan.manifest.parts) == [only]
        assert (plan.config.generator.hidden_size, plan.config.evaluator.hidden_size) == sizes


def test_a_run_resumes_only_with_the_model_that_it_started_from(model_dir, model_copy):
    with pytest.raises(RbmError, match="did not start from the generator"):
        plan_from(model_dir, model_copy)
    for part, stage in (("generator", "pretrain"), ("evaluator", "fit_evaluator")):
        shutil.copy(model_dir / part / f"{stage}.npz", model_copy / part / "initial.npz")
    assert plan_from(model_dir, model_copy, stage="pretrain").stages == []


def test_an_evaluator_trains_alone_on_frozen_vectors_from_a_file(tmp_path):
    (tmp_path / "glove.txt").write_text("what 3 0 4\nhow 0 2 0\nnowhere 1 1 1\n")
    vectors = {"vectors": "file", "vectors_from": str(tmp_path / "glove.txt"), "hidden_size": 32}
    settings = {"steps": 150, "batch_size": 32, "learning_rate": 0.01, "warmup_steps": 0}
    config = {"stages": ["fit_evaluator"], "evaluator": vectors, "fit_evaluator": settings}
    pairs = [
        (f"what n{i}", f"{word} m{i}", word == "what")
        for i in range(150)
        for word in ("what", "how")
    ]
    paraphraser = rbm_tf.train(config, data=pairs, model_dir=tmp_path / "model")

    alike, unlike = paraphraser.score(["what x"] * 2, ["what y", "how y"])
    assert alike > 0.8 > 0.2 > unlike
    folder = tmp_path / "model" / "evaluator"
    assert json.loads((folder / "vocabulary.json").read_text()) == ["what", "how"]
    table = load_arrays(folder / "fit_evaluator.npz")["word_vectors/embeddings"]
    np.testing.assert_allclose(table[:2], [[0.6, 0, 0.8], [0, 1, 0]])
    with pytest.raises(RbmError, match="no generator"):
        paraphraser.paraphrase(["what x"])
