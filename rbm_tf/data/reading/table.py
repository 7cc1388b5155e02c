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


class Column(NamedTuple):
    """A column as the first rows show it."""

    number: int  # From 0.
    title: str
    cells: list[str]  # Those that are not empty.
    is_index: bool  # As pandas writes it: first, and alone without a name.

    def __str__(self) -> str:
        return f"{self.number + 1} ({excerpt(self.title or next(iter(self.cells), ''))})"


class Table(NamedTuple):
    """The rows of a file that are not blank.

    Attributes:
        name: What messages call the file.
        rows: The header, if it is a row, and the data.
        keys: The columns' names, where the format gives them (JSON).
        width: In delimited text, the cells in a row. More means a sentence cut at a delimiter.
        delimiter: In delimited text, what separates them.
        is_padded: In delimited text, whether most rows have spare spaces or a spare last cell.
    """

    name: str
    rows: Iterator[Row]
    keys: list[str] | None = None
    width: int | None = None
    delimiter: str | None = None
    is_padded: bool = False

    def is_ragged(self, row: Row) -> bool:
        """Whether a delimiter within a sentence has moved the row's later cells to the right."""
        if self.width is None or len(row.cells) <= self.width:
            return False
        # Where the last column was empty, only the space after a comma gives it away.
        is_cut = any(cell[:1] == " " and cell.strip() for cell in row.cells[1:])
        is_cut = is_cut and self.delimiter in (",", ";") and not self.is_padded
        return is_cut or not is_blank(row.cells[self.width :])


def look_ahead(items: Iterable[T], count: int = SAMPLE_ROWS) -> tuple[list[T], Iterator[T]]:
    """The first items, and an iterator that still starts at the first."""
    rest = iter(items)
    sample = list(itertools.islice(rest, count))
    return sample, itertools.chain(sample, rest)


def columns_of(titles: list[str] | None, rows: list[Row]) -> list[Column]:
    """As many as the titles or the longest row have."""
    cells = itertools.zip_longest(titles or [], *(row.cells for row in rows), fillvalue="")
    return [
        Column(i, title.strip(), list(filter(str.strip, rest)), bool(titles) and not (i or title))
        for i, (title, *rest) in enumerate(cells)
    ]


def is_blank(cells: list[str]) -> bool:
    """Whether a row shows nothing."""
    return not any(map(str.strip, cells))


def excerpt(text: str) -> str:
    """A cell as a one-line message can quote it."""
    return repr(text if len(text) <= 30 else text[:27] + "...")
