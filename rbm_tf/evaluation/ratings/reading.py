"""Collects the ratings from filled sheets. Rows are known by their codes, not by file or order."""

import dataclasses
import logging
import re
from collections.abc import Iterator
from pathlib import Path

from rbm_tf.data.reading.formats import open_table
from rbm_tf.data.reading.names import plain
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.table import Row, excerpt
from rbm_tf.errors import RbmError
from rbm_tf.evaluation.ratings.cells import parse_rating, shown, typed
from rbm_tf.evaluation.ratings.key import CRITERIA, HANDOUT_FOLDER, Key

logger = logging.getLogger(__name__)

# By code and criterion. A blank has no entry.
Ratings = dict[tuple[str, str], int]

_NEEDED = ("item", *CRITERIA)
_SENTENCES = ("original", "paraphrase")
_SUFFIXES = (".xlsx", ".xlsm", ".csv", ".tsv", ".txt")
_CODE = re.compile(r"r\d+-\d")
_ADVICE_ON_FLAGS = re.compile(r"; pass --.*")


def read_ratings(key: Key, directory: Path, encoding: str | None = None) -> Ratings:
    """Merges every sheet in the folder, so a filled copy may lie beside its blank original."""
    options = ReadOptions(columns=_NEEDED, encoding=encoding)
    ratings: Ratings = {}
    places: dict[tuple[str, str], str] = {}
    for path in _sheet_files(directory / HANDOUT_FOLDER):
        for place, code, cells in _item_rows(key, path, options):
            for criterion in CRITERIA:
                if not (text := typed(cells[criterion])):
                    continue
                rating = parse_rating(text)
                if rating is None:
                    raise RbmError(
                        f"{place}: {criterion} is {excerpt(text)}; expected a whole number from"
                        " 1 to 5, or a blank"
                    )
                entry = code, criterion
                if ratings.setdefault(entry, rating) != rating:
                    raise RbmError(
                        f"{place}: {criterion} of {code} is {rating}, but {ratings[entry]} in"
                        f" {places[entry]}; keep one of them"
                    )
                places.setdefault(entry, place)
    dataclasses.replace(options, columns=None).warn_of_unused()
    return ratings


def _sheet_files(folder: Path) -> list[Path]:
    files = []
    for path in sorted(folder.rglob("*")):
        # Lock files of Excel and LibreOffice, and what macOS leaves about.
        if path.is_dir() or path.name.startswith(("~$", ".")):
            continue
        if path.suffix.lower() in _SUFFIXES:
            files.append(path)
        else:
            logger.warning("%s: not read; if it holds ratings, save it as xlsx or CSV", path)
    if not files:
        raise RbmError(f"{folder}: has no sheets; put the filled ones there, as xlsx or CSV")
    return files


def _item_rows(
    key: Key, path: Path, options: ReadOptions
) -> Iterator[tuple[str, str, dict[str, str]]]:
    """The place, code and cells of each row that is one of the key's."""
    sentences = {a.code: (i.source, i.paraphrase) for i in key.items for a in i.assignments}
    known = set(sentences.values())
    for number, cells in _named_cells(path, options):
        place, code = f"{path}: row {number}", typed(cells["item"]).lower()
        texts = tuple(cells.get(name, "") for name in _SENTENCES)
        if code in sentences:
            # Saving as CSV may garble sentences, so only those of another item are a fault.
            found = tuple(map(shown, texts))
            if found != sentences[code] and found in known:
                raise RbmError(
                    f"{place}: {code} stands beside another item's sentences; were some columns"
                    " sorted without the others?"
                )
            yield place, code, cells
        elif _CODE.match(code):
            raise RbmError(f"{place}: no item {excerpt(code)} in the key; is it another study's?")
        elif any(typed(cells[criterion]) for criterion in CRITERIA):
            if all(map(str.strip, texts)):
                raise RbmError(f"{place}: has ratings, but its code under Item is lost; restore it")
            logger.warning("%s: skipped, since it names no item", place)


def _named_cells(path: Path, options: ReadOptions) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row under the header: its number, and its cells in the columns that we wrote."""
    rows = _rows(path, options)
    header = next((row for row in rows if set(_NEEDED) <= set(_headings(row))), None)
    if header is None:
        raise RbmError(
            f"{path}: no row has the headings Item, Relevance and Fluency; restore them, or move"
            " the file away if it is not a rating sheet"
        )
    headings = _headings(header)
    for name in _NEEDED:
        if headings.count(name) > 1:
            raise RbmError(f"{path}: row {header.number}: several columns are called {name!r}")
    columns = {name: headings.index(name) for name in (*_NEEDED, *_SENTENCES) if name in headings}
    for row in rows:
        padded = row.cells + [""] * len(headings)
        cells = {name: padded[index] for name, index in columns.items()}
        if plain(cells["item"]) != "item":  # Pasting sheets together repeats the header.
            yield row.number, cells


def _headings(row: Row) -> list[str]:
    return [plain(cell) for cell in row.cells]


def _rows(path: Path, options: ReadOptions) -> Iterator[Row]:
    try:
        with open_table(path, options, name_other_sheets=False) as table:
            yield from table.rows
    except RbmError as error:
        # The reader suggests flags for the layout, but one could not suit many raters' files.
        advice = "; save just the Ratings sheet as xlsx or UTF-8 CSV, or move the file away"
        raise RbmError(_ADVICE_ON_FLAGS.sub(advice, str(error))) from error
