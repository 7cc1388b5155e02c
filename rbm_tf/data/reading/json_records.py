"""Reads JSON Lines, which streams, and JSON arrays, which are loaded whole."""

import itertools
import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from rbm_tf.data.reading.lines import SURROGATE, whole_lines
from rbm_tf.data.reading.names import names_a_label
from rbm_tf.data.reading.streams import suffix_of
from rbm_tf.data.reading.table import NotText, Row, Table, look_ahead
from rbm_tf.errors import RbmError

Records = Iterator[tuple[int, Any]]

_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*(?:[{\["]|\]\s*\Z))')
# What comes along when JSON is copied from a chat or a README.
_WRAPPING = re.compile(r"\s*(?:```|//)")


def looks_like_json(name: str, first_lines: list[str]) -> bool:
    """Whether a file that starts with these lines should be read as JSON."""
    start = "".join(line[:100] for line in first_lines if not _WRAPPING.match(line))
    return suffix_of(name) in (".json", ".jsonl", ".ndjson") or bool(_JSON_START.match(start))


def read_json(name: str, pieces: Iterator[str]) -> Table:
    """A row for each record. In an array, a row's number is the record's place in it."""
    sample, records = look_ahead(_records(name, pieces))
    if not sample or isinstance(sample[0][1], list):
        return Table(name, _rows(name, records, None))
    keys = list({key: None for _, record in sample if isinstance(record, dict) for key in record})
    return Table(name, _rows(name, records, keys), keys)


def _records(name: str, pieces: Iterator[str]) -> Records:
    start, pieces = look_ahead(_without_wrapping(pieces))
    filled = [piece for piece in start if piece.strip()]
    if not filled or (len(filled) > 1 and _is_json(filled[0])):
        for number, line in enumerate(whole_lines(name, pieces), 1):
            if line.strip():
                yield number, _parse(name, line, number)
    else:
        yield from zip(itertools.count(1), _unwrap(_parse(name, "".join(pieces), 1)))


def _without_wrapping(pieces: Iterator[str]) -> Iterator[str]:
    starts_line = True
    for piece in pieces:
        yield "\n" if starts_line and _WRAPPING.match(piece) else piece
        starts_line = piece.endswith("\n")


def _unwrap(document: Any) -> Iterable[Any]:
    """The records of `[...]`, of `{"data": [...]}`, or of a lone record."""
    if isinstance(document, dict):
        arrays = [value for value in document.values() if value and _is_array_of_records(value)]
        return arrays[0] if len(arrays) == 1 else [document]
    return document if _is_array_of_records(document) else [document]


def _is_array_of_records(value: Any) -> bool:
    return isinstance(value, list) and (not value or isinstance(value[0], dict | list))


def _is_json(line: str) -> bool:
    try:
        _parse("", line, 1)
    except RbmError:
        return False
    return True


def _parse(name: str, text: str, first_line: int) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        place = f"row {first_line + error.lineno - 1}, column {error.colno}"
        raise RbmError(f"{name}: {place}: not valid JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise RbmError(f"{name}: row {first_line}: JSON too large or deep to read") from None


def _rows(name: str, records: Records, keys: list[str] | None) -> Iterator[Row]:
    known = set(keys or ())
    for number, record in records:
        if keys is None and isinstance(record, list):
            yield Row(number, [_cell(value) for value in record])
        elif keys is not None and isinstance(record, dict):
            for key in record.keys() - known:
                if names_a_label(key):
                    raise RbmError(
                        f"{name}: row {number}: {key!r} first appears here; give every record "
                        "a label, or keep labelled and unlabelled pairs in separate files"
                    )
            yield Row(number, [_cell(record.get(key)) for key in keys])
        else:
            expected = (
                "an array" if keys is None else 'an object such as {"source": ..., "target": ...}'
            )
            raise RbmError(f"{name}: row {number}: expected {expected}")


def _cell(value: Any) -> str:
    if isinstance(value, str):
        # Half an emoji, as an escape, is valid JSON but cannot be written out as text.
        return NotText(ascii(value)) if SURROGATE.search(value) else value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return NotText(json.dumps(value)) if isinstance(value, dict | list) else json.dumps(value)
