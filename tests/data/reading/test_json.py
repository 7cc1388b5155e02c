import json

import pytest

from rbm_tf.data.reading import json_records, json_scanner
from rbm_tf.data.reading.json_records import open_json, read_json
from rbm_tf.errors import RbmError

RECORD = {"text": 'a "b" \\ 😀\ud83d', "id": 10**30, "x": [-1.5e-7, True, None, float("-inf")]}


def in_pieces(text, size):
    return (text[start : start + size] for start in range(0, len(text), size))


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("size", [1, 7, 30])
def test_values_and_faults_are_those_of_json_wherever_the_text_is_cut(monkeypatch, indent, size):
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
    lines = iter(text.splitlines(keepends=True))
    file = open_json("f", lines)
    assert next(file.records) == (1, records[0])
    assert lines.__length_hint__() > text.count("\n") / 2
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


def test_an_endless_value_is_refused(monkeypatch):
    monkeypatch.setattr(json_scanner, "MAX_RECORD_LENGTH", 2_000_000)

    def endless():
        yield '[{"text": "'
        while True:
            yield "a" * 100_000

    with pytest.raises(RbmError, match="limit of 2,000,000 characters"):
        next(json_scanner.JsonScanner("f", endless()).elements())
