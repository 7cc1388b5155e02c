"""All ratings here are synthetic: a fixed pair of numbers for each system's wording."""

import csv
import json

import openpyxl
import pytest

RATINGS = {"Which": [3, 4], "Where": [2, 1], "How": [5, 5]}
MEANS = [3, 4, 2, 1, 5, 5]


@pytest.fixture
def rows(study):
    """Fills in the second workbook, and returns the rows of the first as if filled in."""
    for rater in (2, 1):
        path = study / f"for_raters/rater_{rater}.xlsx"
        workbook = openpyxl.load_workbook(path)
        for _, _, paraphrase, relevance, fluency in workbook.active.iter_rows(min_row=2):
            relevance.value, fluency.value = RATINGS[paraphrase.value.split()[0]]
        if rater == 2:
            workbook.save(path)
    return [list(row) for row in workbook.active.values]


@pytest.fixture
def hand_in(rbm, study):
    def command(rows, name="mine.csv", encoding="utf-8", delimiter=","):
        with (study / "for_raters" / name).open("w", encoding=encoding, newline="") as stream:
            csv.writer(stream, delimiter=delimiter).writerows(rows)
        return rbm("ratings", f"--sheets_dir={study}", "--format=json")

    return command


@pytest.mark.parametrize(
    ("encoding", "delimiter", "style"),
    [
        ("utf-8-sig", ",", "{}.0"),
        ("cp1252", ";", "{},0"),
        ("utf-16", "\t", " {}\xa0"),
        ("utf-8", ",", "{}.00E+00"),
    ],
)
def test_what_raters_do_changes_nothing(study, rows, hand_in, encoding, delimiter, style):
    for name in ("~$rater_1.xlsx", ".~lock.rater_1.xlsx#"):
        (study / "for_raters" / name).write_bytes(b"\x05owner")
    body = [
        ["hm, odd", style.format(fluency), style.format(relevance), *texts]
        for *texts, relevance, fluency in sorted(rows[1:], key=lambda row: row[2])
    ]
    table = [["My ratings"], ["Notes", "fluency ", "RELEVANCE", *rows[0][:3]], [], *body]
    status, stdout, _ = hand_in(table, encoding=encoding, delimiter=delimiter)
    report = json.loads(stdout)
    assert status == 0 and [row["mean"] for row in report["means"]] == MEANS
    assert [row["kappa"] for row in report["agreement"]] == [1, 1]
    assert [row["blank"] for row in report["raters"]] == [0, 0]


def test_blanks_and_whatever_is_skipped_are_reported(study, rows, hand_in):
    (study / "for_raters/rater_1.ods").write_bytes(b"")
    rows[1][3] = " "
    _, stdout, stderr = hand_in([*rows[:-1], ["Average", "", "", 3.3, 3.4]])
    assert json.loads(stdout)["raters"][0] == {"rater": 1, "filled": 33, "blank": 3}
    for warning in ("3 of 72 rating cells", "row 19: skipped", "rater_1.ods: not read"):
        assert warning in stderr


@pytest.mark.parametrize(
    ("row", "column", "value", "message"),
    [
        *((2, 4, v, f"row 3: fluency is '{v}'") for v in ("0", "6", "4.5", "45", "nan", "good")),
        (2, 0, "r1-02-zzzzzz", "row 3: no item 'r1-02-zzzzzz'"),
        (2, 0, "", "row 3: has ratings, but its code"),
        (0, 3, "Meaning", "no row has the headings"),
        (0, 1, "Fluency", "row 1: several columns"),
    ],
)
def test_a_fault_is_one_line_with_file_and_row(rows, hand_in, row, column, value, message):
    rows[row][column] = value
    status, stdout, stderr = hand_in(rows)
    assert (status, stdout, stderr.count("\n")) == (2, "", 1)
    assert f"mine.csv: {message}" in stderr


def test_codes_sorted_apart_from_their_sentences_are_refused(rows, hand_in):
    rows[1][0], rows[2][0] = rows[2][0], rows[1][0]
    assert "beside another item's sentences" in hand_in(rows)[2]


def test_copies_may_repeat_but_not_contradict(rows, hand_in):
    assert hand_in(rows)[0] == hand_in(rows, "second.csv")[0] == 0
    rows[1][3] = 1
    status, _, stderr = hand_in(rows, "second.csv")
    assert status == 2 and "second.csv: row 2" in stderr and "mine.csv: row 2" in stderr


def test_no_flag_is_suggested_that_the_verb_lacks(hand_in):
    status, _, stderr = hand_in([["Thanks for the task"]], "note.txt")
    assert status == 2 and "move the file away" in stderr and "pass --" not in stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 2', "later version"),
        ('"raters": 2', '"raters": 1', "is damaged"),
        ("{", "[", "is damaged"),
    ],
)
def test_a_bad_key_is_named(rbm, study, old, new, message):
    path = study / "key.json"
    path.write_text(path.read_text().replace(old, new))
    status, _, stderr = rbm("ratings", f"--sheets_dir={study}")
    assert status == 2 and message in stderr


def test_the_handout_folder_is_not_the_study(rbm, study):
    assert "has no key.json" in rbm("ratings", f"--sheets_dir={study / 'for_raters'}")[2]


def test_the_encoding_can_be_named(rbm, study, rows, hand_in):
    status, _, stderr = hand_in([[*row, "Хорошо"] for row in rows], encoding="cp1251")
    assert status == 2 and "--encoding" in stderr
    status, _, stderr = rbm("ratings", f"--sheets_dir={study}", "--encoding=cp1251")
    assert (status, stderr) == (0, "")
