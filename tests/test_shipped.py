"""The shipped models' names and files. tests/real_models runs the one that downloads."""

import pickle
import shutil
from pathlib import Path

import pytest

import rbm_tf
from rbm_tf.config.presets import load_config
from rbm_tf.config.settings import PARTS
from rbm_tf.storage import model_directory
from rbm_tf.storage.model_directory import BUNDLED, SHIPPED, ModelDirectory
from rbm_tf.training.planning.plan import make_plan

RECIPE = Path(__file__).parents[1] / "recipe" / "configs" / "best"
TEXT = "Who founded Zorblat?"


@pytest.fixture
def tiny_best(model_dir, tmp_path, monkeypatch):
    """The name leads to a tiny model, from an empty working directory."""
    monkeypatch.setitem(model_directory.SHIPPED, "best", model_dir)
    monkeypatch.chdir(tmp_path)


def test_all_the_weights_come_to_60_mb_at_most():
    files = [path for folder in SHIPPED.values() for path in folder.rglob("*.*")]
    assert sum(path.stat().st_size for path in files) <= 60_000_000


def test_best_has_the_recipes_settings_and_bases():
    best = ModelDirectory(SHIPPED["best"])
    config, recipe = best.read_config(), load_config(RECIPE / "model.yaml")
    assert config.model_dump(exclude={*PARTS}) == recipe.model_dump(exclude={*PARTS})
    assert config.generator == load_config(RECIPE / "writer-1.yaml").generator
    assert config.evaluator == load_config(RECIPE / "evaluator-1.yaml").evaluator


def test_the_name_works_for_commands_and_in_python(tiny_best, rbm, model_dir, paraphraser):
    assert rbm_tf.Paraphraser.load("best").paraphrase([TEXT]) == paraphraser.paraphrase([TEXT])
    by_name, by_path = (rbm("decode", f"--model_dir={x}", TEXT) for x in ("best", model_dir))
    assert by_name[:2] == by_path[:2] and by_name[0] == 0


def test_a_copy_finds_a_shipped_model_wherever_that_is_installed(
    tiny_best, model_copy, paraphraser
):
    SHIPPED["best"] = model_copy
    stored = pickle.dumps(rbm_tf.Paraphraser.load("best"))
    SHIPPED["best"] = model_copy.rename(model_copy.with_name("moved"))
    Path("best").mkdir()
    assert pickle.loads(stored).score([TEXT], [TEXT]) == paraphraser.score([TEXT], [TEXT])


@pytest.mark.parametrize("name", SHIPPED)
def test_a_directory_of_that_name_wins_and_a_path_is_never_a_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert ModelDirectory.named(name).path == SHIPPED[name]
    assert ModelDirectory.named(Path(name)).path == Path(name)
    assert ModelDirectory.named(f"./{name}").path == Path(name)
    Path(name).mkdir()
    assert ModelDirectory.named(name).path == Path(name)


def test_a_directory_that_hides_a_shipped_model_is_named_as_the_cause(tiny_best, rbm):
    Path("best").mkdir()
    status, _, stderr = rbm("decode", "--model_dir=best", TEXT)
    assert status == 2 and "hides the shipped model" in stderr


@pytest.mark.parametrize("run", ["best", "best/tuned"])
def test_a_run_named_best_resumes_from_the_shipped_model(tiny_best, rbm, run):
    command = "train", "--init_from=best", f"--model_dir={run}", "--set=stages=[pretrain]"
    assert rbm(*command, "--set=pretrain.steps=1")[0] == 0
    status, _, stderr = rbm(*command)
    assert status == 0 and "ended already" in stderr


def test_init_from_bundled_is_the_shipped_model_beside_such_a_directory(
    model_dir, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(model_dir, "bundled")
    plan = make_plan(
        None, {"stages": ["pretrain"], "synthetic_pairs": 60}, "new", None, None, "bundled", None
    )
    assert plan.origin.directory.path == BUNDLED


def test_the_package_is_never_written_to(tiny_best, rbm):
    status, _, stderr = rbm("standalone", "--model_dir=best")
    assert status == 2 and "--init_from=best" in stderr
