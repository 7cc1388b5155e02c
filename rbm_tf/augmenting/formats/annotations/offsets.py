"""Entities with offsets. Tools count them in many ways, so a file's way is told by what fits."""

import collections
import enum
import functools
import logging
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from rbm_tf.augmenting.entities import TYPE_KEYS, places
from rbm_tf.augmenting.formats.annotations.tokens import covering, without_stop
from rbm_tf.augmenting.markup import Span

# A key with the first word in its name pairs with the one that has the second in its place.
_PAIRS = (
    *(("start", end) for end in ("end", "stop", "exclusive_end", "length")),
    *(("Start", "End"), ("begin", "end"), ("offset", "length")),
)
_LIST_KEYS = ("span", "location", "range", "offsets", "position", "positions", "indices", "tokens")
_BY_WORD = re.compile("token|word", re.IGNORECASE)
_PLACE_KEY = re.compile("token|word|index|idx|offset|position", re.IGNORECASE)

logger = logging.getLogger(__name__)

# The keys of an entity's start and end, or the one key of a list of numbers.
Keys = tuple[Any, ...]


class Text(NamedTuple):
    plain: str
    tokens: list[Span]


class _Unit(enum.Enum):
    CHARACTER = "characters"
    UTF16 = "UTF-16 units"
    WORD = "words"
    PIECE = "words and punctuation marks"

    def of(self, text: Text) -> list[Span]:
        if self is _Unit.WORD:
            return text.tokens
        if self is _Unit.PIECE:
            return _pieces(text.plain)
        return _characters(text.plain, self is _Unit.UTF16)


class _End(enum.Enum):
    AFTER = "the end left out"
    LAST = "the end included"
    EACH = "each one listed"
    LENGTH = "a length"


class _Counting(NamedTuple):
    unit: _Unit
    end: _End

    @property
    def is_by_word(self) -> bool:
        return self.unit in (_Unit.WORD, _Unit.PIECE)

    def span(self, numbers: list[int], text: Text) -> Span | None:
        first, last, units = numbers[0], numbers[-1], self.unit.of(text)
        is_whole = numbers == list(range(first, first + len(numbers)))
        last += {_End.AFTER: -1, _End.LENGTH: first - 1}.get(self.end, 0)
        if (is_whole if self.end is _End.EACH else len(numbers) == 2) and 0 <= first <= last:
            return Span(units[first].start, units[last].end) if last < len(units) else None
        return None

    def numbers(self, span: Span, text: Text) -> list[int]:
        each = covering(self.unit.of(text), span)
        ends = {_End.AFTER: each[-1] + 1, _End.LAST: each[-1], _End.LENGTH: len(each)}
        return each if self.end is _End.EACH else [each[0], ends[self.end]]


class Offsets:
    """Reads and moves the offsets in one field of a file's records."""

    def __init__(self, name: str | None, sample: Iterable[tuple[Any, Text]]):
        """`sample` holds the field's first values, each with its text. With no file's `name`,
        nothing is warned of."""
        self._name = name
        self._countings: dict[Keys, _Counting] = {}
        self._learn([(entity, text) for value, text in sample for entity in entities_in(value)])

    def span(self, entity: Any, text: Text) -> Span:
        """Raises ValueError, with a message that completes "3 rows …"."""
        self._learn([(entity, text)])
        all_keys = _keys_of(entity)
        used = {key for keys in all_keys for key in keys}
        for key, value in entity.items() if isinstance(entity, dict) else ():
            if key not in used and _PLACE_KEY.search(key) and _are_numbers(value):
                raise ValueError("with entities in an unknown form, which may hold offsets")
        counting = self._countings[all_keys[0]]
        span = counting.span(_numbers(entity, all_keys[0]), text)
        if span is None:
            raise ValueError("with an entity's offsets outside the text")
        is_quoted = text.plain[span.start : span.end].lower() in _quotes(entity)
        return without_stop(span, text.plain) if counting.is_by_word and not is_quoted else span

    def fits(self, entity: Any, text: Text) -> bool:
        """Whether one of the sample's entities marks whole words."""
        keys = _keys_of(entity)[0]
        span = self._countings[keys].span(_numbers(entity, keys), text)
        return _fit(span, entity, text) > 0

    def is_by_word(self, entity: Any) -> bool:
        return any(self._countings[keys].is_by_word for keys in _keys_of(entity))

    def moved(self, entity: Any, span: Span, text: Text) -> Any:
        entity = entity.copy()
        for keys in _keys_of(entity):
            numbers = self._countings[keys].numbers(span, text)
            for key, value in zip(keys, numbers if len(keys) == 2 else [numbers], strict=True):
                entity[key] = value
        return entity

    def _learn(self, sample: list[tuple[Any, Text]]) -> None:
        by_keys = collections.defaultdict(list)
        for entity, text in sample:
            for keys in _keys_of(entity):
                if keys not in self._countings:
                    by_keys[keys].append((entity, text))
        for keys, cases in by_keys.items():
            readings = {
                counting: [counting.span(_numbers(x, keys), text) for x, text in cases]
                for counting in _countings(keys)
            }
            scores = {
                counting: sum(
                    self._score(span, *case) for span, case in zip(spans, cases, strict=True)
                )
                for counting, spans in readings.items()
            }
            best = self._countings[keys] = max(scores, key=scores.__getitem__)
            rivals = (x for x in scores if scores[x] == scores[best] > 0 and x.is_by_word)
            if (
                self._name
                and best.is_by_word
                and any(readings[x] != readings[best] for x in rivals)
            ):
                logger.warning(
                    "%s: the entities' offsets fit in several ways; took them for %s, with %s",
                    self._name,
                    best.unit.value,
                    best.end.value,
                )

    def _score(self, span: Span | None, entity: Any, text: Text) -> int:
        """A second pair of offsets must agree with the first."""
        first = _keys_of(entity)[0]
        if span and first in self._countings:
            return int(span == self._countings[first].span(_numbers(entity, first), text))
        return _fit(span, entity, text)


