"""What every format is read into before its columns are chosen."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

T = TypeVar("T")

# How many rows are looked at to work out a file's layout.
SAMPLE_ROWS = 200


class NotText(str):
    """A cell that holds something else, such as a date, a spreadsheet error or a JSON list."""


class Row(NamedTuple):
    """Cells, and the number that the user's editor shows for the row's first line."""

    number: int
    cells: list[str]


class Table(NamedTuple):
    """The rows of a file that are not blank.

    Attributes:
        name: What messages call the file.
        rows: The header, if it is a row, and the data.
        keys: The columns' names, where the format gives them (JSON).
        width: In delimited text, the cells in a row. More means a sentence cut at a delimiter.
        delimiter: In delimited text, what separates them.
    """

    name: str
    rows: Iterator[Row]
    keys: list[str] | None = None
    width: int | None = None
    delimiter: str | None = None


def look_ahead(items: Iterable[T], count: int = SAMPLE_ROWS) -> tuple[list[T], Iterator[T]]:
    """The first items, and an iterator that still starts at the first."""
    rest = iter(items)
    sample = list(itertools.islice(rest, count))
    return sample, itertools.chain(sample, rest)


def is_blank(cells: list[str]) -> bool:
    """Whether a row shows nothing."""
    return not any(map(str.strip, cells))


def excerpt(text: str) -> str:
    """A cell as a one-line message can quote it."""
    return repr(text if len(text) <= 30 else text[:27] + "...")
