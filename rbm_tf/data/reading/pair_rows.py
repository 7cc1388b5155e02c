"""Turns a table's rows into sources, targets and labels."""

import functools
import logging
import unicodedata
from collections.abc import Iterator

from rbm_tf.data.reading import contents, lists
from rbm_tf.data.reading.columns import Layout, find_layout
from rbm_tf.data.reading.labels import Verdict, as_score, judge
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.skipped import Skipped
from rbm_tf.data.reading.table import NotText, Row, Table, excerpt, look_ahead
from rbm_tf.errors import RbmError

logger = logging.getLogger(__name__)

_UNKNOWN_LABEL = "with an unknown label"
# The pair's label, and what is wrong with it if anything.
_MEANINGS: dict[Verdict, tuple[int | None, str]] = {
    Verdict.YES: (1, ""),
    Verdict.NO: (0, ""),
    Verdict.UNLABELLED: (None, ""),
    Verdict.UNDECIDED: (None, "with an empty or undecided label"),
    Verdict.UNKNOWN: (None, _UNKNOWN_LABEL),
}
_SHORT_ROW = "%s: row %d has fewer cells than the header; in such rows the last are taken for empty"


def pair_rows(
    table: Table, options: ReadOptions, keep_all: bool, skipped: Skipped
) -> Iterator[tuple[str, str, int | None]]:
    """Takes the arguments of `iter_pairs`."""
    sample, rows = look_ahead(table.rows)
    if not sample:
        return
    layout = _layout_of(table, sample, options, need_labels=not keep_all)
    header = None if layout.header is None else _pass_header(rows, layout, skipped)
    threshold = None if keep_all else _threshold_for(layout, sample, options)
    meaning = functools.lru_cache(256, typed=True)(functools.partial(_meaning, options, threshold))
    width = 1 + max(layout.source, *layout.targets, layout.label or 0)
    # Rows may well differ in how many paraphrases they have.
    is_even = table.width and len(layout.targets) == 1
    fewest_cells = sum(map(bool, header)) if header and is_even else 0

    for row in rows:
        number, cells = row
        if table.is_ragged(row):
            skipped.add(f"with more than {table.width} cells", number)
            yield from [("", "", None)] * keep_all
            continue
        if cells == header:
            skipped.add("repeating the header", number)
            continue
        if len(cells) < width:
            cells = cells + [""] * (width - len(cells))
        label, fault = (None, "") if layout.label is None else meaning(cells[layout.label])
        source, targets = _sides(cells, layout, options.lists is not False)
        if len(targets) > 1 and not keep_all and (fault or not _tidy(source)):
            del targets[1:]  # The fault is the row's, and counts once.
        for target in targets:
            pair = _tidy(source), _tidy(target), label
            if keep_all or (pair[0] and pair[1] and not fault):
                if len(row.cells) < fewest_cells:
                    logger.warning(_SHORT_ROW, table.name, number)
                    fewest_cells = 0
                yield pair
            elif isinstance(source, NotText) or isinstance(target, NotText):
                skipped.add("with a side that is not text", number)
            elif not (pair[0] and pair[1]):
                skipped.add("with an empty side", number)
            elif fault != _UNKNOWN_LABEL:
                skipped.add(fault, number)
            else:
                raise RbmError(
                    f"{table.name}: row {number}: {excerpt(cells[layout.label or 0])} is not a"
                    " known label; pass --labels=YES:NO (as in --labels=4,5:0,1,2), --threshold"
                    " for the lowest score of a paraphrase, or --columns to choose another column"
                    " or none"
                )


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


def _pass_header(rows: Iterator[Row], layout: Layout, skipped: Skipped) -> list[str]:
    for _ in range(layout.header or 0):
        skipped.add("above the header", next(rows).number)
    header = next(rows)
    if layout.header_is_guessed:
        skipped.add("taken for a header, which --noheader undoes", header.number)
    return header.cells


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


def _meaning(options: ReadOptions, threshold: float | None, cell: str) -> tuple[int | None, str]:
    if threshold is not None and (score := as_score(cell)) is not None:
        return int(score >= threshold), ""
    return _MEANINGS[Verdict.UNDECIDED if isinstance(cell, NotText) else judge(cell, options)]


def _sides(cells: list[str], layout: Layout, has_lists: bool) -> tuple[str, list[str]]:
    """The source and its targets. A row that has none gets an empty one."""
    source = cells[layout.source]
    targets: list[str] = []
    if has_lists and lists.items(source) is not None:
        source = NotText(source)
    for index, separator in layout.targets.items():
        if has_lists and (listed := lists.items(cells[index], separator)) is not None:
            targets += filter(str.strip, listed)
        elif cells[index].strip():
            targets.append(cells[index])
    return source, targets or [""]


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
