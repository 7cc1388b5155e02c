"""Labelled records in JSON or JSON Lines. Every value keeps its type."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from rbm_tf.augmenting.formats.dataset import (
    SCORE_MARK,
    SOURCE_MARK,
    Augmented,
    Format,
    Item,
    NewExample,
    Output,
)
from rbm_tf.augmenting.formats.layout import Layout, fields_of, names_in
from rbm_tf.data.reading.json_records import JsonFile
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.table import look_ahead

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


class JsonRecords(Format):
    suffixes = JSON_SUFFIXES
    holds_scores = True

    def __init__(self, name: str, file: JsonFile, options: ReadOptions, suffix: str):
        """`suffix` is the output's."""
        self._file, self._suffix = file, suffix
        first, self._records = look_ahead(file.records)
        sample = [fields_of(record) for _, record in first]
        self._layout = Layout(name, names_in(sample), sample, options)

    def items(self) -> Iterator[Item]:
        return (self._layout.item(n, record, fields_of(record)) for n, record in self._records)

    def write(self, augmented: Augmented, output: Output) -> None:
        write_records(self._all_records(augmented, output), self._file, self._suffix, output.stream)

    def _all_records(self, augmented: Augmented, output: Output) -> Iterator[Any]:
        for item, new in augmented:
            if not output.new_only:
                yield item.record
            for example in new:
                marks = marks_of(item, example, output.scores)
                yield new_record(self._layout, item.record, example, marks)


def marks_of(item: Item, example: NewExample, scores: bool) -> dict[str, Any]:
    return {SOURCE_MARK: item.text, **({SCORE_MARK: example.short_score} if scores else {})}


def new_record(layout: Layout, source: Any, example: NewExample, marks: dict[str, Any]) -> Any:
    """An array has the marks' values at its end."""
    record = {**fields_of(source), **layout.reworded(fields_of(source), example), **marks}
    return list(record.values()) if isinstance(source, list) else record


def write_records(records: Iterable[Any], file: JsonFile, suffix: str, stream: TextIO) -> None:
    """In place of the file's own, as lines or as an array, and one at a time."""
    if suffix != ".json" if suffix in JSON_SUFFIXES else file.is_lines:
        stream.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        return
    # The document is laid out around a stand-in, which tells how far to indent the records.
    stand_in = json.dumps("\0records")
    before, after = as_json(file.around(["\0records"])).split(stand_in, 1)
    opening, separator = before.rstrip(), "\n"
    indent = before[len(opening) + 1 :]
    stream.write(opening)
    for record in records:
        stream.write(separator + indent + as_json(record).replace("\n", "\n" + indent))
        separator = ",\n"
    stream.write(after + "\n")


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)
