"""Writes a study's directory: the key, and a workbook for each rater."""

import os
import re
from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from rbm_tf.errors import RbmError
from rbm_tf.evaluation.ratings.guideline import GUIDELINE
from rbm_tf.evaluation.ratings.key import HANDOUT_FOLDER, KEY_FILE, SCALE, Item, Key, write_key
from rbm_tf.files import atomic_folder, atomic_writer

_WIDTHS = {"Item": 16, "Original": 60, "Paraphrase": 60, "Relevance": 12, "Fluency": 12}
_WRAPPED = Alignment(wrap_text=True, vertical="top")
_BOLD = Font(name="Calibri", size=11, bold=True)
# A spreadsheet would show _x0041_ as A, unless its first underscore is spelled that way too.
_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


def write_study(key: Key, directory: Path) -> None:
    """Writes the key and the sheets, unless either is there already."""
    for path in (directory / HANDOUT_FOLDER, directory / KEY_FILE):
        if os.path.lexists(path):
            raise RbmError(
                f"{path}: exists, and its sheets may be filled in; choose another --output_dir"
            )
    with atomic_folder(directory / HANDOUT_FOLDER, overwrite=False) as handouts:
        for rater in range(1, key.raters + 1):
            workbook = Workbook()
            # The sheet that opens is also the one that "Save as CSV" keeps.
            _fill_ratings(workbook.active, key.sheet(rater))
            _fill_guideline(workbook.create_sheet("Guideline"))
            with atomic_writer(handouts / f"rater_{rater}.xlsx") as stream:
                workbook.save(stream)
        # Last, so that a full disk leaves nothing in the way; but before the sheets appear.
        write_key(key, directory)


def _fill_ratings(sheet: Worksheet, rows: list[tuple[str, Item]]) -> None:
    sheet.title = "Ratings"
    sheet.freeze_panes = "A2"
    for column, (heading, width) in enumerate(_WIDTHS.items(), 1):
        cell = sheet.cell(1, column, heading)
        cell.font = _BOLD
        sheet.column_dimensions[cell.column_letter].width = width
    for row, (code, item) in enumerate(rows, 2):
        for column, text in enumerate((code, item.source, item.paraphrase), 1):
            cell = sheet.cell(row, column, _ESCAPE.sub("_x005F_", text))
            cell.data_type = "s"  # openpyxl takes "=1+1" for a formula and "#N/A" for an error.
            cell.number_format = "@"  # Still text after a rater clicks into the cell.
            cell.alignment = _WRAPPED
    validation = DataValidation(
        type="whole",
        operator="between",
        formula1=str(SCALE[0]),
        formula2=str(SCALE[-1]),
        allow_blank=True,
        showErrorMessage=True,
        error="Type a whole number from 1 to 5. The Guideline sheet says what each means.",
    )
    validation.add(f"D2:E{len(rows) + 1}")
    sheet.add_data_validation(validation)


def _fill_guideline(sheet: Worksheet) -> None:
    sheet.column_dimensions["A"].width = 120
    row = 1
    for heading, paragraphs in GUIDELINE.items():
        sheet.cell(row, 1, heading).font = _BOLD
        for offset, paragraph in enumerate(paragraphs, 1):
            sheet.cell(row + offset, 1, paragraph).alignment = _WRAPPED
        row += len(paragraphs) + 2
