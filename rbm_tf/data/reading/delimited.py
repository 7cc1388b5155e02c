"""Reads CSV, TSV and the like, working out the delimiter from the first rows.

Sniffing libraries cannot tell prose from a table: they cut a file of sentences at its commas.
"""

import collections
import itertools
import re
from collections.abc import Iterator

from rbm_tf.data.reading.headers import HeaderFinder, find_header
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.quoting import Dialect, guess_quoting, split_rows
from rbm_tf.data.reading.streams import suffix_of
from rbm_tf.data.reading.table import Row, Table, look_ahead
from rbm_tf.errors import RbmError

_DELIMITERS = ("\t", "|||", ",", ";", "|")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?')


class OneColumnError(RbmError):
    """The file is lines of text, not a table."""


def read_delimited(
    name: str, lines: Iterator[str], options: ReadOptions, header_of: HeaderFinder = find_header
) -> Table:
    """Streams the rows of a delimited file."""
    blanks, delimiter = 0, options.delimiter
    for line in lines:
        if hint := _EXCEL_HINT.fullmatch(line):
            delimiter = delimiter or hint[1]
        elif line.strip():
            break
        blanks += 1
    else:
        return Table(name, iter(()))
    sample, lines = look_ahead(itertools.chain([line], lines))
    lines = itertools.chain(itertools.repeat("", blanks), lines)  # Keeps the rows' numbers.
    delimiter, width = _find_shape(
        name, sample, [delimiter] if delimiter else [], options, header_of
    )
    dialect = Dialect(delimiter, width, options.quoting, guess_quoting(sample, delimiter))
    unspaced = re.compile(rf"{re.escape(delimiter)}\S")
    is_padded = len(sample) < 2 * sum(
        not unspaced.search(line) or (line.endswith(delimiter) and line.count(delimiter) >= width)
        for line in sample
    )
    return Table(name, split_rows(name, lines, dialect), None, width, delimiter, is_padded)


def _find_shape(
    name: str, sample: list[str], given: list[str], options: ReadOptions, header_of: HeaderFinder
) -> tuple[str, int]:
    """The delimiter, and the number of cells in a row."""
    trials = {
        delimiter: list(split_rows(name, sample, Dialect(delimiter, quoting=options.quoting)))
        for delimiter in given or _DELIMITERS
    }
    for delimiter, rows in trials.items():
        if (index := header_of(rows, options)) is not None:
            return delimiter, len(rows[index].cells)

    shapes = {delimiter: _usual_width(rows) for delimiter, rows in trials.items()}
    # Prose has no tabs, so they need less support than commas do.
    for delimiter in given or _DELIMITERS[:2]:
        width, share = shapes[delimiter]
        if share >= 0.5 or (given and share):
            return delimiter, width
    likely = {
        delimiter: share
        for delimiter, (_, share) in shapes.items()
        if share >= 0.7 and not _is_punctuation(name, delimiter, sample)
    }
    best = [delimiter for delimiter, share in likely.items() if share == max(likely.values())]
    if len(best) > 1:
        raise RbmError(
            f"{name}: both {best[0]!r} and {best[1]!r} could separate the columns of the first "
            "rows; pass --delimiter"
        )
    if not best:
        raise OneColumnError(
            f"{name}: the first rows have one column, and a pair needs two; pass --delimiter, or "
            "for line-aligned files name both, as in --input=sources.txt,targets.txt"
        )
    return best[0], shapes[best[0]][0]


def _usual_width(rows: list[Row]) -> tuple[int, float]:
    """The commonest width above one, and the share of rows that have it, titles aside."""
    widths = collections.Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    width, count = max(widths.items(), key=lambda item: item[::-1], default=(1, 0))
    titles = next((index for index, row in enumerate(rows) if len(row.cells) == width), 0)
    return width, count / max(len(rows) - min(titles, count - 1), 1)


def _is_punctuation(name: str, delimiter: str, sample: list[str]) -> bool:
    """Whether a comma or semicolon is always followed by a space, as in a sentence."""
    if delimiter == "|" or re.search(f'{delimiter}(?:\\S| +")', "\n".join(sample)):
        return False
    other_is_separator = re.search(r"[,;|]\S", "\n".join(sample))
    return suffix_of(name) != ".csv" or bool(other_is_separator)
