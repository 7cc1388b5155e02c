import json
import shutil
import subprocess
import sys

import numpy as np
import pandas
import pytest

from rbm_tf import Paraphraser, RbmError
from rbm_tf.inference.options import _warn_once
from rbm_tf.storage.manifest import Manifest
from rbm_tf.storage.model import save_part
from rbm_tf.storage.model_directory import ModelDirectory
from tests.tiny import enumerable_model

TEXTS = ["How far is Oslo from Zanzibar?", "", "who founded acme", "Send 12 dollars to Quixote."]


def plain(answers):
    return [[(item.text, pytest.approx(item.score, abs=1e-4)) for item in x] for x in answers]


def pairs(answers):
    return [[(item.text, item.score) for item in found] for found in answers]


def test_answers_are_distinct_new_and_best_first(paraphraser):
    answers = paraphraser.paraphrase(TEXTS, n=5)
    assert [len(found) for found in answers] == [5, 0, 5, 5]
    assert [found.reason for found in answers] == [None, "the input is empty", None, None]
    for text, found in zip(TEXTS, answers, strict=True):
        assert len({text, *(item.text for item in found)}) == 1 + len(found)
        scores = [item.score for item in found]
        assert scores == sorted(scores, reverse=True)
        assert all(0 < score <= 1 for score in scores)
    assert answers[0][0].text[0].isupper()
    assert answers[2][0].text.islower()


@pytest.mark.parametrize("options", [{}, {"sample": True, "seed": 3, "top_k": 5}])
def test_batch_mates_change_no_answer(paraphraser, options):
    alone = [paraphraser.paraphrase([text], **options)[0] for text in TEXTS]
    assert pairs(paraphraser.paraphrase(TEXTS * 70, **options)) == plain(alone) * 70


def test_the_seed_decides_the_samples_and_they_score_as_a_search_would(paraphraser):
    first, other = (paraphraser.paraphrase(TEXTS, sample=True, seed=seed) for seed in (1, 2))
    assert first != other
    greedy = paraphraser.paraphrase(TEXTS[:1], n=1, sample=True, top_k=1)[0][0]
    searched = dict(pairs(paraphraser.paraphrase(TEXTS[:1], n=100))[0])
    assert greedy.score == pytest.approx(searched[greedy.text], abs=1e-4)


def test_a_minimum_score_cuts_the_list_short(paraphraser):
    [found] = paraphraser.paraphrase(TEXTS[:1], n=5)
    between = (found[1].score + found[2].score) / 2
    assert paraphraser.paraphrase(TEXTS[:1], n=5, min_score=between) == [found[:2]]


def test_phrases_to_keep_are_for_all_texts_or_for_each(paraphraser):
    texts = ["Who founded Acme?"] * 2
    free, kept = paraphraser.paraphrase(texts, n=99, keep=[[], ["who  founded"]])
    assert kept == [item for item in free if "Who founded" in item.text] != free
    many = [f"absent {number}" for number in range(5000)]
    assert paraphraser.paraphrase(texts, n=99, keep=[*many, "who founded"]) == [kept, kept]


@pytest.mark.parametrize("options", [{"beam_size": 128}, {"sample": True}])
def test_novelty_charges_for_each_pair_of_words_from_the_input(options):
    model = enumerable_model({"decode": {"skip_copies": False, "length_penalty": 0}})
    paraphraser = Paraphraser(model, "reference")
    free, charged = (
        dict(pairs(paraphraser.paraphrase(["a b"], n=128, novelty=novelty, **options))[0])
        for novelty in (0, 0.5)
    )
    assert {text.count("a b") for text in free} == {0, 1}
    expected = {text: p * np.exp(-1.5 * text.count("a b")) for text, p in free.items()}
    assert charged == pytest.approx(expected, rel=1e-4)


def test_scores_come_in_the_order_of_the_pairs(paraphraser):
    together = paraphraser.score(TEXTS, TEXTS[::-1])
    alone = [paraphraser.score([a], [b])[0] for a, b in zip(TEXTS, TEXTS[::-1], strict=True)]
    assert together == pytest.approx(alone, abs=1e-5)
    assert together[1] == together[2] == 0 < together[0] != together[3]
    assert paraphraser.score([], []) == paraphraser.paraphrase([]) == []


