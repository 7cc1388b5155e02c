"""The search for the fine-tuning rows' learning rate, which sees the validation pairs only."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import pydantic

from experiments.rows import COPY, POINTER, ROWS
from rbm_tf.evaluation.report import HEADINGS
from rbm_tf.evaluation.tables import format_table
from rbm_tf.files import write_text

_CRITERION = ("rouge1", "rouge2", "bleu2")
_COLUMNS = (*_CRITERION, "self_bleu4", "copy_rate")


class Trial(pydantic.BaseModel):
    """One system's validation scores."""

    row: str
    learning_rate: float | None  # None for the rows that the trials are read against
    pointer_digest: str
    count: int
    scores: dict[str, float]

    @property
    def criterion(self) -> float:
        return fmean(self.scores[name] for name in _CRITERION)


def save_trial(folder: Path, trial: Trial) -> None:
    """`folder` holds the setting's records."""
    name = trial.row + (f"-{trial.learning_rate:g}" if trial.learning_rate else "")
    write_text(folder / "tuning" / f"{name}.json", trial.model_dump_json(indent=1) + "\n")


def load_trials(folder: Path) -> list[Trial]:
    """Those with the same start as the pointer-generator's trial, in the order of the table."""
    trials = [Trial.model_validate_json(p.read_bytes()) for p in folder.glob("tuning/*.json")]
    start = {trial.pointer_digest for trial in trials if trial.row == POINTER}
    return sorted(
        (trial for trial in trials if trial.pointer_digest in start),
        key=lambda trial: (list(ROWS).index(trial.row), trial.learning_rate),
    )


def trials_table(trials: Sequence[Trial]) -> str:
    rows = [
        [
            ROWS[trial.row].label,
            "" if trial.row in (COPY, POINTER) else f"{trial.learning_rate:.0e}",
            f"{trial.criterion:.2f}",
            *(f"{trial.scores[name]:.2f}" for name in _COLUMNS),
        ]
        for trial in trials
    ]
    header = ["System", "Learning rate", "Mean of three", *(HEADINGS[name] for name in _COLUMNS)]
    return format_table(header, rows, 1)
