"""What `rbm ratings` prints."""

import dataclasses
import json
from typing import Self

from rbm_tf.evaluation.ratings import statistics
from rbm_tf.evaluation.ratings.key import Key
from rbm_tf.evaluation.ratings.reading import Ratings
from rbm_tf.evaluation.tables import format_table

FORMAT_VERSION = 1
METHOD = (
    "an item's score is the mean of its ratings, blanks left out; kappa is Cohen's, unweighted and"
    " with quadratic weights, pooled over the items rated twice with the lower-numbered rater"
    " first; t-tests are two-sided, paired by source, and not corrected for multiple comparisons."
)


@dataclasses.dataclass(frozen=True)
class Report:
    """A study's results. The records' field names are JSON keys, so they must not change."""

    means: list[statistics.Mean]
    agreement: list[statistics.Agreement]
    comparisons: list[statistics.Comparison]
    raters: list[statistics.Progress]

    @classmethod
    def measure(cls, key: Key, ratings: Ratings) -> Self:
        return cls(
            statistics.means(key, ratings),
            statistics.agreement(key, ratings),
            statistics.comparisons(key, ratings),
            statistics.progress(key, ratings),
        )

    def to_text(self) -> str:
        """Returns aligned tables and notes that are also Markdown, without a final newline."""
        means = format_table(
            ("System", "Criterion", "Sources", "Mean"),
            [(m.system, m.criterion, m.sources, _figure(m.mean)) for m in self.means],
            text_columns=2,
        )
        agreement = format_table(
            ("Criterion", "Rated twice", "Rated once", "Unrated", "Kappa", "Quadratic kappa"),
            [(*a[:4], _figure(a.kappa), _figure(a.quadratic_kappa)) for a in self.agreement],
            text_columns=1,
        )
        comparisons = format_table(
            ("First", "Second", "Criterion", "Sources", "First - second", "t", "p"),
            [
                (*c[:4], _figure(c.difference), _figure(c.t), _figure(c.p, "#.3g"))
                for c in self.comparisons
            ],
            text_columns=3,
        )
        raters = format_table(("Rater", "Filled cells", "Blank cells"), self.raters, text_columns=1)
        return "\n\n".join([means, agreement, comparisons, raters, f"Method: {METHOD}"])

    def to_json(self) -> str:
        """Returns the JSON of docs/human-evaluation.md."""
        report = {
            "format_version": FORMAT_VERSION,
            "means": [row._asdict() for row in self.means],
            "agreement": [row._asdict() for row in self.agreement],
            "comparisons": [row._asdict() for row in self.comparisons],
            "raters": [row._asdict() for row in self.raters],
            "method": METHOD,
        }
        return json.dumps(report, indent=2, allow_nan=False)


def _figure(value: float | None, style: str = "z.2f") -> str:
    return "undefined" if value is None else format(value, style)
