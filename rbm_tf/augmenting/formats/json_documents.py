"""A JSON document that holds lists of examples: an export, intents with patterns, or splits.

A tool may refuse a key that it does not know, so a new example has only those of its source.
"""

import itertools
import re
import uuid
from collections.abc import Iterator
from typing import Any

from rbm_tf.augmenting.formats.annotations import segments
from rbm_tf.augmenting.formats.columns import LABEL_NAMES, TEXT_NAMES
from rbm_tf.augmenting.formats.dataset import NO_LABEL, Augmented, Format, Item, NewExample, Output
from rbm_tf.augmenting.formats.json_records import (
    JSON_SUFFIXES,
    JsonRecords,
    as_json,
    marks_of,
    new_record,
    write_records,
)
from rbm_tf.augmenting.formats.json_shapes import Group, find_groups, is_example, segments_key
from rbm_tf.augmenting.formats.layout import Layout, fields_of, names_in
from rbm_tf.data.reading.json_records import JsonFile
from rbm_tf.data.reading.names import plain
from rbm_tf.data.reading.options import DEFAULT_OPTIONS, ReadOptions
from rbm_tf.data.reading.table import SAMPLE_ROWS, look_ahead

# Where an intent's example stands for any value of an entity: Watson's @city, Alexa's {city}.
_REFERENCE = re.compile(r"(?<!\w)@[\w-]+(?::(?:\([^()]*\)|\w+))?|\{\w+\}")


def json_format(name: str, file: JsonFile, options: ReadOptions, suffix: str) -> Format:
    """Plain records stream, and every other shape is loaded whole."""
    if is_example(file.document):  # Its list of tokens was taken for the file's records.
        file = JsonFile(iter([(1, file.document)]), is_lines=True)
    first, records = look_ahead(file.records)
    if first and _is_a_plain_record(first[0][1], file.document, options):
        return JsonRecords(name, file._replace(records=records), options, suffix)
    whole = first[0][1] if file.document is None and len(first) == 1 else file.document
    if isinstance(whole, dict) and not file.is_streamed and (groups := find_groups(whole)):
        return JsonDocument(name, whole, groups, options)
    if find_groups([record for _, record in first]) or (first and segments_key(first[0][1])):
        return _IntentList(name, [record for _, record in records], options, file, suffix)
    return JsonRecords(name, file._replace(records=records), options, suffix)


def _is_a_plain_record(record: Any, document: Any, options: ReadOptions) -> bool:
    """Whether the first record has a text and a label, whatever lists stand in it or beside it."""
    around = document if isinstance(document, dict) else {}
    if not isinstance(record, dict) or "luis_schema_version" in around:
        return False
    texts = [plain(key) for key, value in record.items() if isinstance(value, str)]
    if options.columns:
        return plain(options.columns[0]) in texts
    # Beside a name and no intent, the document is a dataset, and the record's other key its label.
    is_named = "name" in around and not set(around) & set(LABEL_NAMES)
    has_label = len(record) == 2 and not any(isinstance(x, list | dict) for x in record.values())
    return is_example(record) or (is_named and has_label and bool(set(texts) & set(TEXT_NAMES)))


class JsonDocument(Format):
    suffixes: tuple[str, ...] = (".json",)

    def __init__(self, name: str, document: Any, groups: list[Group], options: ReadOptions):
        self._document, self._groups = document, groups
        self.holds_scores = all(x.takes_marks for x in groups if not x.is_held_out)
        own = [
            _layout(name, [x], options) if x.label is None and not x.is_held_out else None
            for x in groups
        ]
        # One intent alone may have too few entities to tell how their offsets count.
        shared = _layout(name, [x for x in groups if x.label is not None], DEFAULT_OPTIONS)
        # Held-out records may be too few to tell their layout, or have no labels.
        training = next(filter(None, own), None)
        self._layouts = [
            layout or (training if group.label is None else shared)
            for group, layout in zip(groups, own, strict=True)
        ]

    def items(self) -> Iterator[Item]:
        """An item's record is the place of its group, and its own place there."""
        numbers = itertools.count(1)
        for place, group in enumerate(self._groups):
            for index, example in enumerate(group.examples):
                item = self._item(next(numbers), [place, index], example)
                if group.label is not None:
                    entities = [*(item.entities or []), *_REFERENCE.findall(item.text)]
                    item = item._replace(label=group.label, entities=entities or None)
                yield item._replace(is_held_out=item.is_held_out or group.is_held_out).checked()

    def write(self, augmented: Augmented, output: Output) -> None:
        self._extend(augmented, output)
        output.stream.write(as_json(self._document) + "\n")

    def _extend(self, augmented: Augmented, output: Output) -> None:
        lists: list[list[Any]] = [[] for _ in self._groups]
        for item, new in augmented:
            place, index = item.record
            source = self._groups[place].examples[index]
            lists[place] += [source] * (not output.new_only)
            lists[place] += [self._new(item, source, example, output) for example in new]
        for group, examples in zip(self._groups, lists, strict=True):
            group.examples[:] = examples

    def _item(self, number: int, record: list[int], example: Any) -> Item:
        if isinstance(example, str):
            return Item(number, record, example)
        if key := segments_key(example):
            text, entities = segments.joined(example[key])
            fault = "in Dialogflow's template mode" * bool(example.get("isTemplate"))
            return Item(number, record, text, "", entities, fault=fault)
        layout = self._layouts[record[0]]
        return layout.item(number, record, fields_of(example)) if layout else Item(number, record)

    def _new(self, item: Item, source: Any, example: NewExample, output: Output) -> Any:
        group, layout = self._groups[item.record[0]], self._layouts[item.record[0]]
        if isinstance(source, str):
            return example.text
        if key := segments_key(source):
            placed = [x for x in example.entities or [] if isinstance(x, dict)]
            cut = segments.cut(example._replace(entities=placed).annotated, source[key])
            # Dialogflow's phrases each have an id of their own.
            name = f"{source.get('id')} {example.text}".encode(errors="replace").hex()
            fresh = {"id": str(uuid.uuid5(uuid.NAMESPACE_OID, name)), "count": 0}
            return {**source, key: cut, **{k: x for k, x in fresh.items() if source.get(k)}}
        assert layout
        marks = marks_of(item, example, output.scores) if group.takes_marks else {}
        return new_record(layout, source, example, marks)


class _IntentList(JsonDocument):
    """The file's records are intents, or the phrases of one."""

    suffixes = JSON_SUFFIXES

    def __init__(
        self, name: str, records: list[Any], options: ReadOptions, file: JsonFile, suffix: str
    ):
        super().__init__(name, records, find_groups(records) or [Group(records, NO_LABEL)], options)
        self._file, self._suffix = file, suffix

    def write(self, augmented: Augmented, output: Output) -> None:
        self._extend(augmented, output)
        write_records(self._document, self._file, self._suffix, output.stream)


def _layout(name: str, groups: list[Group], options: ReadOptions) -> Layout | None:
    """None if the groups hold no records."""
    examples = (x for group in groups for x in group.examples if not segments_key(x))
    records = [fields for fields in map(fields_of, examples) if fields]
    # The few that have entities are what tells how offsets count.
    sample = sorted(records, key=lambda x: not (x.get("entities") or x.get("mentions")))
    if not sample:
        return None
    label = None if groups[0].label is None else NO_LABEL
    return Layout(name, names_in(records), sample[:SAMPLE_ROWS], options, label)
