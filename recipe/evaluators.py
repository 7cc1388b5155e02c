"""Prints how well evaluators agree with readers, on pairs that they were not trained on.

  python -m recipe.evaluators --data=DIR --reading=FOLDER [--split=test] MODEL ...

FOLDER is a marked reading from reading.py. Only the test has PAWS and people's ratings. The
minimal pairs are the same in both splits.
"""

import csv
import gzip
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from absl import app, flags
from scipy.stats import spearmanr

from rbm_tf.data.pairs import Pair, read_pairs
from rbm_tf.evaluation.metrics.classification import classification_scores
from rbm_tf.evaluation.tables import format_table
from recipe import lessons, reading, real_text
from recipe.marks import sheets

Scorer = Callable[[Sequence[str], Sequence[str]], Sequence[float]]
Row = TypeVar("Row")

_SHARE_OF_SOUND_ACCEPTED = 0.85
_NEAR_NINE_TENTHS = 0.85, 0.95
_MOST_PAIRS = 2000


def _scores(scorer: Scorer, pairs: Sequence[Sequence]) -> np.ndarray:
    return np.array(scorer([x[0] for x in pairs], [x[1] for x in pairs]))


def on_marks(scorer: Scorer, pairs: Sequence[Pair]) -> dict[str, float]:
    scores, is_sound = _scores(scorer, pairs), np.array([x.is_paraphrase for x in pairs])
    low, high = _NEAR_NINE_TENTHS
    near = is_sound[(scores >= low) & (scores <= high)]
    return {
        "Marked outputs: AUC": classification_scores(is_sound, scores)["auc"],
        f"Sound, of those that score {low} to {high}": 100 * near.mean() if near.size else np.nan,
    }


def on_minimal_pairs(scorer: Scorer, rows: Sequence[lessons.MinimalPair]) -> dict[str, float]:
    sound = _scores(scorer, [(x.source, x.sound) for x in rows])
    spoiled = _scores(scorer, [(x.source, x.spoiled) for x in rows])
    least = np.quantile(sound, 1 - _SHARE_OF_SOUND_ACCEPTED)
    return {"Minimal pairs: spoiled ones accepted": 100 * float(np.mean(spoiled >= least))}


def on_public_sets(scorer: Scorer, data: Path) -> dict[str, float]:
    paws = _some(read_pairs(data / "paws" / "dev.tsv"))
    accuracy = classification_scores([x.is_paraphrase for x in paws], _scores(scorer, paws))
    figures = {"PAWS: accuracy": accuracy["accuracy"]}
    for title, columns in (("ParaBank", ("meaning", "grammar")), ("ParaQuality", ("label",))):
        path = data / "open" / "judged" / f"{title.lower()}.tsv.gz"
        with gzip.open(path, "rt", encoding="utf-8", newline="") as stream:
            rows = _some(list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)))
        scores = _scores(scorer, [(x["source"], x["target"]) for x in rows])
        for column in columns:
            ratings = [float(x[column] or "nan") for x in rows]
            rho = spearmanr(scores, ratings, nan_policy="omit").statistic
            figures[f"{title}'s {column}: Spearman's ρ"] = 100 * rho
    return figures


def marked_pairs(folder: Path) -> list[Pair]:
    """The models' own outputs, without the controls, and without copies."""
    marks = {x: sheets.verdict(given).letter for x, given in sheets.read_marks(folder).items()}
    for known in reading.read_controls(folder).values():
        for row in known:
            del marks[row]
    return _some([Pair(*x, int(letter == "S")) for x, letter in marks.items() if letter != "C"])


def _some(rows: Sequence[Row]) -> list[Row]:
    return random.Random(1).sample(rows, min(len(rows), _MOST_PAIRS))


def main(arguments: list[str]) -> None:
    from recipe.loading import load

    given, columns = flags.FLAGS, []
    if len(arguments) < 2 or (given.split == "test" and not given.data):
        raise app.UsageError("name at least one model, and for the test --data")
    marked = marked_pairs(Path(given.reading))
    withheld = [
        x for name in ("words", "order") for x in lessons.minimal_pairs(name) if x.is_withheld
    ]
    for name in arguments[1:]:
        scorer = load(name).score
        public = on_public_sets(scorer, Path(given.data)) if given.split == "test" else {}
        columns.append(on_marks(scorer, marked) | on_minimal_pairs(scorer, withheld) | public)
    rows = [[title, *(f"{x[title]:.1f}" for x in columns)] for title in columns[0]]
    print(format_table(["Percent", *arguments[1:]], rows, 1))
    print(f"\n{len(marked):,} marked outputs, and {len(withheld):,} minimal pairs.")


if __name__ == "__main__":
    flags.DEFINE_string("reading", None, "A folder from recipe.reading, marked.", required=True)
    flags.DEFINE_string("data", None, "The folder of real text that README.md describes.")
    flags.DEFINE_enum("split", "tuning", real_text.SPLITS, "Tune on the first only.")
    app.run(main)
