"""What the model named best promises, on its real bases."""

import json
import os
import re
from pathlib import Path

import pytest

import rbm_tf
from rbm_tf.config.settings import PARTS
from rbm_tf.storage.model_directory import SHIPPED, ModelDirectory

pytestmark = pytest.mark.real_models

DECLINED_CASES = {"short-reply", "foreign-invented"}
RULES = {
    "contains": lambda text, parts: all(part in text for part in parts),
    "starts_with": str.startswith,
    "matches": lambda text, pattern: re.search(pattern, text),
    "not_matches": lambda text, pattern: not re.search(pattern, text),
    "balanced": lambda text, pairs: all(
        text.count(a) % 2 == 0 if a == b else text.count(a) == text.count(b) for a, b in pairs
    ),
}


@pytest.fixture(scope="module")
def best(hub_folder):
    config = ModelDirectory(SHIPPED["best"]).read_config()
    for part in PARTS:
        hub_folder(getattr(config, part).pretrained)
    return rbm_tf.Paraphraser.load("best")


@pytest.mark.parametrize("name", SHIPPED)
def test_the_inputs_that_once_failed(best, name):
    if "RBM_TEST_DATA" not in os.environ:
        pytest.skip("RBM_TEST_DATA is not set")
    path = Path(os.environ["RBM_TEST_DATA"]).with_name("cases") / "sentences.jsonl"
    cases = [*map(json.loads, path.read_text(encoding="utf-8").splitlines())]
    model = best if name == "best" else rbm_tf.Paraphraser.load(name)
    for case, found in zip(cases, model.paraphrase(x["text"] for x in cases), strict=True):
        assert len(found) >= case["must"].pop("min_count", 0), case["id"]
        if name == "best":
            assert bool(found) == (case["id"] not in DECLINED_CASES), case["id"]
        for rule, wanted in case["must"].items():
            assert all(RULES[rule](x.text, wanted) for x in found), (case["id"], found)


def test_it_declines_rather_than_guess(best):
    texts = ["Lisbon", "Marta Oyelaran", "of the", "Kde je moje objednávka?", "Где вокзал?"]
    for found in best.paraphrase(texts):
        assert not found and found.reason


def test_a_polite_no_stays_one(best):
    [found] = best.paraphrase(["no thanks"])
    assert found[0].text.replace(",", "") == "no thank you"


def test_its_evaluator_tells_opposites_and_roles_apart(best):
    rows = [
        ("Enable dark mode.", "Turn on dark mode.", "Disable dark mode."),
        ("I want to buy shares.", "I would like to purchase shares.", "I want to sell shares."),
        ("Ana paid Tom on Monday.", "On Monday, Ana paid Tom.", "On Monday, Tom paid Ana."),
    ]
    sources, sound, spoiled = zip(*rows, strict=True)
    assert min(best.score(sources, sound)) > 0.7 and max(best.score(sources, spoiled)) < 0.3
