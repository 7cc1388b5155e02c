"""What `rbm evaluate` prints: scores beside those of copying, for seen and unseen sources."""

import contextlib
import dataclasses
import json
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from itertools import compress
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from rbm_tf.errors import RbmError
from rbm_tf.evaluation.metrics.classification import THRESHOLD, classification_scores
from rbm_tf.evaluation.metrics.generation import IBLEU_ALPHA, check_rows, generation_scores
from rbm_tf.evaluation.metrics.meteor import Meteor
from rbm_tf.evaluation.tables import format_table

Subset = Literal["all", "seen", "unseen"]

COPY_SYSTEM = "copy the input"
FORMAT_VERSION = 1

_SUBSET_NAMES = {"all": "all", "seen": "seen in training", "unseen": "unseen"}
HEADINGS = {
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "bleu2": "BLEU-2",
    "bleu4": "BLEU-4",
    "meteor": "METEOR",
    "self_bleu4": "self-BLEU-4",
    "ibleu": "iBLEU",
    "copy_rate": "Copies %",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "f1": "F1",
    "auc": "AUC",
}


@dataclasses.dataclass(frozen=True)
class Row:
    """One system's scores on `count` sources."""

    system: str
    subset: Subset
    count: int
    scores: dict[str, float]


@dataclasses.dataclass(frozen=True)
class EvaluatorScores:
    """The evaluator's scores on labelled pairs, and how many of each class there were."""

    positives: int
    negatives: int
    scores: dict[str, float]

    @classmethod
    def measure(cls, labels: ArrayLike, probabilities: ArrayLike) -> Self:
        """Scores `probabilities` [N] against `labels` [N] of 0 and 1."""
        positives = int(np.count_nonzero(labels))
        negatives = int(np.size(labels)) - positives
        return cls(positives, negatives, classification_scores(labels, probabilities))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Report:
    """Scores, with what a reader needs to set them beside others."""

    rows: Sequence[Row]
    evaluator: EvaluatorScores | None = None
    method: str
    decoding: str | None = None

    def to_text(self) -> str:
        """Returns aligned tables and notes that are also Markdown, without a final newline."""
        blocks = []
        if self.rows:
            labels = [(r.system, _SUBSET_NAMES[r.subset], r.count) for r in self.rows]
            scores = [row.scores for row in self.rows]
            blocks.append(_table(("System", "Sources", "Count"), labels, scores))
            if all(row.subset == "all" for row in self.rows):
                blocks.append(
                    "The training sentences are not known, "
                    "so sources seen in training cannot be told from unseen ones."
                )
        if self.evaluator:
            counts = ("evaluator", self.evaluator.positives, self.evaluator.negatives)
            header = ("Model", "Positive pairs", "Negative pairs")
            blocks.append(_table(header, [counts], [self.evaluator.scores]))
        if self.decoding:
            blocks.append(f"Decoding: {self.decoding}")
        blocks.append(f"Method: {self.method}")
        return "\n\n".join(blocks)

    def to_json(self) -> str:
        """Returns the JSON of docs/evaluation.md. Keys may be added to it, but never changed."""
        # Spelled out, so that renaming a field cannot change the format.
        rows = [
            {"system": r.system, "subset": r.subset, "count": r.count, "scores": _rounded(r.scores)}
            for r in self.rows
        ]
        evaluator = self.evaluator and {
            "positives": self.evaluator.positives,
            "negatives": self.evaluator.negatives,
            "scores": _rounded(self.evaluator.scores),
        }
        report = {
            "format_version": FORMAT_VERSION,
            "rows": rows,
            "evaluator": evaluator,
            "decoding": self.decoding,
            "method": self.method,
        }
        return json.dumps(report, indent=2, allow_nan=False)


def generation_rows(
    sources: Sequence[str],
    references: Sequence[Sequence[str]],
    systems: Mapping[str, Sequence[str]],
    seen: Sequence[bool] | None,
    meteor: bool = False,
) -> list[Row]:
    """Scores copying the input, then each system's hypotheses, on each subset that has sources.

    `seen[i]` says whether source i occurred in training; None means that this is not known.
    """
    if COPY_SYSTEM in systems:
        raise RbmError(f'the system name "{COPY_SYSTEM}" is taken by the baseline')
    systems = {COPY_SYSTEM: sources, **systems}
    for hypotheses in systems.values():
        check_rows(sources, hypotheses, references)
    if seen is not None and len(seen) != len(sources):
        raise RbmError(f"`seen` has {len(seen)} entries for {len(sources)} sources")
    with Meteor() if meteor else contextlib.nullcontext() as scorer:
        return subset_scores(sources, references, systems, seen, scorer)


def subset_scores(
    sources: Sequence[str],
    references: Sequence[Sequence[str]],
    systems: Mapping[str, Sequence[str]],
    seen: Sequence[bool] | None,
    meteor: Meteor | None,
) -> list[Row]:
    """`generation_rows` for these systems alone, and with a scorer that is running already."""
    masks: dict[Subset, Sequence[bool]] = {"all": [True] * len(sources)}
    if seen is not None:
        masks |= {"seen": seen, "unseen": [not flag for flag in seen]}
    rows = []
    for subset, mask in masks.items():
        if not any(mask):
            continue
        inputs, targets = list(compress(sources, mask)), list(compress(references, mask))
        for system, hypotheses in systems.items():
            outputs = list(compress(hypotheses, mask))
            scores = generation_scores(inputs, outputs, targets)
            if meteor:
                scores["meteor"] = meteor.score(outputs, targets)
            rows.append(Row(system, subset, len(inputs), scores))
    return rows


def method_line(tokenisation: str, meteor: bool) -> str:
    """States the tokenisation and the tools, without which scores cannot be compared."""
    parts = [
        tokenisation.rstrip("."),
        f"ROUGE is the mean F1 by rouge-score {version('rouge-score')}, without stemming",
        f"BLEU is corpus BLEU by sacrebleu {version('sacrebleu')} (tok:none, smooth:exp)",
        f"iBLEU has alpha {IBLEU_ALPHA}",
        *(["METEOR is the Java program, version 1.5 (-l en -norm)"] if meteor else []),
        f"an evaluator's threshold is {THRESHOLD}",
    ]
    return "; ".join(parts) + "."


def _rounded(scores: Mapping[str, float]) -> dict[str, float]:
    return {name: round(float(score), 4) for name, score in scores.items()}


def _table(
    header: Sequence[str],
    labels: Sequence[Sequence[str | int]],
    scores: Sequence[Mapping[str, float]],
) -> str:
    """Lays out rows of labels followed by scores, with words to the left and numbers right."""
    names = [name for name in HEADINGS if any(name in row for row in scores)]
    rows = [
        [*label, *(f"{row[name]:z.2f}" if name in row else "" for name in names)]
        for label, row in zip(labels, scores, strict=True)
    ]
    text_columns = sum(isinstance(cell, str) for cell in labels[0])
    return format_table([*header, *(HEADINGS[name] for name in names)], rows, text_columns)
