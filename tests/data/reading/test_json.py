import json

import pytest

from rbm_tf.data.pairs import read_pairs
from rbm_tf.data.reading import json_records, json_scanner, lines
from rbm_tf.data.reading.json_records import open_json, read_json
from rbm_tf.errors import RbmError

RECORD = {"text": 'a "b]" \\ 😀\ud83d', "id": 10**30, "x": [-1.5e-7, True, None, float("-inf")]}


def in_pieces(text, size):
    return (text[start : start + size] for start in range(0, len(text), size))


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("size", [1, 7, 30])
@pytest.mark.parametrize("long", [0, 1000])
def test_values_and_faults_are_those_of_json_wherever_the_text_is_cut(
    monkeypatch, indent, size, long
):
    monkeypatch.setattr(json_scanner, "_LONG", long)
    monkeypatch.setattr(json_scanner, "_BLOCK_LENGTH", 1)

    def elements(text):
        return list(json_scanner.JsonScanner("f", in_pieces(text, size)).elements())

    text = json.dumps([RECORD, 123456.75, [], RECORD], indent=indent)
    assert repr(elements(text)) == repr(json.loads(text))
    for broken in (text[:-1], text[:-40], text.replace("null", "nul"), text.replace("75,", "75")):
        with pytest.raises(json.JSONDecodeError) as theirs:
            json.loads(broken)
        place = f"row {theirs.value.lineno}, column {theirs.value.colno}: not valid JSON"
        with pytest.raises(RbmError, match=place):
            elements(broken)


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: {"v": [1], "data": x, "end": {"a": 1}}])
def test_a_large_array_streams(monkeypatch, wrap):
    monkeypatch.setattr(json_records, "MAX_LINE_LENGTH", 1000)
    records = [{"text": "a b " * 250, "id": number} for number in range(3000)]
    text = json.dumps(wrap(records), indent=1)
    pieces = iter(text.splitlines(keepends=True))
    file = open_json("f", pieces)
    assert next(file.records) == (1, records[0])
    assert pieces.__length_hint__() > text.count("\n") / 2
    assert file.around([records[0], *(record for _, record in file.records)]) == wrap(records)


def test_a_second_array_of_records_is_not_dropped():
    text = json.dumps({"train": [["a b" * 400_000, "c d"]], "test": [["e f", "g h"]]})
    assert list(open_json("f", iter([text])).records) == [(1, json.loads(text))]
    with pytest.raises(RbmError, match="both 'train' and 'test' hold records"):
        list(read_json("f", iter([text])).rows)


@pytest.mark.parametrize("form", ["[RECORD]", "RECORD\nRECORD\n", '{"data": [RECORD]}'])
def test_limits_are_named(form):
    def rows(value):
        text = form.replace("RECORD", f'{{"a": {value}}}')
        return list(read_json("f", iter(text.splitlines(keepends=True))).rows)

    assert rows("[" * 995 + "]" * 995)[0].cells == ["[" * 995 + "]" * 995]
    for depth in (1001, 100_000):
        with pytest.raises(RbmError, match="limit of 1,000 levels"):
            rows("[" * depth + "]" * depth)
    with pytest.raises(RbmError, match="limit of 4,300 digits"):
        rows("9" * 5000)


@pytest.mark.parametrize("start", ['[{"a": ', '{"data": [{"a": ', '{"about": [{"a": '])
@pytest.mark.parametrize(
    ("opening", "unit"), [('"', "a"), ('"', '\\"]}\\\\'), ("[", '["\\\\"],'), ("", "\n")]
)
def test_an_endless_value_is_refused(monkeypatch, start, opening, unit):
    monkeypatch.setattr(json_scanner, "MAX_RECORD_LENGTH", 2_000_000)
    monkeypatch.setattr(json_scanner, "_LONG", 1000)

    def endless():
        yield start + opening
        while True:
            yield unit * 10_000

    with pytest.raises(RbmError, match="limit of 2,000,000 characters"):
        list(open_json("f", endless()).records)


def test_only_records_are_limited_in_length(monkeypatch):
    monkeypatch.setattr(json_records, "MAX_LINE_LENGTH", 100)
    monkeypatch.setattr(json_scanner, "MAX_RECORD_LENGTH", 100)
    document = {"rasa_nlu_data": {"common_examples": [{"text": "a b"}] * 50}, "ids": [1] * 500}
    assert open_json("f", iter([json.dumps(document)])).document == document


def test_lines_are_mended_and_numbered_in_blocks_too(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(lines, "_BLOCK_LENGTH", 100)
    record = '{"source": "a café", "target": "see a://b"}'
    rows = [b"```json", b"[", *[f"{record},".encode(), b"  // a note"] * 200]
    rows += [f"{record},".encode("cp1252"), record.encode("utf-8-sig"), b"]", b"```"]
    (tmp_path / "in").write_bytes(b"\r\n".join(rows))
    assert read_pairs(tmp_path / "in") == [("a café", "see a://b", None)] * 202
    assert "row 403 is not UTF-8" in caplog.text
