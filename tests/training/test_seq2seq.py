"""The `seq2seq` preset, on a synthetic task: writing Russian dates as numbers."""

import itertools

import pytest

import rbm_tf
from rbm_tf.data.prepared import read_splits
from rbm_tf.storage.model_directory import ModelDirectory

MONTHS = {"Мая": "05", "Июня": "06", "Июля": "07", "Марта": "03"}
PAIRS = [
    (f"{day} {month} {year} г", f"{year}/{MONTHS[month]} {day}")
    for day, month, year in itertools.product(range(10, 30), MONTHS, range(70, 80))
]
SMALL = {
    "generator": {
        "embedding_size": 16,
        "hidden_size": 32,
        "attention_size": 32,
        "max_source_length": 14,
        "max_target_length": 9,
        "dropout": 0,
    },
    "pretrain": {"steps": 250, "batch_size": 24, "learning_rate": 0.02, "warmup_steps": 10},
    "reinforce.steps": 2,
}


@pytest.mark.slow
def test_it_learns_a_directed_task_character_by_character(tmp_path):
    paraphraser = rbm_tf.train("seq2seq,rl_rouge", data=PAIRS, model_dir=tmp_path, overrides=SMALL)
    sources, targets, _ = zip(*read_splits(tmp_path / "data").test, strict=True)
    outputs = [found[0].text for found in paraphraser.paraphrase(sources, n=1)]
    assert len(outputs) >= 20
    assert sum(map(str.__eq__, outputs, targets)) >= 0.9 * len(outputs)
    assert (
        ModelDirectory(tmp_path).read_manifest().stages["reinforce"].validations[0].scores["reward"]
        > 0.8
    )
