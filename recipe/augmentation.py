"""Prints what `rbm augment` adds to an intent classifier that has five examples of each intent.

  python -m recipe.augmentation --banking=DIR [--split=test] [MODEL_DIR]

Validation scores on the training sentences that were not drawn, and draws with other seeds.
"""

import collections
import csv
import random
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from absl import app, flags
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import rbm_tf
from rbm_tf.evaluation.tables import format_table
from recipe.real_text import read_banking

Examples = list[tuple[str, str]]

_EXAMPLES_PER_INTENT = 5
_SEEDS = {"test": range(10), "validation": range(100, 104)}
_BASELINES = ("No augmentation", "Duplication", "Random word edits")


def draw(examples: Examples, count: int, seed: int) -> Examples:
    """`count` of each intent. A larger count draws the same ones, and more."""
    by_intent = collections.defaultdict(list)
    for example in random.Random(seed).sample(examples, len(examples)):
        by_intent[example[1]].append(example)
    return [example for rows in by_intent.values() for example in rows[:count]]


def edited(text: str, rng: random.Random) -> str:
    """With one word dropped, or two swapped."""
    words = text.split()
    if len(words) > 1:
        first, second = rng.sample(range(len(words)), 2)
        words[first], words[second] = words[second], words[first] * (rng.random() < 0.5)
    return " ".join(filter(None, words))


def accuracy(train: Examples, test: Examples) -> float:
    words = TfidfVectorizer(ngram_range=(1, 2))
    classifier = make_pipeline(words, LogisticRegression(C=10, max_iter=1000))
    classifier.fit(*zip(*train, strict=True))
    return 100 * classifier.score(*zip(*test, strict=True))


def paired_interval(ours: list[float], theirs: list[float]) -> str:
    """The mean difference, and its 95% interval by Student's t."""
    low, high = stats.ttest_rel(ours, theirs).confidence_interval()
    return f"{np.mean(ours) - np.mean(theirs):+.2f} [{low:.2f}, {high:.2f}]"


def _augmented(examples: Examples, model_dir: str | None, n: int) -> Examples:
    with tempfile.TemporaryDirectory() as folder:
        given, made = Path(folder, "given.csv"), Path(folder, "made.csv")
        with given.open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows([("text", "category"), *examples])
        rbm_tf.augment(given, made, model_dir=model_dir, n=n)
        return read_banking(made)


def main(arguments: list[str]) -> None:
    given, model_dir = flags.FLAGS, next(iter(arguments[1:]), None)
    pool, rng = read_banking(Path(given.banking, "train.csv")), random.Random(1)
    held_out = read_banking(Path(given.banking, "test.csv")) if given.split == "test" else None
    methods: dict[str, Callable[[Examples], Examples]] = {
        "No augmentation": lambda rows: rows,
        "Duplication": lambda rows: rows * (1 + given.n),
        "Random word edits": lambda rows: rows + [(edited(x, rng), y) for x, y in rows * given.n],
        "`rbm augment`": lambda rows: _augmented(rows, model_dir, given.n),
    }
    scores, sizes = collections.defaultdict(list), collections.defaultdict(list)
    for seed in _SEEDS[given.split]:
        few, one_more = (draw(pool, _EXAMPLES_PER_INTENT + extra, seed) for extra in (0, 1))
        test = held_out or sorted(set(pool) - set(one_more))
        trains = {name: method(few) for name, method in methods.items()}
        for name, train in (trains | {"One more real example": one_more}).items():
            scores[name].append(accuracy(train, test))
            sizes[name].append(len(train))
    best = max(_BASELINES, key=lambda name: np.mean(scores[name]))
    rows = []
    for name, found in scores.items():
        gain = "" if name == best else paired_interval(found, scores[best])
        rows.append([name, f"{np.mean(sizes[name]):,.0f}", f"{np.mean(found):.2f}", gain])
    print(format_table(["Training data", "Rows", "Accuracy", f"Against: {best.lower()}"], rows, 1))


if __name__ == "__main__":
    usage = "The folder with BANKING77's train.csv and test.csv."
    flags.DEFINE_string("banking", None, usage, required=True)
    flags.DEFINE_enum("split", "validation", list(_SEEDS), "Tune on validation only.")
    flags.DEFINE_integer("n", 3, "The most new rows for each example.", lower_bound=1)
    app.run(main)
