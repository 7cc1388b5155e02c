"""The account of rows that a reader left out."""

import collections

_ROWS_NAMED = 3


class Skipped:
    """Counts rows by reason, and remembers the first few numbers of each."""

    def __init__(self) -> None:
        self.counts: collections.Counter[str] = collections.Counter()
        self._first: dict[str, list[int]] = collections.defaultdict(list)

    def add(self, reason: str, number: int) -> None:
        """`reason` completes "3 rows …", as in "with an empty side"."""
        self.counts[reason] += 1
        if self.counts[reason] <= _ROWS_NAMED:
            self._first[reason].append(number)

    def __len__(self) -> int:
        return self.counts.total()

    def __str__(self) -> str:
        reasons = []
        for reason, count in self.counts.items():
            numbers = ", ".join(map(str, self._first[reason])) + ", ..." * (count > _ROWS_NAMED)
            reasons.append(f"{count:,} {reason} (row{'s' * (count > 1)} {numbers})")
        return f"skipped {len(self):,} row{'s' * (len(self) != 1)}: {'; '.join(reasons)}"
