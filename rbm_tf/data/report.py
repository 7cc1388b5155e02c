"""What `rbm prepare` tells about the splits that it made."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rbm_tf.config.settings import Config
from rbm_tf.data.links import UNLABELLED, Links
from rbm_tf.data.reading.skipped import Skipped
from rbm_tf.data.splits import Splits


class Input(NamedTuple):
    """One file that was read."""

    name: str
    pairs: int
    skipped: Skipped


class Counts(NamedTuple):
    """One split. The shares are None for the training split and for an empty one."""

    paraphrases: int
    negatives: int
    unlabelled: int  # Among the paraphrases.
    sentences_in_train: float | None  # Of its distinct sentences, in any training pair.
    sources_in_train: float | None  # Of its paraphrase pairs' sources, in a training paraphrase.


@dataclasses.dataclass(frozen=True)
class Report:
    """Counts, what was dropped and why, and the overlap between splits. `str` lays it out."""

    config: Config
    inputs: Sequence[Input]
    dropped: dict[str, int]
    counts: dict[str, Counts]

    def __str__(self) -> str:
        lines = [
            f"Read {pairs:,} pair{'s' * (pairs != 1)} from {name}"
            + (f"; {skipped}" if skipped else "")
            for name, pairs, skipped in self.inputs
        ]
        lines += [f"Dropped {count:,} {reason}" for reason, count in self.dropped.items() if count]
        lines += [f"Split by {self.config.data.split}, seed {self.config.seed}", ""]
        row = "{:<10}  {:>11}  {:>9}  {:>18}  {:>16}".format
        lines.append(row("", "paraphrases", "negatives", "sentences in train", "sources in train"))
        for name, counts in self.counts.items():
            sizes = f"{counts.paraphrases:,}", f"{counts.negatives:,}"
            shares = counts.sentences_in_train, counts.sources_in_train
            lines.append(row(name, *sizes, *("" if s is None else f"{s:.1%}" for s in shares)))
        if notes := self.notes():
            lines += ["", *(f"Note: {note}" for note in notes)]
        return "\n".join(line.rstrip() for line in lines)

    def notes(self) -> list[str]:
        """What a user might not expect of these splits."""
        notes = []
        if unlabelled := sum(counts.unlabelled for counts in self.counts.values()):
            notes.append(f"{unlabelled:,} pairs have no label, and count as paraphrases.")
        has_negatives = any(counts.negatives for counts in self.counts.values())
        for name, counts in self.counts.items():
            asked = getattr(self.config.data, f"{name}_size")
            if asked not in (None, counts.paraphrases):
                notes.append(f"data.{name}_size is {asked:,}, which whole groups do not add up to.")
            if has_negatives and counts.paraphrases and not counts.negatives:
                notes.append(f"{name} has no negatives.")
        return notes


def count(parts: Sequence[Links]) -> dict[str, Counts]:
    """The sizes of the three splits, and how much of the other two is in the first."""
    train = parts[0]
    counts = {}
    for name, part in zip(Splits._fields, parts, strict=True):
        paraphrases = int(part.positive.sum())
        sentences = sources = None
        if part is not train and paraphrases:
            sentences = float(np.isin(np.unique(part.ends), train.ends).mean())
            sources = float(np.isin(part.ends[part.positive, 0], train.ends[train.positive]).mean())
        unlabelled = int((part.label == UNLABELLED).sum())
        counts[name] = Counts(
            paraphrases, len(part.label) - paraphrases, unlabelled, sentences, sources
        )
    return counts
