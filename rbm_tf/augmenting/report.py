"""What augmenting added to each label, and what it left out."""

import collections
import dataclasses

from rbm_tf.evaluation.tables import format_table


@dataclasses.dataclass
class Report:
    examples: collections.Counter[str]  # by label, before
    target_count: int | None
    added: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)
    dropped: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)
    unanswered: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)

    def __str__(self) -> str:
        rows = [
            [_printable(label), count, self.added[label], count + self.added[label]]
            for label, count in self.examples.items()
        ]
        before, added = self.examples.total(), self.added.total()
        rows.append(["(all)", before, added, before + added])
        lines = [format_table(["Label", "Before", "Added", "After"], rows, 1), ""]
        lines += [f"Paraphrases dropped as {why}: {n:,}" for why, n in self.dropped.most_common()]
        lines += [
            f"Examples with none, as {why}: {n:,}" for why, n in self.unanswered.most_common()
        ]
        totals = (self.examples + self.added).values()
        if short := sum(total < (self.target_count or 0) for total in totals):
            lines.append(
                f"Labels short of {self.target_count:,}: {short:,}. A larger --n adds more."
            )
        return "\n".join(lines).rstrip()


def _printable(label: str) -> str:
    return "".join(character if character.isprintable() else " " for character in label)
