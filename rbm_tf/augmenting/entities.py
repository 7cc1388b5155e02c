"""Carries entity annotations over from a text to its paraphrase."""

import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

# The columns or keys that hold a text's entities.
ENTITY_NAMES = ("entities", "spans", "slots")
# Rasa's three forms: [text](entity), [text]{"entity": …} and [text][{"entity": …}, …].
_INLINE = re.compile(r"\[([^\[\]]+)\](\([^()]+\)|\{[^{}]+\}|\[\s*\{[^\]]*\])")


class Annotated(NamedTuple):
    """A text as its file holds it."""

    text: str
    entities: Any = None


class _Span(NamedTuple):
    start: int
    end: int


class Entities:
    """A text's annotations: inline; a list of `{"start", "end", …}` or `[start, end, …]`; or any
    other structure that quotes words of the text and has no offsets.

    Raises:
        ValueError: They cannot be carried over. The message completes "3 rows …".
    """

    def __init__(self, annotated: Annotated):
        self._listed = annotated.entities
        listed = self._listed if isinstance(self._listed, list) else [self._listed]
        self._offsets = [_offsets_of(x) if listed is self._listed else None for x in listed]
        by_entity = list(zip(listed, self._offsets, strict=True))
        self._tags = [(at, _with(entity, _Span(0, 0))) for entity, at in by_entity if at]
        self.plain = annotated.text
        if not self._tags:
            self.plain, *rest = _INLINE.split(annotated.text)
            for value, tag, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
                self._tags.append((_Span(len(self.plain), len(self.plain + value)), tag))
                self.plain += value + after
        if not all(0 <= start < end <= len(self.plain) for (start, end), _ in self._tags):
            raise ValueError("with an entity's offsets outside the text")
        values = list(_values([entity for entity, at in by_entity if not at]))
        self._quoted = [value for value in values if _places(value, self.plain)]
        if any(re.search(r"\b\d+\b", value) for value in values if value not in self._quoted):
            raise ValueError("with entities in an unknown form, which may hold offsets")

    @property
    def phrases(self) -> list[str]:
        """What a paraphrase must keep."""
        return [*(self.plain[start:end] for (start, end), _ in self._tags), *self._quoted]

    def carried_to(self, paraphrase: str) -> Annotated | None:
        """None if an entity has no sure place in the paraphrase."""
        moved = {}
        for span, tag in self._tags:
            phrase = self.plain[span.start : span.end]
            before, after = (_places(phrase, text) for text in (self.plain, paraphrase))
            # Of two that read the same, nothing tells which is which.
            all_alike = all((place, tag) in self._tags for place in before)
            if span not in before or len(before) != len(after) or not all_alike:
                return None
            moved[span] = after[before.index(span)]
        if not all(_places(phrase, paraphrase) for phrase in self._quoted):
            return None
        if any(self._offsets):
            entities = zip(self._listed, self._offsets, strict=True)
            return Annotated(paraphrase, [_with(x, moved[at]) if at else x for x, at in entities])
        tags = sorted((moved[span], tag) for span, tag in self._tags)
        if any(first.end > second.start for (first, _), (second, _) in itertools.pairwise(tags)):
            return None
        for (start, end), tag in reversed(tags):
            paraphrase = f"{paraphrase[:start]}[{paraphrase[start:end]}]{tag}{paraphrase[end:]}"
        return Annotated(paraphrase, self._listed)


def _offsets_of(entity: Any) -> _Span | None:
    match entity:
        case {"token_start": _}:  # These would stay behind.
            return None
        case {"start": int(start), "end": int(end)} | [int(start), int(end), *_]:
            return _Span(start, end)
    return None


def _with(entity: Any, span: _Span) -> Any:
    return {**entity, **span._asdict()} if isinstance(entity, dict) else [*span, *entity[2:]]


def _values(structure: Any) -> Iterator[str]:
    if isinstance(structure, dict | list):
        for part in structure.values() if isinstance(structure, dict) else structure:
            yield from _values(part)
    elif structure is not None and str(structure).strip():
        yield str(structure).strip()


def _places(phrase: str, text: str) -> list[_Span]:
    """Where the phrase stands, other than inside a longer word or number."""
    start = "(?<![A-Za-z])" if phrase[0].isalpha() else r"(?<!\d)" * phrase[0].isdigit()
    end = "(?![A-Za-z])" if phrase[-1].isalpha() else r"(?!\d)" * phrase[-1].isdigit()
    return [_Span(*match.span()) for match in re.finditer(start + re.escape(phrase) + end, text)]
