"""What the release stored, beyond the one model of tests/storage/test_formats.py."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

import rbm_tf
from rbm_tf.data.prepared import read_splits
from tests.compatibility import surface
from tests.compatibility.inputs import AWKWARD_PAIRS, TEXTS
from tests.compatibility.surface import RELEASE


def test_prepared_data_gives_back_every_character():
    splits = read_splits(RELEASE / "prepared")
    assert all(splits)
    assert sorted(pair for split in splits for pair in split) == sorted(AWKWARD_PAIRS)


@pytest.mark.parametrize("name", ["supervised", "irl"])
def test_a_stored_config_keeps_every_value(name, listed):
    path = RELEASE / name / "config.yaml"
    stored = surface.presets.flatten(yaml.safe_load(path.read_bytes()))
    assert stored.keys() == listed["settings"].keys()
    assert surface.resolved(path).items() >= stored.items()


def last_losses(directory, steps):
    stages = json.loads(Path(directory, "model.json").read_bytes())["stages"]
    assert all((x["outcome"], x["step"]) == ("completed", steps) for x in stages.values())
    return {name: x["validations"][-1]["scores"]["loss"] for name, x in stages.items()}


@pytest.mark.slow
def test_supervised_stages_resume_under_the_command_that_began_them(caplog, as_released):
    caplog.set_level("INFO", "rbm_tf")
    shutil.copytree(RELEASE / "supervised", "model")
    model = rbm_tf.train(RELEASE / "settings.yaml", model_dir="model")
    assert {"pretrain: resuming at step 1", "fit_evaluator: resuming at step 1"} <= {
        *caplog.messages
    }
    as_released("resumed supervised", last_losses("model", steps=3))
    as_released("resumed evaluator", model.score(TEXTS[:2], TEXTS[1::-1]))


@pytest.mark.slow
def test_inverse_rl_resumes_both_networks(caplog, as_released):
    caplog.set_level("INFO", "rbm_tf")
    shutil.copytree(RELEASE / "irl", "model")
    overrides = {"reinforce.minutes": None}
    model = rbm_tf.train(model_dir="model", init_from=RELEASE / "supervised", overrides=overrides)
    assert "reinforce: resuming at step 1" in caplog.messages
    as_released("resumed irl", last_losses("model", steps=6))
    as_released("resumed irl evaluator", model.score(TEXTS[:2], TEXTS[1::-1]))
