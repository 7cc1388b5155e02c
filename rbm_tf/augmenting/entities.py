"""Carries entity annotations over from a text to its paraphrase, and swaps their values."""

import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rbm_tf.augmenting.markup import Markup, Span, with_markup, without_markup

# The keys that name an entity's type, surest first.
TYPE_KEYS = ("entity", "entity_type", "type", "label", "slot", "slot_name", "category", "tag")
# Each is compared with all the others, and a text with so many is too long to paraphrase anyway.
MAX_ENTITIES = 2000


class Annotated(NamedTuple):
    """A text as its file holds it."""

    text: str
    entities: Any = None


class Mention(NamedTuple):
    """One entity of an example. It is hashable, and survives JSON."""

    type: str
    text: str
    value: str | float | None = None  # what the annotation says the words mean, if not themselves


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
        self._unplaced = [x for x, at in zip(listed, self._offsets, strict=True) if not at]
        self.plain, inline = without_markup(annotated.text)
        self._tags: list[tuple[Span, Any]] = list(inline)
        if any(self._offsets):
            self.plain = annotated.text
            by_entity = zip(listed, self._offsets, strict=True)
            self._tags = [(at, _with(entity, Span(0, 0))) for entity, at in by_entity if at]
        if not all(0 <= start < end <= len(self.plain) for (start, end), _ in self._tags):
            raise ValueError("with an entity's offsets outside the text")
        values = list(_values(self._unplaced))
        if len(self._tags) + len(values) > MAX_ENTITIES:
            raise ValueError(f"with more than {MAX_ENTITIES:,} entities")
        self._quoted = [value for value in values if places(value, self.plain)]
        if any(re.search(r"\b\d+\b", value) for value in values if value not in self._quoted):
            raise ValueError("with entities in an unknown form, which may hold offsets")

    @property
    def phrases(self) -> list[str]:
        """What a paraphrase must keep."""
        return [*(self.plain[start:end] for (start, end), _ in self._tags), *self._quoted]

    @property
    def mentions(self) -> list[Mention]:
        """The entities that `swapped` can replace: those that have a type and overlap no other."""
        return [mention for _, mention in self._swappable()]

    def carried_to(self, paraphrase: str) -> Annotated | None:
        """None if an entity has no sure place in the paraphrase."""
        moved = {}
        for span, tag in self._tags:
            phrase = self.plain[span.start : span.end]
            before, after = (places(phrase, text) for text in (self.plain, paraphrase))
            # Of two that read the same, nothing tells which is which.
            all_alike = all((place, tag) in self._tags for place in before)
            if span not in before or len(before) != len(after) or not all_alike:
                return None
            moved[span] = after[before.index(span)]
        pairs = itertools.combinations(moved, 2)
        if any(_overlap(a, b) != _overlap(moved[a], moved[b]) for a, b in pairs):
            return None
        if not all(places(phrase, paraphrase) for phrase in self._quoted):
            return None
        tags = [(moved[span], tag) for span, tag in self._tags]
        return self._annotated(paraphrase, tags, self._listed)

    def swapped(self, index: int, other: Mention) -> Annotated | None:
        """The example with `other` in place of `mentions[index]`, in the form that it came in.

        Later offsets move. The entity keeps its role, group and slot; its `value`, and any field
        that quoted its words, become `other`'s. To swap in a paraphrase, or to swap a second
        entity, make new `Entities` of the result. None if the markup cannot hold those words.

        >>> Entities(Annotated("to [Oslo](city)")).swapped(0, Mention("city", "NYC", "New York"))
        Annotated(text='to [NYC](city:New York)', entities=None)
        """
        at, own = self._swappable()[index]
        plain = self.plain[: at.start] + other.text + self.plain[at.end :]
        growth, tags = len(other.text) - len(own.text), []
        for (start, end), tag in self._tags:
            if (start, end) == at:
                tags.append((Span(start, end + growth), describing(tag, own, other)))
            else:
                shift = growth * (start >= at.end)
                tags.append((Span(start + shift, end + shift), tag))
        result = self._annotated(plain, tags, _requoted(self._listed, own.text, other.text))
        try:
            reread = Entities(result)
        except ValueError:
            return None
        return result if (reread.plain, len(reread.phrases)) == (plain, len(self.phrases)) else None

    def _annotated(self, plain: str, tags: list[tuple[Span, Any]], listed: Any) -> Annotated:
        if not any(self._offsets):
            return Annotated(with_markup(plain, tags), listed)
        placed = (_with(tag, span) for span, tag in tags)
        entities = zip(listed, self._offsets, strict=True)
        return Annotated(plain, [next(placed) if at else x for x, at in entities])

    def _swappable(self) -> list[tuple[Span, Mention]]:
        described = [(span, fields_of(tag)) for span, tag in self._tags]
        for fields in _quoting(self._unplaced):
            spans = places(fields["value"], self.plain)
            if len(spans) == 1 and spans[0] not in (span for span, _ in self._tags):
                described.append((spans[0], fields))
        found = []
        for span, fields in described:
            text, value = self.plain[span.start : span.end], fields.get("value")
            is_alone = sum(_overlap(span, other) is not None for other, _ in described) == 1
            if is_alone and (kind := type_of(fields)) and not isinstance(value, dict | list):
                found.append((span, Mention(kind, text, None if value == text else value)))
        return found


