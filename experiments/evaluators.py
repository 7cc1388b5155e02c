"""Prints how easily evaluators are fooled, beside their accuracy on labelled pairs.

  python -m experiments.evaluators --data=runs/data/quora2 --paws=dev.tsv MODEL_DIR...

Each probe of probes.py corrupts the sentences of a held-out split, and is accepted when the pair
of the two scores above 0.5.
"""

import random
from collections.abc import Sequence
from statistics import fmean

from absl import app, flags

from experiments.probes import KINDS
from rbm_tf import Paraphraser
from rbm_tf.data.pairs import Pair, read_pairs
from rbm_tf.data.prepared import read_splits
from rbm_tf.evaluation.metrics.classification import classification_scores
from rbm_tf.evaluation.tables import format_table
from rbm_tf.training.planning.examples import labelled, sentences_of

_MOST_OF_A_KIND = 1000


def probe_pairs(sentences: Sequence[str]) -> dict[str, list[Pair]]:
    """The same pairs for every evaluator. A kind that fits no sentence is left out."""
    rng = random.Random(1)
    shuffled = rng.sample(distinct := sorted(set(sentences)), len(distinct))
    by_kind = {}
    for kind, corrupt in KINDS.items():
        made = [Pair(text, other, 0) for text in shuffled if (other := corrupt(text, rng))]
        if made:
            by_kind[kind] = made[:_MOST_OF_A_KIND]
    return by_kind


def comparison(models: dict[str, Paraphraser], labelled_pairs: dict[str, list[Pair]]) -> str:
    """A column for each model. The probes are made from the first of `labelled_pairs`."""

    def scores(model: Paraphraser, pairs: list[Pair]) -> list[float]:
        return model.score([pair.source for pair in pairs], [pair.target for pair in pairs])

    rows = []
    for name, pairs in labelled_pairs.items():
        labels = [int(pair.is_paraphrase) for pair in pairs]
        found = [classification_scores(labels, scores(x, pairs)) for x in models.values()]
        figures = (f"{x['balanced_accuracy']:.1f}" for x in found)
        rows.append([f"{name}: balanced accuracy", f"{len(pairs):,}", *figures])
    for kind, pairs in probe_pairs(sentences_of(next(iter(labelled_pairs.values())))).items():
        accepted = (fmean(score > 0.5 for score in scores(x, pairs)) for x in models.values())
        rows.append([f"Accepts: {kind}", f"{len(pairs):,}", *(f"{100 * x:.1f}" for x in accepted)])
    return format_table(["Percent", "Pairs", *models], rows, 1)


def main(arguments: list[str]) -> None:
    if len(arguments) < 2:
        raise app.UsageError("name at least one model directory")
    split = getattr(read_splits(flags.FLAGS.data), flags.FLAGS.split)
    pairs = {flags.FLAGS.split.capitalize(): labelled(split)}
    if flags.FLAGS.paws:
        pairs["PAWS"] = read_pairs(flags.FLAGS.paws)
    print(
        comparison(
            {path: Paraphraser.load(path, precision="float32") for path in arguments[1:]}, pairs
        )
    )


if __name__ == "__main__":
    flags.DEFINE_string("data", None, "A directory from rbm prepare.", required=True)
    flags.DEFINE_enum("split", "validation", ["validation", "test"], "Tune on the first only.")
    flags.DEFINE_string("paws", None, "The labelled pairs of PAWS.")
    app.run(main)
