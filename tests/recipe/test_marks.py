from pathlib import Path

import pytest

from recipe.marks import sheets

OUTPUTS = [sheets.Output(f"source {i}", f"output {i}", 0.1) for i in range(1100)]


def answer(sheet, mark):
    rows = [line.split("\t") for line in sheet.read_text().splitlines()]
    sheet.with_suffix(".marks").write_text("".join(f"{n} {mark(text)}\n" for n, _, text in rows))


def test_marks_find_their_outputs_and_a_fault_wins_where_readers_differ(tmp_path):
    sheets.write_sheets(OUTPUTS, tmp_path / "round")
    first, second = sorted((tmp_path / "round").glob("*.sheet"))
    answer(first, lambda text: "M" if text.endswith("7") else "S")
    answer(second, lambda text: "M" if text.endswith("7") else "G")
    marks = sheets.read_marks(tmp_path / "round")
    verdicts = {output: sheets.verdict(given) for output, given in marks.items()}
    assert {x for x in OUTPUTS if verdicts[x] == "M"} == set(OUTPUTS[7::10])
    twice = [output for output, given in marks.items() if len(given) == 2]
    assert len(twice) == 30 and all(verdicts[x] != "S" for x in twice)


def test_a_row_with_no_mark_is_named(tmp_path):
    sheets.write_sheets(OUTPUTS[:3], tmp_path / "round")
    (tmp_path / "round" / "00.marks").write_text("0 S\n1 ?\n2 M\n")
    with pytest.raises(ValueError, match="row 1 has no mark"):
        sheets.read_marks(tmp_path / "round")


def test_every_committed_row_has_two_texts_and_a_mark():
    paths = Path(sheets.__file__).parent.glob("round-*.tsv")
    rows = [line.split("\t") for path in paths for line in path.read_text("utf-8").splitlines()]
    assert rows and all(len(row) == 3 and all(row) and row[2] in sheets.MARKS for row in rows)
