"""Snips NLU's YAML: a document for each intent, whose slots are written `[slot:entity](text)`."""

import re
from collections.abc import Iterator
from typing import Any

from yaml import Node, SequenceNode

from rbm_tf.augmenting.formats import yaml_nodes as nodes
from rbm_tf.augmenting.formats.dataset import Augmented, Format, Item, NewExample, Output
from rbm_tf.augmenting.markup import Markup, Span, with_markup

# Bounded, so that brackets which never close take linear time.
_SLOT = re.compile(r"\[([^\[\]]*+)\](?:\(([^)]{1,1000}+)\))?")


def is_intent(document: Node) -> bool:
    return isinstance(nodes.fields(document).get("utterances"), SequenceNode)


class SnipsYaml(Format):
    suffixes = (".yml", ".yaml")

    def __init__(self, content: str, documents: list[Node]):
        self._content, self._intents = content, list(filter(is_intent, documents))

    def items(self) -> Iterator[Item]:
        """An item's record is the place of its intent."""
        for place, intent in enumerate(map(nodes.fields, self._intents)):
            listed = intent["slots"].value if isinstance(intent.get("slots"), SequenceNode) else []
            slots = {
                nodes.text_of(slot.get("name")): nodes.text_of(slot.get("entity"))
                for slot in map(nodes.fields, listed)
            }
            for utterance in intent["utterances"].value:
                text, entities = _read(nodes.text_of(utterance), slots)
                number, label = utterance.start_mark.line + 1, nodes.text_of(intent.get("name"))
                yield Item(number, place, text, label, entities or None).checked()

    def write(self, augmented: Augmented, output: Output) -> None:
        by_intent: dict[int, list[Node]] = {}
        for item, new in augmented:
            for example in new:
                by_intent.setdefault(item.record, []).append(nodes.scalar(_written(example)))
        added = []
        for place, utterances in by_intent.items():
            intent = self._intents[place]
            if (
                output.new_only
            ):  # Snips refuses an intent with no utterances, so those are left out.
                alone = nodes.mapping({"utterances": nodes.sequence(utterances)}, intent)
                output.stream.write("---\n" + nodes.serialized(alone, self._content))
            else:
                listed: Any = nodes.fields(intent)["utterances"]
                added.append(nodes.appended(self._content, listed, utterances))
        if not output.new_only:
            output.stream.write(nodes.inserted(self._content, added))


def _read(utterance: str, slots: dict[str, str]) -> tuple[str, list[dict[str, Any]]]:
    """A slot with no text, which Snips fills itself, stays as it is written."""
    text, entities, done = "", [], 0
    for match in _SLOT.finditer(utterance):
        text += utterance[done : match.start()]
        slot, _, entity = match[1].partition(":")
        words, done = match[2] or match[0], match.end()
        said = {"entity": entity or slots.get(slot, slot), "slot": match[1]} if match[2] else {}
        entities.append({"start": len(text), "end": len(text + words), **said})
        text += words
    return text + utterance[done:], entities


def _written(example: NewExample) -> str:
    slots = [entity for entity in example.entities or [] if "slot" in entity]
    marks = [(Span(x["start"], x["end"]), Markup(f"[{x['slot']}](", ")")) for x in slots]
    return with_markup(example.text, marks)
