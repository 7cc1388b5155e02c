"""Reads the sheet of an xlsx workbook that holds the pairs."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from typing import Any

from rbm_tf.data.reading.columns import HeaderFinder, find_header, find_layout
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.streams import Source
from rbm_tf.data.reading.table import NotText, Row, Table, is_blank, look_ahead
from rbm_tf.errors import RbmError


def read_workbook(
    source: Source, options: ReadOptions, header_of: HeaderFinder = find_header
) -> Table:
    """Streams the named sheet, or else the one visible sheet that looks like pairs."""
    import openpyxl  # Slow to import, and most runs never meet a workbook.

    content = io.BytesIO(source.stream.read())
    with _faults_named(source.name):
        sheets = openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets
    titles = ", ".join(sheet.title for sheet in sheets)
    if options.sheet is None:
        visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        sheets = _likeliest(source.name, visible, options, header_of)
    else:
        sheets = [sheet for sheet in sheets if sheet.title.casefold() == options.sheet.casefold()]
    if len(sheets) != 1:
        cause = "several sheets could be meant" if sheets else "no such sheet"
        raise RbmError(f"{source.name}: {cause}; pass --sheet with one of: {titles}")
    return Table(source.name, _rows(source.name, sheets[0]))


def _likeliest(
    name: str, sheets: list[Any], options: ReadOptions, header_of: HeaderFinder
) -> list[Any]:
    """The sheets that hold pairs. If none does, the one whose fault is best worth reporting."""
    samples = {sheet: look_ahead(_rows(name, sheet))[0] for sheet in sheets}
    filled = [sheet for sheet in sheets if samples[sheet]]
    if len(filled) <= 1:
        return filled or sheets[:1]
    headed = [sheet for sheet in filled if header_of(samples[sheet], options) is not None]
    if headed:
        return headed
    readable = []
    for sheet in filled:
        with contextlib.suppress(RbmError):
            find_layout(name, samples[sheet], None, options, need_labels=False)
            readable.append(sheet)
    return readable or [max(filled, key=lambda sheet: len(samples[sheet]))]


def _rows(name: str, sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some writers state a wrong size, which would hide rows.
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with _faults_named(name):
            number, row = next(rows, (0, ()))
        if not number:
            return
        cells = [_cell(cell) for cell in row]
        if not is_blank(cells):
            yield Row(number, cells)


def _cell(cell: Any) -> str:
    if cell.value is None:
        return ""
    if cell.data_type in ("e", "d"):  # An error, or a date that was once something else.
        return NotText(cell.value)
    return str(cell.value).replace("_x000D_", "\r")


@contextlib.contextmanager
def _faults_named(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles that it cannot keep.
            yield
    except Exception as error:  # openpyxl lets zip, XML and lookup errors through alike.
        raise RbmError(
            f"{name}: not a readable xlsx workbook; unpack a zip, or save the sheet as xlsx or CSV"
        ) from error
