"""Sources, each with all the references that an output for it is scored against."""

from collections.abc import Sequence
from typing import NamedTuple

from rbm_tf.data.pairs import Pair


class Referenced(NamedTuple):
    source: str
    references: list[str]


def with_references(
    paraphrases: Sequence[Pair], further: Sequence[Sequence[str]] = (), merge_sources: bool = False
) -> list[Referenced]:
    """A row for each pair, or with `merge_sources` for each distinct source, in order.

    Each list in `further` has a reference for each pair, or a blank where it has none.
    """
    rows: dict[str | int, Referenced] = {}
    for index, (pair, *others) in enumerate(zip(paraphrases, *further, strict=True)):
        row = rows.setdefault(pair.source if merge_sources else index, Referenced(pair.source, []))
        row.references.extend(text for text in (pair.target, *others) if text.strip())
    return list(rows.values())
