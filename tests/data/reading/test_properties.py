"""Pair files of every format and layout. test_pairs.py has the properties of CSV's quoting."""

import csv
import gzip
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbm_tf.data.pairs import Pair, ReadOptions, iter_lines, iter_pairs, read_pairs
from rbm_tf.data.reading.json_extent import Extent
from tests.properties import (
    EDITS,
    SWAPS,
    at_worst_refused,
    damaged,
    misshapen,
    seeded,
    texts,
    unzipped,
    zipped,
)

HEADER = ["source", "target", "label"]
PIECES = ["a b", "é", "Ж", "😀", "NA", "1", " ", ",", ";", "|", '"', "'", "\\", "<", "&", "]", "}"]
SENTENCES = texts(PIECES).map("Is it {} ok?".format)
PAIRS = st.lists(st.builds(Pair, SENTENCES, SENTENCES, st.integers(0, 1)), min_size=1, max_size=4)
PLAIN = [Pair("Is it far, then?", 'How "far" is it?', 1), Pair("Who is Zoë?", "Is it late?", 0)]


def table(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def records(pairs):
    return [dict(zip(HEADER, pair, strict=True)) for pair in pairs]


def workbook(pairs):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in [HEADER, *pairs]:
        book.active.append(row)
    book.save(buffer)
    return unzipped(buffer.getvalue())


FORMATS = {
    "csv": lambda pairs: table([HEADER, *pairs]),
    "tsv": lambda pairs: table([HEADER, *pairs], "\t"),
    "no header": lambda pairs: table(pairs, "\t"),
    "ids": lambda pairs: table(
        [["id", "is_duplicate", "question1", "question2"]]
        + [[i, label, source, target] for i, (source, target, label) in enumerate(pairs)]
    ),
    "json lines": lambda pairs: "".join(json.dumps(x) + "\n" for x in records(pairs)),
    "json": lambda pairs: json.dumps(records(pairs), ensure_ascii=False),
    "wrapped": lambda pairs: json.dumps({"version": 1, "data": records(pairs)}, indent=1),
    "arrays": lambda pairs: json.dumps(pairs, ensure_ascii=False),
}
# Each takes sources with two paraphrases.
SEVERAL_TARGETS = {
    "columns": lambda rows: table([["source", "paraphrase1", "paraphrase2"], *rows]),
    "python": lambda rows: table([["text", "paraphrases"], *([x, rest] for x, *rest in rows)]),
    "json": lambda rows: json.dumps([{"text": x, "paraphrases": rest} for x, *rest in rows]),
}
SOUND = {
    **{name: write(PLAIN).encode() for name, write in FORMATS.items()},
    **{
        f"several in {name}": write([(*pair[:2], "Is it near?") for pair in PLAIN]).encode()
        for name, write in SEVERAL_TARGETS.items()
    },
    "scores": table([["s1", "s2", "score"], *((*x[:2], 4.5 * x.label) for x in PLAIN)]).encode(),
    "utf-16": FORMATS["tsv"](PLAIN).encode("utf-16"),
    "gzip": gzip.compress(FORMATS["csv"](PLAIN).encode(), mtime=0),
    "xlsx": zipped(workbook(PLAIN)),
}


def read_or_refuse(path, content):
    path.write_bytes(content)
    with at_worst_refused():
        for source, target, label in read_pairs(path):
            assert source.encode() and target.encode() and label in (0, 1, None)
    with at_worst_refused():
        list(iter_pairs(path, keep_all=True))
    with at_worst_refused():
        read_pairs(path, ReadOptions(threshold=4))


@pytest.mark.parametrize("name", FORMATS)
@seeded(15)
@given(PAIRS, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32", "gb18030"]), st.booleans())
def test_pairs_are_read_back(tmp_path, name, pairs, encoding, is_gzipped):
    content = FORMATS[name](pairs).encode(encoding)
    (tmp_path / "in").write_bytes(gzip.compress(content) if is_gzipped else content)
    options = ReadOptions(encoding=None if encoding.startswith("utf") else encoding)
    assert read_pairs(tmp_path / "in", options) == pairs


@seeded(15)
@given(PAIRS)
def test_a_workbook_is_read_back(tmp_path, pairs):
    (tmp_path / "in").write_bytes(zipped(workbook(pairs)))
    assert read_pairs(tmp_path / "in") == pairs


@pytest.mark.parametrize("name", SEVERAL_TARGETS)
@seeded(15)
@given(st.lists(st.tuples(SENTENCES, SENTENCES, SENTENCES), min_size=1, max_size=3))
def test_several_targets_are_read_back(tmp_path, name, rows):
    (tmp_path / "in").write_bytes(SEVERAL_TARGETS[name](rows).encode())
    assert read_pairs(tmp_path / "in") == [(x, y, None) for x, *rest in rows for y in rest]


@seeded(25)
@given(PAIRS, st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["utf-8", "utf-16"]))
def test_aligned_lines_are_read_back(tmp_path, pairs, newline, encoding):
    for side, name in enumerate(["train.src", "train.tgt"]):
        lines = [pair[side] for pair in pairs]
        (tmp_path / name).write_bytes(newline.join(lines).encode(encoding))
        assert list(iter_lines(tmp_path / name)) == lines
    assert read_pairs(tmp_path / "train.src") == [pair._replace(label=None) for pair in pairs]


@pytest.mark.parametrize("name", SOUND)
@seeded(15)
@given(EDITS)
def test_a_damaged_file_is_read_or_refused(tmp_path, name, edits):
    read_or_refuse(tmp_path / "in", damaged(SOUND[name], edits))


@seeded(15)
@given(st.sampled_from(["xl/worksheets/sheet1.xml", "xl/workbook.xml"]), EDITS)
def test_a_workbook_with_a_damaged_part_is_read_or_refused(tmp_path, part, edits):
    parts = unzipped(SOUND["xlsx"])
    read_or_refuse(tmp_path / "in", zipped({**parts, part: damaged(parts[part], edits)}))


@seeded(50)
@given(st.sampled_from(["json", "wrapped", "arrays", "several in json"]), SWAPS)
def test_json_of_a_wrong_shape_is_read_or_refused(tmp_path, name, swaps):
    read_or_refuse(tmp_path / "in", json.dumps(misshapen(json.loads(SOUND[name]), swaps)).encode())


@seeded(100)
@given(
    st.recursive(
        texts('a"\\[]{}é'), lambda x: st.lists(x) | x.map(lambda y: {"]": y}), max_leaves=5
    ),
    st.integers(1, 20),
)
def test_a_json_value_ends_in_the_block_of_its_last_character(value, size):
    own = json.dumps(value, ensure_ascii=False).encode()
    text, extent = own + b', ["next"]]', Extent()
    ends = (at for at in range(0, len(text), size) if extent.ends_in(text[at : at + size]))
    assert 0 < len(own) - next(ends) <= size
