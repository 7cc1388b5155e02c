"""Rasa's NLU training data in YAML.

The file's own text stays as it is, comments too. New examples go at the end of `nlu`, in further
entries for the same intents: those can give each example metadata, and a block of lines cannot.
"""

from collections.abc import Iterator

from yaml import MappingNode, Node, SequenceNode

from rbm_tf.augmenting.formats import yaml_nodes as nodes
from rbm_tf.augmenting.formats.dataset import (
    SOURCE_MARK,
    Augmented,
    Format,
    Item,
    NewExample,
    Output,
)
from rbm_tf.augmenting.formats.json_records import marks_of
from rbm_tf.errors import RbmError


class RasaYaml(Format):
    suffixes = (".yml", ".yaml")
    holds_scores = True

    def __init__(self, name: str, content: str, documents: list[Node]):
        self._content = content
        self._top = nodes.fields(documents[0]) if len(documents) == 1 else {}
        nlu = self._top.get("nlu")
        if not isinstance(nlu, SequenceNode) or nlu.flow_style:
            raise RbmError(
                f"{name}: expected Rasa's `nlu:`, with a `- intent:` on each line below, or Snips'"
                " `utterances:`"
            )
        self._nlu = nlu

    def items(self) -> Iterator[Item]:
        """An item's record is the place of its entry, and its own place if it has a mapping."""
        for place, entry in enumerate(map(nodes.fields, self._nlu.value)):
            intent, examples = nodes.text_of(entry.get("intent")), entry.get("examples")
            if not intent or examples is None:
                continue
            if isinstance(examples, SequenceNode):
                for index, example in enumerate(examples.value):
                    fields, number = nodes.fields(example), example.start_mark.line + 1
                    text = nodes.text_of(fields.get("text", example))
                    is_marked = SOURCE_MARK in nodes.fields(fields.get("metadata"))
                    yield Item(number, [place, index], text, intent, None, is_marked).checked()
                continue
            lines = nodes.text_of(examples).split("\n")
            for number, line in enumerate(lines, examples.start_mark.line + 2):
                dash, text = line.strip()[:1], line.strip()[1:].strip()
                if dash:
                    fault = "" if dash == "-" else "with no dash before the example"
                    yield Item(number, [place, None], text, intent, fault=fault).checked()

    def write(self, augmented: Augmented, output: Output) -> None:
        by_entry: dict[int, list[Node]] = {}
        for item, new in augmented:
            for example in new:
                node = self._example(item, example, output.scores)
                by_entry.setdefault(item.record[0], []).append(node)
        entries = [
            nodes.mapping({"examples": nodes.sequence(examples)}, self._nlu.value[place])
            for place, examples in by_entry.items()
        ]
        if output.new_only:
            version = {key: x for key, x in self._top.items() if key == "version"}
            whole = nodes.mapping({**version, "nlu": nodes.sequence(entries)})
            output.stream.write(nodes.serialized(whole, self._content))
        else:
            added = [nodes.appended(self._content, self._nlu, entries)] if entries else []
            output.stream.write(nodes.inserted(self._content, added))

    def _example(self, item: Item, example: NewExample, scores: bool) -> Node:
        place, index = item.record
        listed = nodes.fields(self._nlu.value[place])["examples"]
        metadata = None if index is None else nodes.fields(listed.value[index]).get("metadata")
        # Rasa takes any metadata, and only a mapping has room for marks.
        if metadata is None or isinstance(metadata, MappingNode) or metadata.tag.endswith(":null"):
            marks = {key: nodes.scalar(x) for key, x in marks_of(item, example, scores).items()}
            metadata = nodes.mapping(marks, metadata)
        return nodes.mapping({"text": nodes.scalar(example.text), "metadata": metadata})
