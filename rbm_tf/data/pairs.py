"""Sentence pairs, and the one reader that every command gets them from."""

import logging
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rbm_tf.data.reading.columns import Layout, find_layout
from rbm_tf.data.reading.formats import open_table
from rbm_tf.data.reading.labels import Verdict, judge
from rbm_tf.data.reading.lines import iter_lines
from rbm_tf.data.reading.options import DEFAULT_OPTIONS, ReadOptions
from rbm_tf.data.reading.skipped import Skipped
from rbm_tf.data.reading.streams import display_name
from rbm_tf.data.reading.table import NotText, Row, Table, excerpt, is_blank, look_ahead
from rbm_tf.errors import RbmError

__all__ = [
    "DEFAULT_OPTIONS",
    "Pair",
    "ReadOptions",
    "iter_lines",
    "iter_pairs",
    "read_pairs",
    "sentence_key",
]

logger = logging.getLogger(__name__)

# Curly quotes become straight ones, and characters that cannot be seen go.
_UNIFY = str.maketrans("‘’“”", "''\"\"", "\u00ad\u200b\u200e\u200f\u202a\u202c\u2060\ufeff")
_LABELS = {Verdict.YES: 1, Verdict.NO: 0}
_UNKNOWN_LABEL = "with an unknown label"


class Pair(NamedTuple):
    """Two sentences. `label` is 1 for a paraphrase, 0 for none, and None if nobody said."""

    source: str
    target: str
    label: int | None

    @property
    def is_paraphrase(self) -> bool:
        """Whether the generator may learn from this pair: a file without labels lists only such."""
        return self.label != 0


def sentence_key(text: str) -> str:
    """What makes two sentences the same: all but case, spacing and end punctuation.

    >>> sentence_key("What is  C++ ?") == sentence_key("what is c++") != sentence_key("What is C?")
    True
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_UNIFY)
    squeezed = "".join(text.casefold().split())
    return squeezed.rstrip(".?!,;:。、؟।") or squeezed


def read_pairs(path: str | Path, options: ReadOptions = DEFAULT_OPTIONS) -> list[Pair]:
    """Every usable pair of a file, or of stdin for "-". docs/data.md lists the formats."""
    return list(iter_pairs(path, options))


def iter_pairs(
    path: str | Path,
    options: ReadOptions = DEFAULT_OPTIONS,
    keep_all: bool = False,
    skipped: Skipped | None = None,
) -> Iterator[Pair]:
    """Streams a file's pairs, and at its end logs one warning about the rows that it skipped.

    Args:
        path: A file, or "-" for stdin.
        options: What settles an ambiguous file.
        keep_all: Yield a pair for every data row, so that answers line up with the input. A side
            that is missing or unreadable is "", and a label that is not clear is None.
        skipped: Where to count the skipped rows, for a caller that reports them too.

    Raises:
        RbmError: The file is unreadable or ambiguous, or (without `keep_all`) has no usable pair.
    """
    skipped = Skipped() if skipped is None else skipped
    found = False
    with open_table(path, options) as table:
        for pair in _pairs_of(table, options, keep_all, skipped):
            found = True
            yield pair
    if not found and not keep_all:
        raise RbmError(f"{display_name(path)}: has no pairs" + (f"; {skipped}" if skipped else ""))
    if skipped:
        logger.warning("%s: %s", table.name, skipped)


def _pairs_of(
    table: Table, options: ReadOptions, keep_all: bool, skipped: Skipped
) -> Iterator[Pair]:
    sample, rows = look_ahead(table.rows)
    if not sample:
        return
    layout = find_layout(table.name, sample, table.keys, options, need_labels=not keep_all)
    header = None
    if layout.header is not None:
        for _ in range(layout.header):
            skipped.add("above the header", next(rows).number)
        header = next(rows)
        if layout.header_is_guessed:
            skipped.add("taken for a header, which --noheader undoes", header.number)

    for row in rows:
        if table.width is not None and not is_blank(row.cells[table.width :]):
            pair, fault = Pair("", "", None), f"with more than {table.width} cells"
            if keep_all:
                skipped.add(fault, row.number)
        elif header and row.cells == header.cells:
            skipped.add("repeating the header", row.number)
            continue
        else:
            pair, fault = _pair_of(row, layout, options)
        if not fault or keep_all:
            yield pair
        elif fault == _UNKNOWN_LABEL:
            raise RbmError(
                f"{table.name}: row {row.number}: {excerpt(_cell(row, layout.label))} is not a "
                "known label; pass --labels=YES:NO (as in --labels=4,5:0,1,2), or --columns "
                "to choose another column or none"
            )
        else:
            skipped.add(fault, row.number)


def _pair_of(row: Row, layout: Layout, options: ReadOptions) -> tuple[Pair, str]:
    """The row's pair, and what is wrong with it if anything."""
    sides = _cell(row, layout.source), _cell(row, layout.target)
    verdict = Verdict.UNLABELLED
    if layout.label is not None:
        cell = _cell(row, layout.label)
        verdict = Verdict.UNDECIDED if isinstance(cell, NotText) else judge(cell, options)
    pair = Pair(_tidy(sides[0]), _tidy(sides[1]), _LABELS.get(verdict))
    if not (pair.source and pair.target):
        is_other = any(isinstance(side, NotText) for side in sides)
        return pair, "with a side that is not text" if is_other else "with an empty side"
    if verdict is Verdict.UNDECIDED:
        return pair, "with an empty or undecided label"
    return pair, _UNKNOWN_LABEL if verdict is Verdict.UNKNOWN else ""


def _cell(row: Row, index: int | None) -> str:
    return row.cells[index] if index is not None and index < len(row.cells) else ""


def _tidy(cell: str) -> str:
    """Takes out what depends on the program that saved the file, not on what was written."""
    if isinstance(cell, NotText):
        return ""
    if not cell.isascii():
        # Joins the accents that macOS stores apart. NFC alone would also take some letters apart.
        cell = min(cell, unicodedata.normalize("NFC", cell), key=len).replace("\u00a0", " ")
    if "\r" in cell:
        cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    return cell.strip().rstrip("\0").rstrip()
