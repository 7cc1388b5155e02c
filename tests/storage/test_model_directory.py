import json

import numpy as np
import pytest

from rbm_tf import Paraphraser, RbmError
from rbm_tf.storage.model_directory import ModelDirectory


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.json", None, "not a model directory"),
        ("model.json", '{"format": 99}', "format 99 is newer .* upgrade"),
        ("model.json", "{", r"model\.json: damaged"),
        ("model.json", '{"format": 1, "generator": "../elsewhere"}', "damaged: generator"),
        ("config.yaml", None, r"config\.yaml"),
        ("config.yaml", "generator: {hidden_size: 3}", "does not fit"),
        ("generator/vocabulary.json", '["a"]', "does not fit"),
        ("generator/vocabulary.json", "[1]", "damaged"),
        ("generator/reinforce.npz", "", "damaged"),
        ("evaluator/fit_evaluator.npz", None, "No such file"),
    ],
)
def test_damage_is_named(model_copy, name, content, message):
    (model_copy / name).unlink()
    if content is not None:
        (model_copy / name).write_text(content)
    with pytest.raises(RbmError, match=message):
        Paraphraser.load(model_copy)


def test_a_pickle_among_the_weights_is_refused(model_copy):
    np.savez(model_copy / "generator/reinforce.npz", weight=np.array([{}], object))
    with pytest.raises(RbmError, match="pickle"):
        Paraphraser.load(model_copy)


def test_an_unknown_stage_lists_those_there_are(model_dir):
    with pytest.raises(RbmError, match=r"\(it has: pretrain, reinforce\)"):
        Paraphraser.load(model_dir, stage="fit_evaluator")


def test_one_trainer_at_a_time(tmp_path):
    with (
        ModelDirectory(tmp_path).locked(),
        pytest.raises(RbmError, match="another process"),
        ModelDirectory(tmp_path).locked(),
    ):
        pass


@pytest.mark.parametrize("name", ["config.yaml", "model.json"])
def test_a_directory_of_other_files_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text(json.dumps({"mine": True}))
    with (
        pytest.raises(RbmError, match=r"holds other files|not a model"),
        ModelDirectory(tmp_path).locked(),
    ):
        pass
    assert [path.name for path in tmp_path.iterdir()] == [name]
