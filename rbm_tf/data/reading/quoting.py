"""Cuts delimited lines into cells, telling CSV quoting from quotation marks in the text.

The `csv` module cannot: after a `"` that never closes, it swallows the following rows without a
word. Here a quote counts as quoting only if it closes at the end of a cell and the row then has
as many cells as the table.
"""

import collections
import dataclasses
import enum
import re
from collections.abc import Iterable, Iterator

from rbm_tf.data.reading.table import Row, is_blank
from rbm_tf.errors import RbmError

# How far ahead a closing quote is looked for.
MAX_LINES_IN_ROW = 1000


@dataclasses.dataclass(frozen=True)
class Dialect:
    """How one file is written.

    Attributes:
        delimiter: What separates cells.
        width: Cells in a row, or None while that is still being worked out.
        quoting: What the user said about quotes, which is obeyed.
        seems_quoted: What the first rows suggest about quotes, or None if they have none.
    """

    delimiter: str
    width: int | None = None
    quoting: bool | None = None
    seems_quoted: bool | None = None


def guess_quoting(lines: Iterable[str], delimiter: str) -> bool | None:
    """Whether quoted cells outnumber those with a bare quote, which no CSV writer leaves."""
    cell_pattern, lead = _cell_pattern(delimiter), 0
    for line in lines:
        for match in cell_pattern.finditer(line):
            if match["quoted"] is not None:
                lead += 1
            elif match["bare"].replace('""', "").count('"') > 1:
                # Doubled quotes and a lone one may belong to a quoted cell of many lines.
                lead -= 1
    return None if lead == 0 else lead > 0


def split_rows(name: str, lines: Iterable[str], dialect: Dialect) -> Iterator[Row]:
    """Yields the rows that are not blank."""
    return _Splitter(name, lines, dialect).rows()


def _cell_pattern(delimiter: str) -> re.Pattern[str]:
    separator = re.escape(delimiter)
    pad = "" if delimiter == " " else " *+"
    return re.compile(
        rf'(?:{pad}"(?P<quoted>(?:[^"]++|"")*+)"{pad}|(?P<bare>.*?))(?P<end>{separator}|\Z)',
        re.DOTALL,
    )


class _Ending(enum.Enum):
    WHOLE = enum.auto()
    OPEN = enum.auto()  # A quote is open, and a later line might close it.
    BROKEN = enum.auto()  # A line break lies outside quotes, so these lines are not one row.


class _Splitter:
    _OPEN_QUOTE = re.compile(r' *+"(?:[^"]++|"")*+\Z')

    def __init__(self, name: str, lines: Iterable[str], dialect: Dialect) -> None:
        self._name, self._lines, self._dialect = name, iter(lines), dialect
        self._ahead: collections.deque[str] = collections.deque()
        self._cell = _cell_pattern(dialect.delimiter)

    def rows(self) -> Iterator[Row]:
        number, delimiter = 1, self._dialect.delimiter
        while (
            line := self._ahead.popleft() if self._ahead else next(self._lines, None)
        ) is not None:
            cells, further_lines = line.split(delimiter), 0
            if '"' in line and self._dialect.quoting is not False:
                cells, further_lines = self._row(line, cells, number)
                for _ in range(further_lines):
                    self._ahead.popleft()
            if cells[0].strip() or not is_blank(cells):
                yield Row(number, cells)
            number += 1 + further_lines

    def _row(self, line: str, literal: list[str], number: int) -> tuple[list[str], int]:
        """The cells of the row that starts at `line`, and how many more lines it takes."""
        dialect = self._dialect
        cells, ending = self._parse(line)
        if ending is _Ending.OPEN and (longer := self._row_of_many_lines(line, number)):
            return longer
        if dialect.quoting is None and '\\"' in line and self._has_bare_quote(line):
            # Spark and MySQL put a backslash before a quote instead of doubling it.
            doubled = line.replace('\\"', '""')
            if not self._has_bare_quote(doubled):
                return self._parse(doubled)[0], 0
        if dialect.quoting is None and len(literal) == dialect.width:
            quotes_are_text = dialect.seems_quoted is False and '""' not in line
            if quotes_are_text or len(cells) != dialect.width:
                return literal, 0
        return cells, 0

    def _parse(self, text: str) -> tuple[list[str], _Ending]:
        cells, ending = [], _Ending.WHOLE
        for match in self._cell.finditer(text):
            if match["quoted"] is not None:
                cells.append(match["quoted"].replace('""', '"'))
            else:
                cells.append(match["bare"])
                if ending is _Ending.WHOLE and self._OPEN_QUOTE.match(text, match.start()):
                    ending = _Ending.OPEN
                elif ending is _Ending.WHOLE and "\n" in match["bare"]:
                    ending = _Ending.BROKEN
            if not match["end"]:
                break
        return cells, ending

    def _has_bare_quote(self, line: str) -> bool:
        return any('"' in (match["bare"] or "") for match in self._cell.finditer(line))

    def _row_of_many_lines(self, first: str, number: int) -> tuple[list[str], int] | None:
        lines = [first]
        while len(lines) < MAX_LINES_IN_ROW and (line := self._peek(len(lines) - 1)) is not None:
            lines.append(line)
            if '"' not in line:
                continue
            cells, ending = self._parse("\n".join(lines))
            if ending is _Ending.OPEN:
                continue
            fits = self._dialect.quoting or self._dialect.width in (None, len(cells))
            if (
                ending is _Ending.BROKEN
                or not fits
                or self._are_separate_rows(lines, cells, number)
            ):
                return None
            return cells, len(lines) - 1
        return None

    def _are_separate_rows(self, lines: list[str], cells: list[str], number: int) -> bool:
        """Whether two stray quotes only happen to pair up across rows that are each whole."""
        dialect = self._dialect
        widths = {len(self._parse(line)[0]) for line in (lines[0], lines[-1])}
        if dialect.quoting or len(widths) > 1 or widths == {1}:
            return False
        if dialect.width is None:
            return dialect.delimiter == "\t"
        if widths != {dialect.width}:
            return False
        if dialect.delimiter == "\t" and not dialect.seems_quoted:
            return True  # A sentence hardly holds a line break and just the right tabs.
        punctuation = re.compile(rf"{re.escape(dialect.delimiter)}(?:\s|\Z|\d{{3}})")
        is_prose = dialect.width == 2 or any(punctuation.search(x) for x in cells if "\n" in x)
        if is_prose and dialect.delimiter != "\t":
            return False
        raise RbmError(
            f"{self._name}: row {number}: a quote opens here and closes on a later row; pass "
            "--quoting if that is one cell, or --noquoting if the quotes are text"
        )

    def _peek(self, index: int) -> str | None:
        if index == len(self._ahead):
            line = next(self._lines, None)
            if line is None:
                return None
            self._ahead.append(line)
        return self._ahead[index]
