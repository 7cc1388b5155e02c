"""A plug-in's module runs only when the user has named it. tests/conformance trains them."""

import re
import sys
from pathlib import Path

import pytest

import rbm_tf
from rbm_tf import Paraphraser, RbmError
from rbm_tf.config.presets import load_config
from rbm_tf.models.architectures import new_evaluator
from rbm_tf.models.model import Model
from rbm_tf.storage.manifest import Manifest, Progress
from rbm_tf.storage.model import save_part
from rbm_tf.storage.model_directory import ModelDirectory

EXAMPLE = Path(__file__).parents[1] / "own_networks.py"
FAULTY = """
class Unnamed(BagOfWords):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.more = keras.layers.Dense(1)
        self.more.build((None, 1))
"""


@pytest.fixture
def module(tmp_path, monkeypatch):
    """`mine`, in the working directory."""
    (tmp_path / "mine.py").write_text(EXAMPLE.read_text() + FAULTY)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("mine", None)


@pytest.fixture
def stored(module, tmp_path):
    config = load_config({"evaluator": {"architecture": "mine:BagOfWords", "options": {"size": 3}}})
    directory = ModelDirectory(tmp_path / "model")
    save_part(directory, Model(config, None, new_evaluator(config, ["a"], 0)), "evaluator", "w")
    directory.write_config(config)
    directory.write_manifest(Manifest(evaluator="w", stages={"fit_evaluator": Progress()}))
    (tmp_path / "pairs.tsv").write_text("source\ttarget\nit is a\tit is b\n")
    (tmp_path / "intents.csv").write_text("text,label\nit is a,b\n")
    del sys.modules["mine"]
    return directory.path


@pytest.mark.parametrize(
    "command",
    [
        "decode --model_dir=model text",
        "score --model_dir=model --input=pairs.tsv",
        "augment --model_dir=model --input=intents.csv --output=more.csv",
        "evaluate --model_dir=model --data=pairs.tsv",
        "export --model_dir=model --output_dir=served",
        "train --model_dir=model",
        "train --model_dir=new --init_from=model",
        "train --model_dir=new --init_from=model --config=demo",
        "score --model_dir=model --input=pairs.tsv --plugin=other",
    ],
)
def test_no_command_imports_what_only_a_directory_names(stored, rbm, command):
    status, _, error = rbm(*command.split())
    assert status == 2 and "--plugin=mine" in error
    assert "mine" not in sys.modules


def test_named_again_it_loads(stored, rbm):
    [score] = Paraphraser.load(stored, plugins=["mine"]).score(["it is a"], ["it is b"])
    status, out, _ = rbm("score", "--model_dir=model", "--input=pairs.tsv", "--plugin=mine")
    assert (status, out.split()[0]) == (0, f"{score:.4f}")
    with pytest.raises(RbmError, match="must be a list"):
        Paraphraser.load(stored, plugins="mine")


@pytest.mark.parametrize("options", [{}, {"size": 3, "more": 1}])
def test_its_options_cannot_change_on_resuming(stored, options):
    config = {"evaluator": {"architecture": "mine:BagOfWords", "options": options}}
    with pytest.raises(RbmError, match=r"was trained with evaluator\.options\."):
        rbm_tf.train(config, model_dir=stored)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"architecture": "absent:Network"}, "ModuleNotFoundError"),
        ({"architecture": "mine:Elman"}, r"not a subclass of rbm_tf\.plugins\.Evaluator"),
        ({"architecture": "mine:Unnamed"}, "give each of its layers and weights a name"),
        ({"architecture": "mine:BagOfWords", "options": {"depth": 2}}, "argument 'depth'"),
    ],
)
def test_a_faulty_plug_in_is_named_with_the_cause(module, settings, message):
    with pytest.raises(RbmError, match=message):
        rbm_tf.train(
            "demo", model_dir="new", overrides={"evaluator": settings, "synthetic_pairs": 99}
        )


def test_the_manual_shows_the_networks_that_are_tested():
    page = (EXAMPLE.parents[1] / "docs" / "plugins.md").read_text()
    assert (
        re.search(r"(?s)```python\n(.*?)```", page)[1] == EXAMPLE.read_text().partition("\n\n")[2]
    )