def test_a_cut_input_is_never_silent(paraphraser, caplog):
    # A barely trained model may stutter up to the limit, so only a blank is sure not to be cut.
    answers = paraphraser.paraphrase(["word " * 99, "word " * 100_000, ""], n=1)
    assert [found.truncated for found in answers] == [True, True, False]
    assert (answers[1], answers[1].reason) == ([], "the input is longer than 10,000 bytes")
    paraphraser.score(["short"], ["word " * 41])
    assert "reads 14 tokens and writes 14 at most, which is too few for 2 of" in caplog.text
    assert "reads 40 tokens at most, which is too few for 1 of" in caplog.text


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("one sentence", {}, "list of strings, not one str"),
        (["a", float("nan")], {}, r"texts\[1\] must be a string, not nan"),
        (["a"], {"n": 0}, "n must be a whole number from 1 to 128"),
        (["a"], {"beam_size": 10**6}, "beam_size must be"),
        (["a"], {"min_score": 50}, "min_score must be a number from 0 to 1, not 50"),
        (["a"], {"novelty": "high"}, "novelty must be"),
        (["a"], {"keep": "a"}, "keep must be a list of phrases, not one str"),
        (["a"], {"keep": ["a", 5]}, r"keep\[1\] must be a string"),
        (["a"], {"keep": [["a"], ["b"]]}, "2 lists of phrases, and there are 1 texts"),
        ({"text": ["a"]}, {}, "not a dict; pass the column"),
        (pandas.DataFrame({"text": ["a"]}), {}, "not a DataFrame; pass the column"),
        (["a"], {"avoid": "word"}, "avoid must be a list"),
        (["a"], {"length": "short"}, "length must be shorter or longer"),
        (["a"], {"sample": True, "temperature": 0}, "temperature must be"),
        (["a"], {"sample": True, "seed": -1}, "seed must be"),
    ],
)
def test_a_bad_argument_is_named(paraphraser, texts, options, message):
    with pytest.raises(RbmError, match=message):
        paraphraser.paraphrase(texts, **options)


def test_a_moved_model_alone_in_a_fresh_process_answers_as_it_did_when_saved(tmp_path):
    """The model in memory has never been near a file, so a weight that is not saved shows."""
    model = enumerable_model()
    rng = np.random.default_rng(1)
    for weight in model.evaluator.network.weights:
        weight.assign_add(rng.normal(0, 0.1, weight.shape))
    directory = ModelDirectory(tmp_path / "saved")
    directory.write_config(model.config)
    for part in ("generator", "evaluator"):
        save_part(directory, model, part, "initial")
    directory.write_manifest(Manifest(generator="initial", evaluator="initial"))
    shutil.move(directory.path, tmp_path / "moved")

    script = (
        "import json, sys, rbm_tf\n"
        "model, texts = rbm_tf.Paraphraser.load(sys.argv[1]), sys.argv[2:]\n"
        "found = [[(item.text, item.score) for item in x] for x in model.paraphrase(texts)]\n"
        "print(json.dumps([found, model.score(texts, texts[::-1])]))"
    )
    texts = ["a rare b", "B okapi"]
    command = [sys.executable, "-c", script, tmp_path / "moved", *texts]
    found, scores = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    in_memory = Paraphraser(model, "reference")
    assert [[tuple(item) for item in x] for x in found] == plain(in_memory.paraphrase(texts))
    assert all(found)
    assert scores == pytest.approx(in_memory.score(texts, texts[::-1]), abs=1e-5)


def test_an_option_that_would_do_nothing_gets_a_warning_and_an_answer(paraphraser, caplog):
    _warn_once.cache_clear()
    texts = ["Who founded Acme?"]
    assert paraphraser.paraphrase(texts, seed=3, top_k=2) == paraphraser.paraphrase(texts)
    assert caplog.messages == [f"{x} has no effect without sample" for x in ("top_k", "seed")]
