"""Labelled examples in JSON or JSON Lines. Every value keeps its type."""

import json
from collections.abc import Iterator
from typing import Any, TextIO

from rbm_tf.augmenting.entities import ENTITY_NAMES
from rbm_tf.augmenting.formats.columns import find_columns
from rbm_tf.augmenting.formats.dataset import SOURCE_MARK, Augmented, Item
from rbm_tf.augmenting.formats.output import TextDataset
from rbm_tf.data.reading.json_records import JsonFile, as_cell, as_table
from rbm_tf.data.reading.names import plain
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.table import NotText, look_ahead


class JsonDataset(TextDataset):
    def __init__(self, name: str, file: JsonFile, options: ReadOptions, as_lines: bool):
        """`as_lines` says whether the output is JSON Lines."""
        self._file, self._as_lines = file, as_lines
        sample, self._records = look_ahead(file.records)
        table = as_table(name, iter(sample))
        text, label, _, _ = find_columns(name, table.keys or [], list(table.rows), options)
        # A record that is an array has positions for keys.
        self._text: Any = table.keys[text] if table.keys else text
        self._label: Any = table.keys[label] if table.keys else label

    def items(self) -> Iterator[Item]:
        for number, record in self._records:
            fields = dict(enumerate(record)) if isinstance(record, list) else record
            fields = fields if isinstance(fields, dict) else {}
            text, label = (as_cell(fields.get(key)) for key in (self._text, self._label))
            yield Item(
                number,
                record,
                "" if isinstance(text, NotText) else text,
                label.strip(),
                fields.get(_entities_key(fields)),
                is_marked=bool(fields.get(SOURCE_MARK)),
                fault="with a label that has parts" * _has_parts(fields.get(self._label)),
            ).checked()

    def write_to(self, stream: TextIO, augmented: Augmented) -> None:
        records = self._all_records(augmented)
        if self._as_lines:
            stream.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        else:
            json.dump(self._file.around(list(records)), stream, ensure_ascii=False, indent=2)
            stream.write("\n")

    def _all_records(self, augmented: Augmented) -> Iterator[Any]:
        for item, new in augmented:
            yield item.record
            for text, entities, _ in new:
                if isinstance(item.record, list):
                    record: Any = [*item.record, item.text]
                else:
                    record = {**item.record, SOURCE_MARK: item.text}
                    if key := _entities_key(record):
                        record[key] = entities
                record[self._text] = text
                yield record


def _entities_key(fields: dict[Any, Any]) -> str | None:
    return next((key for key in fields if plain(str(key)) in ENTITY_NAMES), None)


def _has_parts(label: Any) -> bool:
    """A list of names is several labels. Anything deeper is an annotation, maybe with offsets."""
    return any(isinstance(x, dict | list) for x in (label if isinstance(label, list) else [label]))
