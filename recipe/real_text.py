"""The real sentences that models are read on. `make best` trains on none of them."""

import csv
import gzip
import itertools
import random
from pathlib import Path

import numpy as np

from rbm_tf.data.pairs import read_pairs
from rbm_tf.storage.model_directory import BUNDLED, ModelDirectory
from rbm_tf.storage.seen import fingerprints
from recipe.corpus.pairs import is_held_out

SPLITS = ("tuning", "test")


def read_banking(path: Path) -> list[tuple[str, str]]:
    """Each sentence with its intent."""
    with path.open(encoding="utf-8", newline="") as stream:
        return [(" ".join(row["text"].split()), row["category"]) for row in csv.DictReader(stream)]


def open_sentences(data: Path, name: str) -> list[str]:
    with gzip.open(data / "open" / "sentences" / f"{name}.txt.gz", "rt", encoding="utf-8") as lines:
        return [line.strip() for line in lines]


def _unseen_by_bundled(texts: list[str]) -> list[str]:
    """Its generator learned Quora's pairs, and would be flattered by those."""
    seen = ModelDirectory(BUNDLED).read_seen()
    assert seen is not None
    return list(itertools.compress(texts, ~np.isin(fingerprints(texts), seen)))


def drawn(data: Path, split: str, count: int) -> dict[str, list[str]]:
    """`count` sentences of each of four sets. Tuning has a like set for each set of the test."""
    if split == "test":
        quora = read_pairs(data / "quora" / "quora_duplicate_questions.tsv.gz")
        sets = {
            "Quora": _unseen_by_bundled([pair.source for pair in quora]),
            "BANKING77": [text for text, _ in read_banking(data / "banking77" / "test.csv")],
            "PAWS": [pair.source for pair in read_pairs(data / "paws" / "dev.tsv")],
            "NTREX": open_sentences(data, "ntrex_news"),
        }
    else:
        files = {"SQuAD": "squad_questions", "SGD": "sgd", "Wikipedia": "wikipedia"}
        sets = {k: [*filter(is_held_out, open_sentences(data, v))] for k, v in files.items()}
        # It is small, so all of it is kept for tuning.
        sets["TICO-19"] = open_sentences(data, "tico19")
    on_one_line = {k: sorted({" ".join(x.split()) for x in texts}) for k, texts in sets.items()}
    return {title: random.Random(1).sample(texts, count) for title, texts in on_one_line.items()}
