"""What augmenting added to each label, and what it left out."""

import collections
import dataclasses

from rbm_tf.augmenting.check import Check, printable
from rbm_tf.augmenting.job import Job
from rbm_tf.evaluation.tables import format_table


@dataclasses.dataclass
class Report:
    examples: collections.Counter[str]  # by label, before
    job: Job
    added: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)
    dropped: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)
    unanswered: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)
    check: Check | None = None

    def __str__(self) -> str:
        rows = [
            [printable(label), count, self.added[label], count + self.added[label]]
            for label, count in self.examples.items()
        ]
        before, added = self.examples.total(), self.added.total()
        rows.append(["(all)", before, added, before + added])
        lines = [format_table(["Label", "Before", "Added", "After"], rows, 1), ""]
        lines += [f"Paraphrases dropped as {why}: {n:,}" for why, n in self.dropped.most_common()]
        lines += [
            f"Examples with none, as {why}: {n:,}" for why, n in self.unanswered.most_common()
        ]
        target, totals = self.job.target_count, self.examples + self.added
        if target and (short := sum(self.job.room(*total) > 0 for total in totals.items())):
            lines.append(f"Labels short of {target:,}: {short:,}. A larger --n adds more.")
        return "\n".join(lines).rstrip() + (f"\n\n{self.check}" if self.check else "")
