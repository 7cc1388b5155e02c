"""Each format as users have stored it. A fixture must never be made again, nor edited."""

import json
import shutil
from pathlib import Path

import pytest

import rbm_tf
from rbm_tf.models.layers.building import named_weights
from rbm_tf.storage.manifest import FORMAT
from rbm_tf.storage.model_directory import ModelDirectory
from tests.tiny import enumerable_model

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(params=[f"format{number + 1}" for number in range(FORMAT)])
def stored(request):
    return FIXTURES / request.param


def test_it_answers_as_it_did(stored):
    answers = json.loads((stored / "answers.json").read_bytes())
    paraphraser = rbm_tf.Paraphraser.load(stored / "model")
    found = paraphraser.paraphrase(list(answers["paraphrases"]), n=2)
    assert [[[x.text, x.score] for x in row] for row in found] == [
        [[text, pytest.approx(score, abs=1e-3)] for text, score in row]
        for row in answers["paraphrases"].values()
    ]
    sources, targets, scores = zip(*answers["scores"], strict=True)
    assert paraphraser.score(sources, targets) == pytest.approx(scores, abs=1e-3)


def test_it_resumes_from_its_checkpoint(stored, tmp_path, caplog):
    caplog.set_level("INFO", "rbm_tf")
    directory = shutil.copytree(stored / "model", tmp_path / "model")
    rbm_tf.train(model_dir=directory)
    assert "reinforce: resuming at step 2" in caplog.messages
    progress = ModelDirectory(directory).read_manifest().stages["reinforce"]
    assert (progress.outcome, progress.step) == ("completed", 4)


def weight_shapes(architecture):
    model = enumerable_model({"generator": {"architecture": architecture, "layers": 2}})
    return {name: [*x.shape] for name, x in named_weights(model.generator.network).items()}


def test_the_baselines_keep_the_names_and_shapes_of_their_weights():
    for architecture, shapes in json.loads(
        (FIXTURES / "format1" / "shapes.json").read_bytes()
    ).items():
        assert weight_shapes(architecture) == shapes
