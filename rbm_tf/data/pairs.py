"""Sentence pairs, and the one reader that every command gets them from."""

import logging
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rbm_tf.data.reading import contents, lists
from rbm_tf.data.reading.columns import Layout, find_layout
from rbm_tf.data.reading.formats import open_table
from rbm_tf.data.reading.labels import Verdict, as_score, judge
from rbm_tf.data.reading.lines import iter_lines
from rbm_tf.data.reading.options import DEFAULT_OPTIONS, ReadOptions
from rbm_tf.data.reading.skipped import Skipped
from rbm_tf.data.reading.table import NotText, Row, Table, excerpt, look_ahead
from rbm_tf.errors import RbmError

__all__ = [
    "DEFAULT_OPTIONS",
    "Pair",
    "ReadOptions",
    "iter_lines",
    "iter_pairs",
    "pairs_of",
    "read_pairs",
    "sentence_key",
]

logger = logging.getLogger(__name__)

# Curly quotes become straight ones, and characters that cannot be seen go.
_UNIFY = str.maketrans("‘’“”", "''\"\"", "\u00ad\u200b\u200e\u200f\u202a\u202c\u2060\ufeff")
_LABELS = {Verdict.YES: 1, Verdict.NO: 0}
_SHORT_ROW = "%s: row %d has fewer cells than the header; in such rows the last are taken for empty"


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
        keep_all: Yield a pair or more for every data row, so that answers line up with the input.
            A side that is missing or unreadable is "", and a label that is not clear is None.
        skipped: Where to count the skipped rows, for a caller that reports them too.

    Raises:
        RbmError: The file is unreadable or ambiguous, or (without `keep_all`) has no usable pair.
    """
    with open_table(path, options) as table:
        yield from pairs_of(table, options, keep_all, skipped)


def pairs_of(
    table: Table, options: ReadOptions, keep_all: bool = False, skipped: Skipped | None = None
) -> Iterator[Pair]:
    """As `iter_pairs`, for a table that is open."""
    skipped = Skipped() if skipped is None else skipped
    found = False
    for pair in _pairs_of(table, options, keep_all, skipped):
        found = True
        yield pair
    if not found and not keep_all:
        raise RbmError(f"{table.name}: has no pairs" + (f"; {skipped}" if skipped else ""))
    if skipped:
        logger.warning("%s: %s", table.name, skipped)


def _pairs_of(
    table: Table, options: ReadOptions, keep_all: bool, skipped: Skipped
) -> Iterator[Pair]:
    sample, rows = look_ahead(table.rows)
    if not sample:
        return
    layout = _layout_of(table, sample, options, need_labels=not keep_all)
    header = None
    if layout.header is not None:
        for _ in range(layout.header):
            skipped.add("above the header", next(rows).number)
        header = next(rows)
        if layout.header_is_guessed:
            skipped.add("taken for a header, which --noheader undoes", header.number)
    threshold = None if keep_all else _threshold_for(layout, sample, options)
    # Rows may well differ in how many paraphrases they have.
    titled = len(list(filter(str.strip, header.cells))) if header and table.width else 0
    fewest_cells = titled if len(layout.targets) == 1 else 0

    for row in rows:
        if table.is_ragged(row):
            skipped.add(f"with more than {table.width} cells", row.number)
            yield from [Pair("", "", None)] * keep_all
            continue
        if header and row.cells == header.cells:
            skipped.add("repeating the header", row.number)
            continue
        verdict = _verdict(row, layout, options, threshold)
        for source, target in _sides(row, layout, options):
            pair = Pair(_tidy(source), _tidy(target), _LABELS.get(verdict))
            if keep_all:
                yield pair
            elif not (pair.source and pair.target):
                is_other = isinstance(source, NotText) or isinstance(target, NotText)
                fault = "with a side that is not text" if is_other else "with an empty side"
                skipped.add(fault, row.number)
            elif verdict is Verdict.UNDECIDED:
                skipped.add("with an empty or undecided label", row.number)
            elif verdict is Verdict.UNKNOWN:
                raise RbmError(
                    f"{table.name}: row {row.number}: {excerpt(_cell(row, layout.label))} is not a"
                    " known label; pass --labels=YES:NO (as in --labels=4,5:0,1,2), --threshold"
                    " for the lowest score of a paraphrase, or --columns to choose another column"
                    " or none"
                )
            else:
                if len(row.cells) < fewest_cells:
                    fewest_cells = 0
                    logger.warning(_SHORT_ROW, table.name, row.number)
                yield pair


def _layout_of(table: Table, sample: list[Row], options: ReadOptions, need_labels: bool) -> Layout:
    # A ragged row would show a column that the table does not have.
    whole = [Row(row.number, []) if table.is_ragged(row) else row for row in sample]
    if options.header:
        whole[0] = sample[0]
    layout = find_layout(table.name, whole, table.keys, options, need_labels)
    options.applied.update(["columns", "lists"], ["header"] * (table.keys is None))
    if layout.label is not None and need_labels:
        options.applied.add("labels")
    if layout.unread:
        logger.warning(
            "%s: not reading column %s; if labels or more paraphrases are there, name them in"
            " --columns=SOURCE,TARGET[+TARGET][,LABEL]",
            table.name,
            " or ".join(layout.unread[:5]),
        )
    return layout


def _threshold_for(layout: Layout, sample: list[Row], options: ReadOptions) -> float | None:
    if options.threshold is None or layout.label is None:
        return None
    body = sample if layout.header is None else sample[layout.header + 1 :]
    scores = set(contents.scores(contents.column(body, layout.label)))
    # A threshold of 4 is meant for another input, and would make negatives of all these pairs.
    if scores == {0, 1} and options.threshold > 1:
        return None
    if scores:
        options.applied.add("threshold")
    return options.threshold


def _verdict(row: Row, layout: Layout, options: ReadOptions, threshold: float | None) -> Verdict:
    if layout.label is None:
        return Verdict.UNLABELLED
    cell = _cell(row, layout.label)
    if isinstance(cell, NotText):
        return Verdict.UNDECIDED
    if threshold is not None and (score := as_score(cell)) is not None:
        return Verdict.YES if score >= threshold else Verdict.NO
    return judge(cell, options)


def _sides(row: Row, layout: Layout, options: ReadOptions) -> list[tuple[str, str]]:
    """The source with each of its targets, or with "" if it has none."""
    source, has_lists = _cell(row, layout.source), options.lists is not False
    if has_lists and lists.items(source) is not None:
        return [(NotText(source), "")]
    found = []
    for index, separator in layout.targets.items():
        cell = _cell(row, index)
        listed = lists.items(cell, separator) if has_lists else None
        for target in (cell,) if listed is None else listed:
            if target.strip():
                found.append((source, target))
    return found or [(source, "")]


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
