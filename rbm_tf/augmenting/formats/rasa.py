"""Rasa's NLU training data in YAML.

The file's own text stays as it is, comments too. New examples go at the end of `nlu`, in further
entries for the same intents: those can give each example metadata, and a block of lines cannot.
"""

import copy
import re
import sys
import textwrap
from collections.abc import Iterator
from typing import TextIO

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from rbm_tf.augmenting.formats.dataset import SOURCE_MARK, Augmented, Item
from rbm_tf.augmenting.formats.output import TextDataset
from rbm_tf.errors import RbmError

# The top-level lines that close a file's part: blank ones, and comments on what follows.
_CLOSING_LINES = re.compile(r"(?:^(?:#.*|[ \t]*)(?:\n|\Z))*\Z", re.MULTILINE)


class RasaDataset(TextDataset):
    def __init__(self, name: str, content: str):
        self._content = content if content.endswith("\n") else content + "\n"
        try:
            # As nodes, an intent called `yes` stays that word.
            nlu = _fields(yaml.compose(self._content, yaml.SafeLoader)).get("nlu")
        except (yaml.YAMLError, RecursionError) as error:
            raise RbmError(f"{name}: not valid YAML: {' '.join(str(error).split())}") from None
        if not isinstance(nlu, SequenceNode) or nlu.flow_style:
            raise RbmError(f"{name}: expected Rasa's `nlu:`, with a `- intent:` on each line below")
        self._nlu = nlu
        self._entries = [_fields(entry) for entry in nlu.value]

    def items(self) -> Iterator[Item]:
        """An item's record is the place of its entry, and its own place if it has a mapping."""
        for place, entry in enumerate(self._entries):
            intent, examples = _text(entry.get("intent")), entry.get("examples")
            if not intent or examples is None:
                continue
            if isinstance(examples, SequenceNode):
                for index, example in enumerate(examples.value):
                    fields, number = _fields(example), example.start_mark.line + 1
                    text = _text(fields.get("text", example))
                    is_marked = SOURCE_MARK in _fields(fields.get("metadata"))
                    yield Item(number, [place, index], text, intent, None, is_marked).checked()
                continue
            for number, line in enumerate(
                _text(examples).split("\n"), examples.start_mark.line + 2
            ):
                dash, text = line.strip()[:1], line.strip()[1:].strip()
                if dash:
                    fault = "" if dash == "-" else "with no dash before the example"
                    yield Item(number, [place, None], text, intent, fault=fault).checked()

    def write_to(self, stream: TextIO, augmented: Augmented) -> None:
        by_entry: dict[int, list[Node]] = {}
        for item, new in augmented:
            place, index = item.record
            own = {} if index is None else _fields(self._entries[place]["examples"].value[index])
            metadata = {**_fields(own.get("metadata")), SOURCE_MARK: _scalar(item.text)}
            for text, _, _ in new:
                example = _mapping({"text": _scalar(text), "metadata": _mapping(metadata)})
                by_entry.setdefault(place, []).append(example)
        entries = [
            _mapping({**self._entries[place], "examples": _sequence(examples)})
            for place, examples in by_entry.items()
        ]
        added = yaml.serialize(_sequence(entries), allow_unicode=True, width=sys.maxsize)
        closing = _CLOSING_LINES.search(self._content[: self._nlu.end_mark.index])
        end = closing.start() if closing else self._nlu.end_mark.index
        indent = " " * self._nlu.start_mark.column
        stream.write(self._content[:end])
        stream.write(textwrap.indent(added, indent) if entries else "")
        stream.write(self._content[end:])


def _fields(node: Node | None) -> dict[str, Node]:
    return {_text(key): x for key, x in node.value} if isinstance(node, MappingNode) else {}


def _text(node: Node | None) -> str:
    return node.value.strip() if isinstance(node, ScalarNode) else ""


def _scalar(text: str) -> Node:
    return ScalarNode("tag:yaml.org,2002:str", text, style='"')


def _sequence(nodes: list[Node]) -> Node:
    return SequenceNode("tag:yaml.org,2002:seq", nodes, flow_style=False)


def _mapping(fields: dict[str, Node]) -> Node:
    # A node that is written twice gets an anchor, whose name the file may already use.
    pairs = [(ScalarNode("tag:yaml.org,2002:str", k), copy.deepcopy(x)) for k, x in fields.items()]
    return MappingNode("tag:yaml.org,2002:map", pairs, flow_style=False)
