"""The sheets and cells of an xlsx file, through openpyxl.

calamine is faster, but reads an error such as #N/A as an empty cell, and fills memory with every
cell up to the farthest one.
"""

import contextlib
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.worksheet._reader import WorkSheetParser

from rbm_tf.data.reading.table import NotText, Row, is_blank
from rbm_tf.errors import RbmError

MAX_UNPACKED_BYTES = 2**32
# A Strict workbook has other names for the same XML.
_STRICT = re.compile(rb"""(?<=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
_TRANSITIONAL = rb"http://schemas.openxmlformats.org/\1/2006/"
_ESCAPES = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")


def load_sheets(name: str, content: bytes) -> list[Any]:
    """The worksheets, each with a `title` and a `sheet_state`. No row is read yet."""
    with _faults_named(name):
        reader = ExcelReader(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
        reader.archive = _Archive(io.BytesIO(content))
    if sum(part.file_size for part in reader.archive.infolist()) > MAX_UNPACKED_BYTES:
        raise RbmError(f"{name}: unpacks to more than {MAX_UNPACKED_BYTES:,} bytes; save it as CSV")
    with _faults_named(name):
        reader.read()
        return reader.wb.worksheets


def rows_of(name: str, sheet: Any) -> Iterator[Row]:
    """Parses only the cells that the file has: `iter_rows` would make up all those between."""
    book = sheet.parent
    with _faults_named(name):
        formats = book.epoch, book._date_formats, book._timedelta_formats
        rows = WorkSheetParser(sheet._get_source(), sheet._shared_strings, True, *formats).parse()
    while True:
        with _faults_named(name):
            number, row = next(rows, (0, ()))
        if not number:
            return
        filled = {cell["column"]: _text(cell) for cell in row if cell["value"] is not None}
        cells = [filled.get(column, "") for column in range(1, max(filled, default=0) + 1)]
        if not is_blank(cells):
            yield Row(number, cells)


class _Archive(zipfile.ZipFile):
    """Respells what openpyxl would misread."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        with super().open("_rels/.rels") as part:
            self._is_strict = bool(_STRICT.search(part.read()))

    def open(self, name: Any, *arguments: Any, **keywords: Any) -> Any:
        part = super().open(name, *arguments, **keywords)
        if not (self._is_strict or "sharedstrings" in part.name.lower()):
            return part
        # It drops the capital form, which tells the text _x0041_ from the escape for "A".
        content = part.read().replace(b"_x005F_", b"_x005f_")
        return io.BytesIO(_STRICT.sub(_TRANSITIONAL, content) if self._is_strict else content)


def _text(cell: dict[str, Any]) -> str:
    if cell["data_type"] in ("e", "d"):  # An error, or a date that was once something else.
        return NotText(cell["value"])
    return _ESCAPES.sub(_unescaped, str(cell["value"]))


def _unescaped(escapes: re.Match[str]) -> str:
    """Each is a UTF-16 code unit, so an emoji takes two."""
    return bytes.fromhex(re.sub("[_x]", "", escapes[0])).decode("utf-16-be", "replace")


@contextlib.contextmanager
def _faults_named(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles that it cannot keep.
            yield
    except Exception as error:  # openpyxl lets zip, XML and lookup errors through alike.
        raise RbmError(
            f"{name}: not a readable xlsx workbook; unpack a zip, or save the sheet as xlsx or CSV"
        ) from error
