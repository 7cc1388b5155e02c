"""Labelled examples in JSON or JSON Lines. Every value keeps its type."""

import json
from collections.abc import Iterator
from typing import Any, TextIO

from rbm_tf.augmenting.columns import find_columns
from rbm_tf.augmenting.dataset import SOURCE_MARK, Augmented, Dataset, Item
from rbm_tf.data.reading.json_records import JsonFile, as_cell, as_table
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.table import NotText, look_ahead


class JsonDataset(Dataset):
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
            text, is_marked = "" if isinstance(text, NotText) else text, fields.get(SOURCE_MARK)
            yield Item(
                number, record, text, label.strip(), fields.get("entities"), bool(is_marked)
            ).checked()

    def write(self, augmented: Augmented, stream: TextIO) -> None:
        records = self._all_records(augmented)
        if self._as_lines:
            stream.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        else:
            json.dump(self._file.around(list(records)), stream, ensure_ascii=False, indent=2)
            stream.write("\n")

    def _all_records(self, augmented: Augmented) -> Iterator[Any]:
        for item, new in augmented:
            yield item.record
            for text, entities in new:
                if isinstance(item.record, list):
                    record: Any = [*item.record, item.text]
                else:
                    record = {**item.record, SOURCE_MARK: item.text}
                    record |= {"entities": entities} if "entities" in record else {}
                record[self._text] = text
                yield record