def with_entities(structure: Any, change: Callable[[Any], Any]) -> Any:
    """A copy in which `change` has replaced each entity that has offsets, nested ones too."""
    if _keys_of(structure):
        changed = change(structure)
        if isinstance(structure, dict) and "children" in structure:
            changed = {**changed, "children": with_entities(structure["children"], change)}
        return changed
    if isinstance(structure, dict):
        return {key: with_entities(part, change) for key, part in structure.items()}
    if isinstance(structure, list):
        return [with_entities(part, change) for part in structure]
    return structure


def entities_in(structure: Any) -> list[Any]:
    found: list[Any] = []

    def collect(entity: Any) -> Any:
        found.append(entity)
        return entity

    with_entities(structure, collect)
    return found


def is_typed(entity: Any) -> bool:
    return any(isinstance(without_offsets(entity).get(key), str) for key in TYPE_KEYS)


def without_offsets(entity: Any) -> dict[str, Any]:
    """What the entity says of its words."""
    used = {"children", *(key for keys in _keys_of(entity) for key in keys)}
    if isinstance(entity, dict):
        return {key: value for key, value in entity.items() if key not in used}
    rest = [value for index, value in enumerate(entity) if index not in used]
    return {"entity": rest[0], "more": rest[1:]} if rest else {}


@functools.lru_cache(maxsize=1)
def _pieces(text: str) -> list[Span]:
    return [Span(*match.span()) for match in re.finditer(r"\w+|\S", text)]


@functools.lru_cache(maxsize=2)
def _characters(text: str, in_utf16: bool) -> list[Span]:
    is_double = (in_utf16 and ord(character) > 0xFFFF for character in text)
    return [Span(i, i + 1) for i, double in enumerate(is_double) for _ in range(1 + double)]


def _fit(span: Span | None, entity: Any, text: Text) -> int:
    """0 for a span that no one would mark, and most for one whose words the entity quotes."""
    if span is None or not (phrase := text.plain[span.start : span.end]).strip():
        return 0
    bare = text.plain[slice(*without_stop(span, text.plain))]
    if {phrase.lower(), bare.lower()} & _quotes(entity):
        return 3
    # Only its neighbours matter, and a search of the whole text for each entity is quadratic.
    before = min(span.start, 1)
    nearby = text.plain[span.start - before : span.end + 1]
    return int(Span(before, before + len(phrase)) in places(phrase, nearby))


def _keys_of(entity: Any) -> list[Keys]:
    """Those that count characters come first."""
    if isinstance(entity, list):
        kinds = [type(value) for value in entity[:3]]
        return [(0, 1)] if kinds[:2] == [int, int] else [(1, 2)] * (kinds == [str, int, int])
    if not isinstance(entity, dict):
        return []
    numbers = [key for key, value in entity.items() if type(value) is int]
    found: list[Keys] = [
        (key, key.replace(start, end))
        for key in numbers
        for start, end in _PAIRS
        if start in key and key.replace(start, end) in numbers
    ]
    lists = (key for key in _LIST_KEYS if isinstance(entity.get(key), list))
    found += [(key,) for key in lists if _are_numbers(entity[key])]
    return sorted(found, key=lambda keys: bool(_BY_WORD.search(keys[0])))


def _countings(keys: Keys) -> list[_Counting]:
    """The likeliest first."""
    name = str(keys[-1])
    ends = [_End.LAST, _End.AFTER] if name in ("endPos", "token_end") else [_End.AFTER, _End.LAST]
    ends = [_End.LENGTH] if "length" in name else ends
    by_character = [_Counting(x, end) for x in (_Unit.CHARACTER, _Unit.UTF16) for end in ends]
    ends = [_End.EACH] * (len(keys) == 1) + ends
    by_word = [_Counting(x, end) for x in (_Unit.WORD, _Unit.PIECE) for end in ends]
    return by_word if _BY_WORD.search(name) else by_character + by_word


def _numbers(entity: Any, keys: Keys) -> list[int]:
    return entity[keys[0]] if len(keys) == 1 else [entity[key] for key in keys]


def _are_numbers(value: Any) -> bool:
    return all(type(x) is int for x in (value if isinstance(value, list) and value else [value]))


def _quotes(entity: Any) -> set[str]:
    fields = without_offsets(entity)
    values = [*fields.get("more", ()), *(x for key, x in fields.items() if key not in TYPE_KEYS)]
    return {value.lower() for value in values if isinstance(value, str)}
