import datetime

import openpyxl
import pytest

from rbm_tf.data.pairs import ReadOptions, iter_lines, read_pairs
from rbm_tf.errors import RbmError

HEADER = ["Original", "Paraphrase", "Label"]


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "pairs.xlsx")
    return folder / "pairs.xlsx"


def test_the_sheet_of_pairs_is_found_among_notes(tmp_path, caplog):
    rows = [
        ["My pairs"],
        [],
        HEADER,
        ["Two\nlines", 42, True, "a remark"],
        ["a b", "c d", 0.0],
        ["#NAME?", "e f", 1],
        [datetime.date(2020, 3, 4), "g h", 1],
    ]
    path = workbook(tmp_path, Notes=[["Made by", "our team"], ["Kept in", "this file"]], Data=rows)
    assert read_pairs(path) == [("Two\nlines", "42", 1), ("a b", "c d", 0)]
    assert "2 with a side that is not text (rows 6, 7)" in caplog.text


def test_two_sheets_of_pairs_need_a_choice(tmp_path):
    path = workbook(tmp_path, May=[HEADER, ["a", "b", 1]], June=[HEADER, ["c", "d", 0]])
    with pytest.raises(RbmError, match="--sheet with one of: May, June"):
        read_pairs(path)
    assert read_pairs(path, ReadOptions(sheet="june")) == [("c", "d", 0)]
    with pytest.raises(RbmError, match="no such sheet"):
        read_pairs(path, ReadOptions(sheet="July"))


def test_a_workbook_is_not_lines_of_text(tmp_path):
    with pytest.raises(RbmError, match="not a workbook"):
        list(iter_lines(workbook(tmp_path, Data=[["a"]])))
