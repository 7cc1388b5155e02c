"""Streams the records of JSON Lines and of JSON arrays."""

import functools
import json
import logging
import math
import numbers
import operator
import re
import sys
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from rbm_tf.data.reading.json_scanner import JsonScanner
from rbm_tf.data.reading.lines import MAX_LINE_LENGTH, SURROGATE, Pace, first_lines, whole_lines
from rbm_tf.data.reading.names import hints_at_a_label, names_a_label, target_stem
from rbm_tf.data.reading.streams import suffix_of
from rbm_tf.data.reading.table import SAMPLE_ROWS, NotText, Row, Table, look_ahead
from rbm_tf.errors import RbmError

logger = logging.getLogger(__name__)

Records = Iterator[tuple[int, Any]]

_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*(?:[{\["]|\]\s*\Z))')
_ARRAY_OF_RECORDS = re.compile(r"\s*\[\s*[{\[]")
# What comes along when JSON is copied from a chat or a README.
_WRAPPING = re.compile(r"[^\S\n]*+(?:```|//)")
_WRAPPING_LINE = re.compile(rf"\n{_WRAPPING.pattern}.*")
# Keys that say nothing of a format. Under any other, a format may need to see the whole document.
_PLAIN_KEYS = ("data", "records", "rows", "items", "examples")


def looks_like_json(name: str, lines: list[str]) -> bool:
    """Whether a file that starts with these lines should be read as JSON."""
    start = "".join(line[:100] for line in lines if not _WRAPPING.match(line))
    return suffix_of(name) in (".json", ".jsonl", ".ndjson") or bool(_JSON_START.match(start))


class JsonFile(NamedTuple):
    """Numbered records. In an array, a record's number is its place there.

    In `document`, an array that is streamed is empty, and what follows it appears only once
    `records` has run out.
    """

    records: Records
    is_lines: bool
    document: Any = None
    path: tuple[str, ...] = ()  # the keys under which the document holds the records
    is_streamed: bool = False

    def around(self, records: list[Any]) -> Any:
        """The document with other records in place of its own."""

        def replaced(holder: Any, path: tuple[str, ...]) -> Any:
            return {**holder, path[0]: replaced(holder[path[0]], path[1:])} if path else records

        return replaced(self.document, self.path)


def read_json(name: str, pieces: Iterator[str], pace: Pace | None = None) -> Table:
    """A row for each record."""
    return as_table(name, open_json(name, pieces, streamed=None, pace=pace).records)


def as_table(name: str, records: Records) -> Table:
    sample, records = look_ahead(records)
    if not sample or isinstance(sample[0][1], list):
        return Table(name, _rows(name, records, None))
    keys = list({key: None for _, record in sample if isinstance(record, dict) for key in record})
    return Table(name, _rows(name, records, keys), keys)


def open_json(
    name: str,
    pieces: Iterator[str],
    streamed: Collection[str] | None = _PLAIN_KEYS,
    pace: Pace | None = None,
) -> JsonFile:
    """Reads JSON Lines, `[...]`, an object around one such array, or a lone record.

    An object is loaded whole, unless it is large and its array's key is in `streamed`. None stands
    for any key. `pace` is that of the pieces.
    """
    start, pieces = first_lines(_without_wrapping(pieces), SAMPLE_ROWS)
    filled = [piece for piece in start if piece.strip()]
    if not filled or (len(filled) > 1 and _is_json(filled[0])):
        lines = enumerate(whole_lines(name, pieces), 1)
        return JsonFile(((n, _parse(name, x, n)) for n, x in lines if x.strip()), is_lines=True)
    if pace:
        pace.in_blocks = True
    start, pieces = first_lines(pieces, sys.maxsize)
    scanner = JsonScanner(name, pieces)
    if _ARRAY_OF_RECORDS.match("".join(start)):
        return JsonFile(_to_the_end(scanner, scanner.elements()), False, [], (), True)
    document: Any = {}
    if scanner.peek() != "{" or sum(map(len, start)) <= MAX_LINE_LENGTH:
        document = scanner.value()
    else:
        first, records = look_ahead(_within_object(name, scanner, document, streamed), 1)
        if first:
            key = list(document)[-1]
            return JsonFile(_to_the_end(scanner, records), False, document, (key,), True)
    scanner.finish()
    path = _path_to_records(document)
    if path is None:
        return JsonFile(iter([(1, document)]), is_lines=len(filled) == 1)
    return JsonFile(
        enumerate(functools.reduce(operator.getitem, path, document), 1), False, document, path
    )


def _to_the_end(scanner: JsonScanner, records: Iterator[Any]) -> Records:
    yield from enumerate(records, 1)
    scanner.finish()


def _within_object(
    name: str, scanner: JsonScanner, document: dict[str, Any], streamed: Collection[str] | None
) -> Iterator[Any]:
    """Yields the records of the array to stream, if any, and puts all else in `document`."""
    taken = None
    for key in scanner.keys():  # noqa: SIM118 (it is no dict)
        if scanner.peek() == "[" and taken is None and (streamed is None or key in streamed):
            document[key], elements = look_ahead(scanner.elements(), 1)
            if _path_to_records(document) == (key,):
                taken, document[key] = key, []
                yield from elements
            else:
                document[key] = list(elements)
        else:
            document[key] = scanner.document()
            if taken is not None and _path_to_records(document):
                raise RbmError(f"{name}: both {taken!r} and {key!r} hold records; keep only one")


def _without_wrapping(pieces: Iterator[str]) -> Iterator[str]:
    starts_line = True
    for piece in pieces:
        if "//" in piece or "```" in piece:
            yield _WRAPPING_LINE.sub("\n", "\n" * starts_line + piece)[starts_line:]
        else:
            yield piece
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
    scanner = JsonScanner(name, [text], first_line)
    value = scanner.value()
    scanner.finish()
    return value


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
                if hints_at_a_label(key) or target_stem(key):
                    advice = "to have it read, give it to the first record too"
                    logger.warning(
                        "%s: row %d: %r first appears here; %s", name, number, key, advice
                    )
                known.add(key)
            yield Row(number, [as_cell(record.get(key)) for key in keys])
        else:
            expected = (
                "an array" if keys is None else 'an object such as {"source": ..., "target": ...}'
            )
            raise RbmError(f"{name}: row {number}: expected {expected}")


def as_cell(value: Any) -> str:
    """A value of JSON, NumPy or pandas as a table's cell."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str):
        # Half an emoji, as an escape, is valid JSON but cannot be written out as text.
        return NotText(ascii(value)) if SURROGATE.search(value) else value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, dict | list | tuple):
        return NotText(json.dumps(value, skipkeys=True, default=repr))
    if isinstance(value, numbers.Number):
        return json.dumps(value) if isinstance(value, int | float) else str(value)
    return "" if str(value) in ("<NA>", "NaT") else NotText(value)
