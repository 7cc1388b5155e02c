"""Reads JSON Lines, which streams, and JSON arrays, which are loaded whole."""

import functools
import json
import math
import operator
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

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


class JsonFile(NamedTuple):
    """Numbered records. In an array, a record's number is its place there."""

    records: Records
    is_lines: bool
    document: Any = None
    path: tuple[str, ...] = ()  # the keys under which the document holds the records

    def around(self, records: list[Any]) -> Any:
        """The document with other records in place of its own."""

        def replaced(holder: Any, path: tuple[str, ...]) -> Any:
            return {**holder, path[0]: replaced(holder[path[0]], path[1:])} if path else records

        return replaced(self.document, self.path)


def read_json(name: str, pieces: Iterator[str]) -> Table:
    """A row for each record."""
    return as_table(name, open_json(name, pieces).records)


def as_table(name: str, records: Records) -> Table:
    sample, records = look_ahead(records)
    if not sample or isinstance(sample[0][1], list):
        return Table(name, _rows(name, records, None))
    keys = list({key: None for _, record in sample if isinstance(record, dict) for key in record})
    return Table(name, _rows(name, records, keys), keys)


def open_json(name: str, pieces: Iterator[str]) -> JsonFile:
    """Reads JSON Lines, `[...]`, an object around one such array, or a lone record."""
    start, pieces = look_ahead(_without_wrapping(pieces))
    filled = [piece for piece in start if piece.strip()]
    if not filled or (len(filled) > 1 and _is_json(filled[0])):
        lines = enumerate(whole_lines(name, pieces), 1)
        return JsonFile(((n, _parse(name, x, n)) for n, x in lines if x.strip()), is_lines=True)
    document = _parse(name, "".join(pieces), 1)
    path = _path_to_records(document)
    if path is None:
        return JsonFile(iter([(1, document)]), is_lines=len(filled) == 1)
    records = functools.reduce(operator.getitem, path, document)
    return JsonFile(enumerate(records, 1), False, document, path)


def _without_wrapping(pieces: Iterator[str]) -> Iterator[str]:
    starts_line = True
    for piece in pieces:
        yield "\n" if starts_line and _WRAPPING.match(piece) else piece
        starts_line = piece.endswith("\n")


def _path_to_records(document: Any) -> tuple[str, ...] | None:
    match document:
        case {"rasa_nlu_data": {"common_examples": list()}}:
            return "rasa_nlu_data", "common_examples"
        case dict():
            keys = [
                k
                for k, x in document.items()
                if x and k not in ("entities", "spans") and _is_array_of_records(x)
            ]
            return (keys[0],) if len(keys) == 1 else None
    return () if _is_array_of_records(document) else None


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
            yield Row(number, [as_cell(value) for value in record])
        elif keys is not None and isinstance(record, dict):
            for key in record.keys() - known:
                if names_a_label(key):
                    raise RbmError(
                        f"{name}: row {number}: {key!r} first appears here; give every record "
                        "a label, or keep labelled and unlabelled pairs in separate files"
                    )
            yield Row(number, [as_cell(record.get(key)) for key in keys])
        else:
            expected = (
                "an array" if keys is None else 'an object such as {"source": ..., "target": ...}'
            )
            raise RbmError(f"{name}: row {number}: expected {expected}")


def as_cell(value: Any) -> str:
    if isinstance(value, str):
        # Half an emoji, as an escape, is valid JSON but cannot be written out as text.
        return NotText(ascii(value)) if SURROGATE.search(value) else value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return NotText(json.dumps(value)) if isinstance(value, dict | list) else json.dumps(value)
