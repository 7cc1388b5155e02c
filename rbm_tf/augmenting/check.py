"""What the new examples did to a classifier's accuracy, and how sure that is."""

import dataclasses
import math
from collections.abc import Iterable
from typing import NamedTuple

from rbm_tf.evaluation.tables import format_table

FOLDS = 5
_Z_95 = 1.96
# With fewer tested examples, the folds' luck outweighs what the interval allows for.
_FEWEST_IN_ALL, _FEWEST_OF_A_LABEL = 30, 10
# Augmenting gains about this much, so a wider interval around 0 rules nothing out.
_POINTS_THAT_MATTER = 2.0


class Outcome(NamedTuple):
    """Whether a held-out example got its label, without the new examples and with them."""

    label: str
    before: bool
    after: bool


@dataclasses.dataclass(frozen=True)
class Change:
    """Accuracy in percent, and the 95% interval of `after - before`. NaN if none was tested."""

    tested: int
    before: float
    after: float
    low: float
    high: float
    verdict: str

    @classmethod
    def of(cls, outcomes: list[Outcome], fewest: int) -> "Change":
        if not (tested := len(outcomes)):
            return cls(0, math.nan, math.nan, math.nan, math.nan, "too small to tell")
        gained = sum(x.after > x.before for x in outcomes)
        lost = sum(x.after < x.before for x in outcomes)
        low, high = (100 * bound for bound in bonett_price_interval(gained, lost, tested))
        if tested >= fewest and not low <= 0 <= high:
            verdict = "better" if low > 0 else "worse"
        elif max(-low, high) <= _POINTS_THAT_MATTER:
            verdict = "no real change"
        else:
            verdict = "too small to tell"
        right = sum(x.before for x in outcomes)
        before, after = 100 * right / tested, 100 * (right + gained - lost) / tested
        return cls(tested, before, after, low, high, verdict)


@dataclasses.dataclass(frozen=True)
class Check:
    overall: Change
    labels: dict[str, Change]
    notes: list[str]

    @classmethod
    def of(
        cls, labels: Iterable[str], outcomes: list[Outcome], has_new: bool, marked: int
    ) -> "Check":
        """`marked` counts the rows of an earlier run, which were left out."""
        by_label: dict[str, list[Outcome]] = {label: [] for label in labels}
        for outcome in outcomes:
            by_label[outcome.label].append(outcome)
        overall = Change.of(outcomes, _FEWEST_IN_ALL)
        notes = [f"Left out, as an earlier run added them: {marked:,} rows."] * bool(marked)
        notes.append(
            "No fold got a new row, so there is nothing to compare."
            if outcomes and not has_new
            else _conclusion(overall)
        )
        changes = {label: Change.of(own, _FEWEST_OF_A_LABEL) for label, own in by_label.items()}
        return cls(overall, changes, notes)

    def __str__(self) -> str:
        if not self.overall.tested:
            return "\n".join(self.notes)
        title = f"Accuracy in {FOLDS}-fold cross-validation, without the new rows and with them:"
        header = ["Label", "Tested", "Without", "With", "Change", "95% interval", "Verdict"]
        changes = [*self.labels.items(), ("(all)", self.overall)]
        table = format_table(header, [[printable(label), *_cells(x)] for label, x in changes], 1)
        return "\n".join([title, "", table, "", *self.notes])


def bonett_price_interval(gained: int, lost: int, total: int) -> tuple[float, float]:
    """The 95% interval of a difference between paired proportions (Bonett and Price, 2012).

    Unlike Wald's or a bootstrap's, it does not shrink to nothing when few answers change.
    """
    up, down = (gained + 1) / (total + 2), (lost + 1) / (total + 2)
    margin = _Z_95 * math.sqrt((up + down - (up - down) ** 2) / (total + 2))
    return max(up - down - margin, -1), min(up - down + margin, 1)


def printable(label: str) -> str:
    return "".join(character if character.isprintable() else " " for character in label)


def _cells(change: Change) -> list[str]:
    if not change.tested:
        return ["0", "", "", "", "", change.verdict]
    accuracies = f"{change.before:.1f}", f"{change.after:.1f}"
    return [f"{change.tested:,}", *accuracies, *_points(change), change.verdict]


def _points(change: Change) -> tuple[str, str]:
    return f"{change.after - change.before:+.1f}", f"{change.low:+.1f} to {change.high:+.1f}"


def _conclusion(change: Change) -> str:
    if not change.tested:
        return (
            "The data is too small to tell whether the new rows help. A check needs two labels,"
            " and one with two examples that are not copies or paraphrases of each other."
        )
    opening = {
        "better": "The new rows helped",
        "worse": "The new rows hurt",
        "no real change": "The new rows made no real difference",
    }.get(change.verdict, "The data is too small to tell whether the new rows help")
    points, interval = _points(change)
    return f"{opening}: {points} points on {change.tested:,} examples (95% interval {interval})."
