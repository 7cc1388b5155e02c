"""Whole runs. Each architecture takes part, and words and subwords meet in both directions."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import rbm_tf
from rbm_tf.inference.export import export
from rbm_tf.inference.options import Options
from rbm_tf.storage.model_directory import ModelDirectory
from tests.conformance.architectures import EVALUATORS, GENERATORS, PLUGIN, settings
from tests.conformance.replay import assert_same_steps
from tests.inference.test_export import CLIENT, SERVER_OPS

# Adam would blow the rounding of a gradient near zero up to a whole step.
STAGE = {"optimizer": "adagrad", "learning_rate": 0.3, "warmup_steps": 0, "batch_size": 5}
STAGE |= {"validation_examples": 10}
LEAVE_ONE_OUT = {"advantage": "leave_one_out", "samples": 3}
IRL = {"first_evaluator_steps": 1, "evaluator_steps": 1, "generator_steps": 1, "curriculum": False}
TEXTS = ["How far is Oslo from Lima?", "who founded acme"]


@pytest.mark.slow
class Conformance:
    generator: str
    evaluator: str
    reinforce = LEAVE_ONE_OUT
    full_fine_tuning = False

    @pytest.fixture(scope="class")
    @classmethod
    def run(cls, tmp_path_factory):
        folder = tmp_path_factory.mktemp("run")
        config = {
            part: settings(part, getattr(cls, part), folder) for part in ("generator", "evaluator")
        }
        if cls.full_fine_tuning:
            config = {part: x | {"fine_tuning": "full"} for part, x in config.items()}
        config |= {
            "synthetic_pairs": 200,
            "pretrain": STAGE | {"steps": 60, "checkpoint_every": 58},
            "fit_evaluator": STAGE | {"steps": 4, "checkpoint_every": 2},
            "reinforce": STAGE
            | {"steps": 2, "checkpoint_every": 1, "select_by": "last"}
            | cls.reinforce,
            "decode": {"evaluator_weight": 0.5},
        }
        return folder / "model", rbm_tf.train(config, model_dir=folder / "model")

    def test_pre_training_learns(self, run):
        first, last = ModelDirectory(run[0]).read_manifest().stages["pretrain"].validations
        assert last.scores["loss"] < first.scores["loss"] - 0.05

    def test_tensorboard_has_curves_and_words(self, run):
        events = EventAccumulator(str(run[0] / "tensorboard" / "reinforce")).Reload().Tags()
        assert {"paraphrases", "reinforce_train/reward"} <= set(events["tensors"])
        assert "q_values/1" in events["images"]

    def test_it_resumes_exactly(self, run):
        assert_same_steps(run[0])

    def test_xla_takes_the_same_steps(self, run):
        assert_same_steps(run[0], "xla", tolerance=0.01)

    def test_two_devices_take_the_same_steps(self, run):
        command = [sys.executable, "-m", "tests.conformance.replay", run[0]]
        child = subprocess.run(
            command, cwd=Path(__file__).parents[2], capture_output=True, text=True
        )
        assert child.returncode == 0, child.stderr[-3000:]

    def test_samples_follow_the_seed_and_the_text_alone(self, run):
        def texts(sources, seed):
            return [x.text for x in run[1].paraphrase(sources, sample=True, seed=seed)[0]]

        assert texts(TEXTS, 1) == texts(TEXTS[:1], 1) != texts(TEXTS, 2)
        assert len(texts(TEXTS, 1)) == 3

    def test_novelty_charges_for_following_the_source(self, run):
        def scores(sources, novelty):
            answers = run[1].paraphrase(sources, n=32, novelty=novelty, sample=True, top_k=30)
            return {(row, x.text): x.score for row, found in enumerate(answers) for x in found}

        # Its own outputs are what so small a model is likeliest to follow.
        sources = [text for _, text in scores(TEXTS[:1], 0)]
        free, charged = scores(sources, 0), scores(sources, 1)
        ratios = [charged[key] / score for key, score in free.items()]
        assert min(ratios) < 0.99 and max(ratios) < 1.0001

    def test_an_export_stands_alone_on_a_servers_ops_and_answers_alike(self, run, tmp_path):
        saved = export(str(run[0]), None, str(tmp_path), Options(2), [PLUGIN])
        requests = {
            "texts": ["serving_default", {"text": TEXTS}],
            "scores": ["score", {"source": TEXTS, "target": TEXTS[::-1]}],
        }
        bases = {x: x.with_suffix(".away") for x in run[0].parent.iterdir() if x != run[0]}
        for base, away in bases.items():
            shutil.move(base, away)
        child = subprocess.run(
            [os.environ.get("RBM_SERVER_PYTHON", sys.executable), "-c", CLIENT, saved],
            input=json.dumps([requests, ["texts"] * 6, []]),
            cwd=Path(__file__).parents[2],
            capture_output=True,
            text=True,
        )
        for base, away in bases.items():
            shutil.move(away, base)
        assert child.returncode == 0, child.stderr[-3000:]
        served = json.loads(child.stdout.splitlines()[-1])
        assert set(served["ops"]) - set(SERVER_OPS) == set()
        exact = rbm_tf.Paraphraser.load(run[0], plugins=[PLUGIN], precision="float32")
        expected = [[x.text for x in found] for found in exact.paraphrase(TEXTS, n=2)]
        for answer in [served["texts"], *(answer for _, answer in served["at once"])]:
            assert [[*filter(None, row)] for row in answer["paraphrases"]] == expected
        assert any(expected)
        assert served["scores"]["score"] == pytest.approx(exact.score(TEXTS, TEXTS[::-1]), abs=1e-4)


class TestBart(Conformance):
    generator, evaluator = "bart", "deberta"


class TestT5WithThePapersRollouts(Conformance):
    generator, evaluator = "t5", "contextual"
    reinforce = {"rollouts": 1}  # noqa: RUF012


class TestFlanInFullByInverseRl(Conformance):
    generator, evaluator, full_fine_tuning = "flan", "bert", True
    reinforce = LEAVE_ONE_OUT | {
        "reward": "irl",
        "checkpoint_every": 2,
        "irl": IRL | {"optimizer": "adagrad", "batch_size": 5},
    }


class TestPointer(Conformance):
    generator, evaluator = "pointer", "roberta"


class TestAttentive(Conformance):
    generator, evaluator = "attentive", "decomposable"


class TestResidualLstm(Conformance):
    generator, evaluator = "residual_lstm", "plugin"


class TestVae(Conformance):
    generator, evaluator = "vae", "plugin"


class TestPlugins(Conformance):
    generator, evaluator = "plugin", "plugin"


@pytest.mark.slow
def test_every_stage_resumes_exactly_in_mixed_int8(tmp_path):
    steps = STAGE | {"steps": 2, "checkpoint_every": 1}
    config = {
        "precision": "mixed_int8",
        "synthetic_pairs": 200,
        "generator": settings("generator", "bart", tmp_path),
        "evaluator": settings("evaluator", "deberta", tmp_path),
        "pretrain": steps,
        "fit_evaluator": steps,
        "reinforce": steps | LEAVE_ONE_OUT | {"select_by": "last"},
    }
    rbm_tf.train(config, model_dir=tmp_path / "model")
    assert_same_steps(tmp_path / "model")


def test_no_architecture_is_left_out():
    suites = Conformance.__subclasses__()
    assert {suite.generator for suite in suites} == set(GENERATORS)
    assert {suite.evaluator for suite in suites} == set(EVALUATORS)
