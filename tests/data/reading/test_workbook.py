import datetime
import zipfile

import openpyxl
import pytest

from rbm_tf.data.pairs import ReadOptions, iter_lines, read_pairs
from rbm_tf.data.reading import xlsx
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


def test_a_sheet_that_is_not_read_is_named(tmp_path, caplog):
    path = workbook(tmp_path, May=[HEADER, ["a", "b", 1]], Later=[["c", "d", 0]], Empty=[])
    assert read_pairs(path) == [("a", "b", 1)]
    assert caplog.messages == [
        f"{path}: read sheet 'May' and not 'Later'; --sheet names the one to read"
    ]
    read_pairs(path, ReadOptions(sheet="May"))
    assert len(caplog.messages) == 1


def as_excel_saves(path, strings, strict):
    """A workbook of one row, with shared strings."""
    family = "purl.oclc.org/ooxml/{}" if strict else "schemas.openxmlformats.org/{}/2006"
    main = f'xmlns="http://{family.format("spreadsheetml")}/main"'
    link = f"http://{family.format('officeDocument')}/relationships"
    package = 'xmlns="http://schemas.openxmlformats.org/package/2006'
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml"
    cells = "".join(f'<c t="s"><v>{index}</v></c>' for index in range(len(strings)))

    def links(name, target):
        one = f'<Relationship Id="r1" Type="{link}/{name}" Target="{target}"/>'
        return f'<Relationships {package}/relationships">{one}</Relationships>'

    parts = {
        "[Content_Types].xml": f'<Types {package}/content-types">'
        f'<Override PartName="/xl/workbook.xml" ContentType="{kind}.sheet.main+xml"/>'
        f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}.sharedStrings+xml"/>'
        "</Types>",
        "_rels/.rels": links("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": links("worksheet", "one.xml"),
        "xl/workbook.xml": f'<workbook {main} xmlns:r="{link}"'
        + ' conformance="strict"' * strict
        + '><workbookPr dateCompatibility="0"/>'
        '<sheets><sheet name="One" sheetId="1" r:id="r1"/></sheets></workbook>',
        "xl/one.xml": f"<worksheet {main}><sheetData><row>{cells}</row></sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst {main}>"
        + "".join(f"<si><t>{text}</t></si>" for text in strings)
        + "</sst>",
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("strict", [False, True])
def test_escapes_in_usual_and_strict_workbooks(tmp_path, strict):
    strings = ["a_x0009_b_x000D__x000a_c _xD83D__xDE00_", "type _x005F_x0041_ for _x0041_"]
    path = as_excel_saves(tmp_path / "saved.xlsx", strings, strict)
    assert read_pairs(path) == [("a\tb\nc 😀", "type _x0041_ for A", None)]


@pytest.mark.parametrize("value", [None, "x"])
def test_a_far_cell_costs_nothing(tmp_path, monkeypatch, value):
    book = openpyxl.load_workbook(workbook(tmp_path, Data=[HEADER[:2], ["a b", "c d"]]))
    book.active["XFD1048576"] = value
    book.active["XFD1048576"].number_format = "0.0"
    book.save(tmp_path / "far.xlsx")
    seen, is_blank = [], xlsx.is_blank
    monkeypatch.setattr(xlsx, "is_blank", lambda cells: seen.append(1) or is_blank(cells))
    assert read_pairs(tmp_path / "far.xlsx") == [("a b", "c d", None)]
    assert len(seen) < 10


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    path = workbook(tmp_path, pairs=[HEADER, *[["So long. " * 3000, "Goodbye now.", 1]] * 10])
    monkeypatch.setattr(xlsx, "MAX_UNPACKED_BYTES", path.stat().st_size)
    with pytest.raises(RbmError, match="unpacks to more than"):
        read_pairs(path)
