"""All ratings here are synthetic."""

import csv
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbm_tf.errors import RbmError
from rbm_tf.evaluation.ratings.key import CRITERIA, read_key
from rbm_tf.evaluation.ratings.reading import read_ratings
from tests.properties import (
    EDITS,
    SWAPS,
    at_worst_refused,
    damaged,
    misshapen,
    seeded,
    unzipped,
    zipped,
)

KINDS = st.sampled_from([("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t"), "xlsx"])
RATING = st.sampled_from([None, 1, 2, 3, 4, 5])


@pytest.fixture
def rows(study):
    """Those of the first rater's blank sheet. The folder is left empty."""
    rows = list(openpyxl.load_workbook(study / "for_raters/rater_1.xlsx").active.values)
    for path in list(study.glob("for_raters/*")):
        path.unlink()
    return rows


def sheet(rows, kind):
    if kind == "xlsx":
        book, buffer = openpyxl.Workbook(), io.BytesIO()
        for row in rows:
            book.active.append(row)
        book.save(buffer)
        return zipped(unzipped(buffer.getvalue()))
    text = io.StringIO()
    csv.writer(text, delimiter=kind[1]).writerows(rows)
    return text.getvalue().encode(kind[0])


def handed_in(study, content):
    (study / "for_raters/mine.csv").write_bytes(content)
    return read_ratings(read_key(study), study)


@seeded(15)
@given(st.data(), KINDS, st.permutations(range(5)))
def test_ratings_are_read_back_in_any_order(study, rows, data, kind, order):
    body = [[*x[:3], data.draw(RATING), data.draw(RATING)] for x in rows[1:]]
    moved = [[row[i] for i in order] for row in [rows[0], *data.draw(st.permutations(body))]]
    given = {(x[0].lower(), name): x[3 + i] for x in body for i, name in enumerate(CRITERIA)}
    assert handed_in(study, sheet(moved, kind)) == {k: x for k, x in given.items() if x}


@seeded(50)
@given(KINDS, EDITS)
def test_a_damaged_sheet_is_read_or_refused(study, rows, kind, edits):
    content = sheet([rows[0], *([*row[:3], 4, 2] for row in rows[1:4])], kind)
    with at_worst_refused():
        assert set(handed_in(study, damaged(content, edits)).values()) <= {1, 2, 3, 4, 5}


@seeded(30)
@given(EDITS, SWAPS)
def test_a_damaged_key_is_read_or_refused(study, tmp_path, edits, swaps):
    sound = (study / "key.json").read_bytes()
    for content in damaged(sound, edits), json.dumps(misshapen(json.loads(sound), swaps)).encode():
        (tmp_path / "key.json").write_bytes(content)
        with at_worst_refused():
            read_key(tmp_path)


def test_a_deeply_nested_key_is_refused(tmp_path):
    (tmp_path / "key.json").write_text("[" * 100_000)
    with pytest.raises(RbmError, match="is damaged"):
        read_key(tmp_path)
