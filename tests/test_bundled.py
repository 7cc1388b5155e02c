"""What the bundled model promises, on sentences that its recipe does not hold."""

import json

import pytest

import rbm_tf
from rbm_tf.config.presets import load_config
from rbm_tf.storage.model_directory import BUNDLED, ModelDirectory
from recipe.bundle import SETTINGS

LONG = (
    "When the old ferry finally reached the harbor after a long and difficult night at sea, the"
    " passengers wanted to find a cheap place to eat, but almost every shop near the water was"
    " closed, so they decided to walk to the center of the town and ask someone there to help them"
    " buy some food before the next bus to the airport."
)


@pytest.fixture(scope="module")
def bundled():
    return rbm_tf.Paraphraser.load()


def test_it_is_small_and_has_the_recipes_settings():
    assert sum(path.stat().st_size for path in BUNDLED.rglob("*.*")) <= 25_000_000
    directory = ModelDirectory(BUNDLED)
    assert directory.read_config() == load_config(SETTINGS)
    assert len(directory.read_words("generator")) + 4 >= 16_000


def test_the_command_answers_with_no_model_named_and_as_python_does(rbm, bundled):
    question = "How far is Earth from the Sun?"
    status, stdout, _ = rbm("decode", "--format=jsonl", question)
    texts = [item["text"] for item in json.loads(stdout)["paraphrases"]]
    assert (status, texts) == (0, [item.text for item in bundled.paraphrase([question])[0]])
    assert texts and all("Earth" in text and text.endswith("?") for text in texts)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("I want to send $1,000 to Zorblat in the U.S. right away.", ["$1,000", "Zorblat", "U.S."]),
        ("Please book a cheap flight from {origin} to [city].", ["{origin}", "[city]"]),
        ("How can I begin learning C++ and Python 3.11?", ["C++", "3.11"]),
        ("Show me the latest photos of José in 東京 🎉", ["José", "東京", "🎉"]),
        ("Tell a@example.org to look at https://example.org/x", ["a@example.org", "example.org/x"]),
        ("i don't want to buy a new phone", ["phone"]),
        ("> How do I reset the <i>main</i> password of %1$s?", ["> ", "<i>main</i>", "%1$s"]),
        ("Please call the Green Valley Clinic at +1 (555) 010-0100.", ["Green Valley Clinic"]),
        (LONG, ["ferry", "airport"]),
    ],
)
def test_it_keeps_what_has_no_synonym_and_the_kind_of_sentence(bundled, text, kept):
    [found] = bundled.paraphrase([text])
    assert found, found.reason
    for item in found:
        assert all(part in item.text for part in kept), item.text
        assert item.text.endswith("?") == text.endswith("?")
        assert item.text.islower() == text.islower()


def test_its_evaluator_prefers_a_paraphrase_to_the_same_words_spoiled(bundled):
    others = [
        "How do I get from Paris to Rome by train?",
        "train I to How Rome by from can travel Paris?",
        "How can I travel from Paris to Berlin by train?",
        "Why can I travel from Paris to Rome by train?",
    ]
    good, *bad = bundled.score(["How can I travel from Paris to Rome by train?"] * 4, others)
    assert good > 0.5 > max(bad)


def test_it_adapts_to_pairs_with_their_new_words(tmp_path):
    pairs = [(f"Please cancel order {n}.", f"Please zorp order {n}.") for n in range(120)]
    settings = {"stages": ["pretrain"], "pretrain": {"steps": 40, "learning_rate": 0.005}}
    adapted = rbm_tf.train(model_dir=tmp_path, data=pairs, init_from="bundled", overrides=settings)
    [found] = adapted.paraphrase(["Please cancel order 777."])
    assert "Please zorp order 777." in [item.text for item in found]