def type_of(entity: dict[str, Any]) -> str:
    return next((str(entity[key]) for key in TYPE_KEYS if entity.get(key) not in (None, "")), "")


def places(phrase: str, text: str) -> list[Span]:
    """Where the phrase stands, other than inside a longer word or number."""
    start = "(?<![A-Za-z])" if phrase[0].isalpha() else r"(?<!\d)" * phrase[0].isdigit()
    end = "(?![A-Za-z])" if phrase[-1].isalpha() else r"(?!\d)" * phrase[-1].isdigit()
    return [Span(*match.span()) for match in re.finditer(start + re.escape(phrase) + end, text)]


def _overlap(first: Span, second: Span) -> int | None:
    """How far apart two spans start, if they share a character."""
    is_shared = first.start < second.end and second.start < first.end
    return second.start - first.start if is_shared else None


def _offsets_of(entity: Any) -> Span | None:
    match entity:
        case {"token_start": _}:  # These would stay behind.
            return None
        case {"start": int(start), "end": int(end)} | [int(start), int(end), *_]:
            return Span(start, end)
    return None


def _with(entity: Any, span: Span) -> Any:
    return {**entity, **span._asdict()} if isinstance(entity, dict) else [*span, *entity[2:]]


def fields_of(tag: Any) -> dict[str, Any]:
    """What a piece of markup or a listed entity says."""
    if isinstance(tag, Markup):
        return tag.fields
    return tag if isinstance(tag, dict) else dict(zip(["entity"], tag[2:], strict=False))


def describing(tag: Any, own: Mention, other: Mention) -> Any:
    """The markup or listed entity of `own`, made to tell of `other`."""
    if isinstance(tag, list):
        return [*tag[:3], *_requoted(tag[3:], own.text, other.text)]
    fields = _requoted(fields_of(tag), own.text, other.text)
    if other.value is not None or "value" in fields:
        fields["value"] = other.text if other.value is None else other.value
    if not isinstance(tag, Markup):
        return fields
    if other.value is None:  # Markup need not say that words mean themselves.
        fields.pop("value", None)
    return tag.saying(fields)


def _requoted(structure: Any, old: str, new: str) -> Any:
    if isinstance(structure, dict):
        return {k: x if k in TYPE_KEYS else _requoted(x, old, new) for k, x in structure.items()}
    if isinstance(structure, list):
        return [_requoted(part, old, new) for part in structure]
    return new if structure == old else structure


def _quoting(entities: list[Any]) -> Iterator[dict[str, str]]:
    """Types and words from `{"entity": "city", "value": "Oslo"}` and `{"city": "Oslo"}`."""
    for entity in entities:
        if isinstance(entity, dict):
            kind = type_of(entity)
            pairs = [(kind, entity.get("value") or entity.get("text"))] if kind else entity.items()
            yield from ({"entity": k, "value": x} for k, x in pairs if x and isinstance(x, str))


def _values(structure: Any) -> Iterator[str]:
    if isinstance(structure, dict | list):
        for part in structure.values() if isinstance(structure, dict) else structure:
            yield from _values(part)
    elif structure is not None and str(structure).strip():
        yield str(structure).strip()
