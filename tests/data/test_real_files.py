"""Other people's files, from the folder that RBM_TEST_DATA names. Skipped without it."""

import collections
import hashlib
import os
from pathlib import Path

import pytest

from rbm_tf.config.presets import load_config
from rbm_tf.data.pairs import read_pairs
from rbm_tf.data.prepared import prepare_splits, write_splits

DATA = Path(os.environ.get("RBM_TEST_DATA", ""))
QUORA = DATA / "quora/quora_duplicate_questions.tsv.gz"

pytestmark = pytest.mark.skipif(not os.environ.get("RBM_TEST_DATA"), reason="needs RBM_TEST_DATA")


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("formats/glue_qqp_dev.tsv", {1: 4, 0: 5}),
        ("formats/kaggle_train.csv", {1: 35, 0: 64}),
        ("formats/label_first_no_header.tsv", {1: 50, 0: 50}),
        ("formats/parallel.src", {None: 100}),
        ("formats/qqp_string_labels.jsonl", {1: 30, 0: 70}),
        ("formats/quora_duplicate_questions.tsv", {1: 71, 0: 128}),
        ("formats/src_trg.jsonl", {None: 100}),
        ("formats/tabs_named_csv.csv", {1: 36, 0: 63}),
        ("paws/dev.tsv", {1: 3539, 0: 4461}),
        ("twitter/labelled_test.tsv.gz", {1: 1539, 0: 6543}),
    ],
)
def test_files_read_with_no_flags(name, labels):
    assert collections.Counter(pair.label for pair in read_pairs(DATA / name)) == labels


def test_quora1_is_the_split_that_the_published_scores_used(tmp_path):
    splits, _ = prepare_splits([QUORA], load_config("quora1"))
    write_splits(splits, tmp_path)
    digests = {p.stem: hashlib.sha256(p.read_bytes()).hexdigest()[:12] for p in tmp_path.iterdir()}
    assert digests == {
        "train": "189f39ba6aba",
        "validation": "8b9c0a9ffb90",
        "test": "9f29ca57ae17",
    }


def test_quora2_has_no_overlap():
    _, report = prepare_splits([QUORA], load_config("quora2"))
    assert [counts.paraphrases for counts in report.counts.values()] == [50_000, 3_000, 10_000]
    assert report.counts["validation"].sentences_in_train == 0
    assert report.counts["test"].sentences_in_train == 0
