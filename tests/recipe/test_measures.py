import importlib.util
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest

import rbm_tf
from rbm_tf import Paraphraser
from rbm_tf.config.presets import load_config
from rbm_tf.data.pairs import Pair
from rbm_tf.storage.arrays import load_arrays, save_arrays
from rbm_tf.storage.model import load_model
from rbm_tf.storage.model_directory import ModelDirectory
from recipe import augmentation
from recipe.average import average
from recipe.bundle import bundle
from recipe.entailment import batches_of_one_length
from recipe.join import current_weights, join
from recipe.judges import STAND_INS, Judges, is_reworded
from recipe.measure import overlap, verdicts
from recipe.systems import system
from tests.conformance.architectures import settings

SOURCE = "How can I learn to play the guitar?"


@pytest.mark.parametrize(
    ("output", "counts"),
    [("", False), ("in May, we go", False), ("We go, in May.", False), ("We leave in May", True)],
)
def test_commas_case_and_order_are_no_rewording(output, counts):
    assert is_reworded("We go in May", output) == counts


def test_no_answer_counts_as_a_copy_and_never_reaches_the_judges():
    scores = overlap([Pair(SOURCE, "What is the best way to learn guitar?", 1)], [""])
    assert (scores["answered"], scores["self_bleu4"]) == (0, 100)
    pairs = [Pair("a b", "", None), Pair("a b", "b a", None), Pair("a b", "a c", None)]
    found = verdicts(lambda asked: ["passes"] * len(asked), pairs)
    assert found == ["no answer", "no answer", "passes"]


def test_batches_hold_every_row_once_and_one_length():
    rows = [[0] * length for length in [3, 700, 3, 700, 2000]]
    assert list(batches_of_one_length(rows)) == [[0, 2], [1], [3], [4]]


@pytest.mark.slow
@pytest.mark.skipif(not importlib.util.find_spec("transformers"), reason="needs the encoder extra")
def test_real_judges_tell_the_three_cases_apart_and_remember(tmp_path):
    outputs = ["How do I learn to play guitar?", "How can I learn to swim?", "the I to guitar How"]
    pairs = [Pair(SOURCE, output, None) for output in outputs]
    program = (
        "from pathlib import Path; from recipe.judges import *;"
        f"Judges(STAND_INS, Path({str(tmp_path)!r}))({pairs!r})"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    absent = STAND_INS._replace(language="no/model")
    assert Judges(absent, tmp_path)(pairs) == ["passes", "other meaning", "not fluent"]


def test_a_bundle_scores_as_its_origin_and_takes_settings(model_dir, paraphraser, tmp_path):
    origin, output = ModelDirectory(model_dir), ModelDirectory(tmp_path / "bundle")
    bundle({"generator": origin, "evaluator": origin}, origin.read_config(), [SOURCE], output)
    pair = ["Who founded Acme?"], ["Who started Acme?"]
    scores = Paraphraser.load(output.path).score(*pair)
    np.testing.assert_allclose(scores, paraphraser.score(*pair), atol=0.01)
    asked = [Pair("Who founded Acme?", "", 1)]
    assert system(str(output.path), tmp_path)(asked) != [""]
    assert system(f"{output.path}:decode.min_score=1", tmp_path)(asked) == [""]


def test_a_joined_model_has_each_origins_network_and_the_given_settings(tmp_path):
    origins, rng = {}, np.random.default_rng(0)
    for part, kind in (("generator", "bart"), ("evaluator", "deberta")):
        rbm_tf.train(
            {"stages": [], part: settings(part, kind, tmp_path)}, model_dir=tmp_path / part
        )
        origins[part] = ModelDirectory(tmp_path / part)
        path = origins[part].weights(part, "pretrained")
        save_arrays(path, {k: rng.normal(0, 0.1, x.shape) for k, x in load_arrays(path).items()})
    config = load_config({"decode": {"min_score": 0.25}})
    join(origins, config, ModelDirectory(tmp_path / "joined"))
    joined = load_model(ModelDirectory(tmp_path / "joined"))
    assert joined.config.decode.min_score == 0.25
    for part, origin in origins.items():
        pairs = zip(*(x.network(part).weights for x in (joined, load_model(origin))), strict=True)
        assert all(np.allclose(ours, theirs, atol=1e-3) for ours, theirs in pairs)


def test_an_averaged_evaluator_has_the_mean_of_each_weight(model_copy, tmp_path):
    one, other = map(ModelDirectory, (model_copy, shutil.copytree(model_copy, tmp_path / "other")))
    arrays = load_arrays(current_weights(one, "evaluator"))
    save_arrays(current_weights(other, "evaluator"), {k: 3 * x for k, x in arrays.items()})
    average([one, other], output := ModelDirectory(tmp_path / "mean"))
    assert load_model(output).names == ["evaluator"]
    for name, mean in load_arrays(current_weights(output, "evaluator")).items():
        np.testing.assert_allclose(mean, 2 * arrays[name], rtol=1e-5)


def test_one_more_example_adds_to_the_same_draw():
    pool = [(f"text {i}", f"intent {i % 3}") for i in range(60)]
    few, more = (augmentation.draw(pool, count, seed=4) for count in (5, 6))
    assert (len(few), len(more)) == (15, 18)
    assert set(few) < set(more)


def test_an_edit_drops_a_word_or_swaps_two():
    rng = random.Random(0)
    assert {augmentation.edited("a b", rng) for _ in range(40)} == {"a", "b", "b a"}


def test_a_paired_interval_on_worked_numbers():
    # The differences are 1, 2 and 3: a standard error of 0.577, and t is 4.303.
    assert augmentation.paired_interval([11, 22, 33], [10, 20, 30]) == "+2.00 [-0.48, 4.48]"
