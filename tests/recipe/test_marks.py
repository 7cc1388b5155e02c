import json

import pytest

from recipe import lessons
from recipe.marks import rounds, sheets
from recipe.marks.sheets import Mark, Output

OUTPUTS = [Output(f"source {i}", f"output {i}") for i in range(1100)]


def answer(sheet, mark):
    rows = [line.split("\t") for line in sheet.read_text().splitlines()]
    sheet.with_suffix(".marks").write_text("".join(f"{n} {mark(text)}\n" for n, _, text in rows))


def test_marks_find_their_outputs_and_a_fault_wins_where_readers_differ(tmp_path):
    sheets.write_sheets(OUTPUTS, tmp_path / "round")
    first, second = sorted((tmp_path / "round").glob("*.sheet"))
    answer(first, lambda text: "M" if text.endswith("7") else "S")
    answer(second, lambda text: "M" if text.endswith("7") else "G")
    marks = sheets.read_marks(tmp_path / "round")
    verdicts = {output: sheets.verdict(given).letter for output, given in marks.items()}
    assert {x for x in OUTPUTS if verdicts[x] == "M"} == set(OUTPUTS[7::10])
    twice = [output for output, given in marks.items() if len(given) == 2]
    assert len(twice) == 30 and all(verdicts[x] != "S" for x in twice)
    assert sheets.verdict([Mark("G", "a"), Mark("M"), Mark("M", "b")]) == Mark("M", "b")


def test_a_folder_in_use_is_refused_before_anything_is_decoded(tmp_path):
    assert "exists already" in rounds.main(["", "draw", "no model", str(tmp_path), "plain:news-6"])


def test_a_row_or_a_sheet_with_no_mark_is_named(tmp_path):
    sheets.write_sheets(OUTPUTS[:3], tmp_path / "round")
    with pytest.raises(OSError, match=r"00\.marks"):
        sheets.read_marks(tmp_path / "round")
    (tmp_path / "round" / "00.marks").write_text("0 S\n1 ?\n2 M\n")
    with pytest.raises(ValueError, match="row 1 has no mark"):
        sheets.read_marks(tmp_path / "round")


def test_a_gathered_round_teaches_its_marks_and_its_mends(tmp_path, monkeypatch):
    folder = tmp_path / "round"
    sheets.write_sheets(OUTPUTS[:3], folder)
    (folder / "novelties.json").write_text(json.dumps({x.source: 0.5 for x in OUTPUTS}))
    answers = {"output 0": "S", "output 1": "M\tmended  1", "output 2": "C"}
    answer(folder / "00.sheet", answers.get)
    assert sheets.read_marks(folder)[OUTPUTS[1]] == [Mark("M", "mended 1")]
    assert rounds.main(["", "gather", str(folder), str(tmp_path / "round-9.tsv")]) is None
    monkeypatch.setattr(lessons, "MARKS", tmp_path)
    assert list(lessons.marks("round-9")) == [(*OUTPUTS[0], 1), (*OUTPUTS[1], 0)]
    assert list(lessons.mends("round-9")) == [("source 1", "mended 1", 1)]


def test_every_committed_row_has_two_texts_and_a_mark_and_only_a_fault_has_a_mend():
    rows = [row for path in lessons.MARKS.glob("round-*.tsv") for row in lessons.cells(path)]
    assert rows and all(all(row) and row[2] in sheets.MARKS for row in rows)
    assert all(len(row) == 3 or (len(row) == 4 and row[2] != "S") for row in rows)
