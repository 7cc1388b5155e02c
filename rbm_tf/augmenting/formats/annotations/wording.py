"""Reads a record's text and all its annotations as one list of entities, and rewords them all."""

import collections
import functools
import json
import logging
from collections.abc import Iterator
from typing import Any

from rbm_tf.augmenting.entities import Annotated, Mention, describing, type_of
from rbm_tf.augmenting.formats.annotations import cells, tags, tokens
from rbm_tf.augmenting.formats.annotations.frames import Framed, framed_tags, framed_words
from rbm_tf.augmenting.formats.annotations.offsets import (
    Offsets,
    Text,
    entities_in,
    with_entities,
    without_offsets,
)
from rbm_tf.augmenting.formats.annotations.roles import ENTITY_NAMES, Fields, Role, text_of
from rbm_tf.augmenting.markup import Markup, Span, with_markup, without_markup
from rbm_tf.data.reading.names import plain

logger = logging.getLogger(__name__)


class Wording:
    """One span that several fields annotate is one entity, so that a swap reaches them all."""

    def __init__(self, name: str, sample: list[Fields], text_key: Any, roles: dict[Any, Role]):
        self._name, self._sample, self._text_key = name, sample, text_key
        self._roles: dict[Any, Role | None] = dict(roles)
        self._token_key = next((key for key, x in roles.items() if x is Role.TOKENS), None)
        self._offsets: dict[Any, Offsets] = {}
        self._has_tokens = bool(set(roles.values()) - {Role.MARKED, Role.ENTITIES})
        self._warn_of_blanks = Role.PER_TOKEN in roles.values()

    def text(self, fields: Fields) -> str:
        text = self._unframed(fields).get(self._text_key)
        return text_of(text, self._token_key == self._text_key)

    def read(self, fields: Fields) -> Annotated:
        """Raises ValueError, with a message that completes "3 rows …"."""
        if not any(map(self._role, fields)):
            return Annotated(self.text(fields))
        fields = self._unframed(fields)
        text = self._tokenized(fields)
        placed = [_entity(span, said) for span, said in self._by_span(fields, text).items()]
        quoted = [x for key in self._keys(fields, Role.ENTITIES) for x in _unplaced(fields[key])]
        return Annotated(text.plain, [*placed, *quoted] or None)

    def reworded(self, fields: Fields, new: Annotated) -> Fields:
        """The fields that change. `new` has the entities that `read` gave, in their order."""
        if not any(map(self._role, fields)):
            return {self._text_key: new.text}
        changed = self._changed(self._unframed(fields), new)
        for key, frame in self._frames(fields).items():
            changed[key] = frame.around(cells.as_list(changed[key]))
        return {key: cells.spelled_like(fields[key], value) for key, value in changed.items()}

    def _changed(self, fields: Fields, new: Annotated) -> Fields:
        source = self._tokenized(fields)
        spans, listed = list(self._by_span(fields, source)), new.entities or []
        moved = {old: Span(x["start"], x["end"]) for old, x in zip(spans, listed, strict=False)}
        text = Text(new.text, tokens.cut_like(new.text, *source, moved))
        if self._counts_words(fields) and source.tokens == tokens.words(source.plain):
            joined, places = tokens.spaced(*text, moved.values())
            text, moved = Text(joined, tokens.words(joined)), dict(zip(moved, places, strict=True))
        values = {old: x.get("value") for old, x in zip(spans, listed, strict=False)}

        def described(old: Span, tag: Any) -> Any:
            before, after = source.plain[slice(*old)], text.plain[slice(*moved[old])]
            value = None if values[old] == after else values[old]
            own, other = Mention("", before), Mention("", after, value)
            return tag if before == after else describing(tag, own, other)

        def move(offsets: Offsets, entity: Any) -> Any:
            old = offsets.span(entity, source)
            return offsets.moved(described(old, entity), moved[old], text)

        changed: Fields = {self._text_key: text.plain}
        for key in self._keys(fields, Role.TOKENS):
            changed[key] = tokens.listed_like(cells.as_list(fields[key]), source.plain, *text)
        for key in self._keys(fields, Role.MARKED):
            marks = [(moved[old], described(old, x)) for old, x in _marks(fields[key], source)]
            changed[key] = with_markup(text.plain, marks)
        for key in self._keys(fields, Role.TAGS):
            runs = [tokens.covering(text.tokens, moved[x]) for x, _ in _runs(fields[key], source)]
            changed[key] = tags.retagged(cells.as_list(fields[key]), runs, len(text.tokens))
        for key in self._keys(fields, Role.PER_TOKEN):
            changed[key] = [self._blank(fields[key])] * len(text.tokens)
        quoted = iter(listed[len(spans) :])
        for key in self._keys(fields, Role.ENTITIES):
            change = functools.partial(move, self._offsets_of(key))
            parts = [
                with_entities(x, change) if entities_in(x) else next(quoted)
                for x in _parts(fields[key])
            ]
            if parts != _parts(fields[key]):
                changed[key] = parts if isinstance(cells.parsed(fields[key]), list) else parts[0]
        return changed

    def _frames(self, fields: Fields) -> dict[Any, Framed]:
        """Empty unless the text has BOS and EOS, and only tags depend on where its words are."""
        if not (tagged := self._keys(fields, Role.TAGS)):
            return {}
        words = framed_words(cells.as_list(fields.get(self._text_key)))
        others = (x for x in fields if self._role(x) and x not in (self._text_key, *tagged))
        if not (words.before and words.after) or any(fields[key] for key in others):
            return {}
        frames = {key: framed_tags(cells.as_list(fields[key]), words) for key in tagged}
        return {self._text_key: words, **frames}

    def _unframed(self, fields: Fields) -> Fields:
        frames = self._frames(fields).items()
        return fields | {key: cells.spelled_like(fields[key], x.inner) for key, x in frames}

    def _keys(self, fields: Fields, role: Role) -> list[Any]:
        found = (key for key in fields if self._role(key) is role)
        return [key for key in found if fields[key] and not str(fields[key]).isspace()]

    def _role(self, key: Any) -> Role | None:
        """Entities may first appear after the sample."""
        if key not in self._roles:
            self._roles[key] = Role.ENTITIES if plain(str(key)) in ENTITY_NAMES else None
        return self._roles[key]

    def _tokenized(self, fields: Fields) -> Text:
        text = self.text(fields)
        if not (listed := cells.as_list(fields.get(self._token_key))):
            return Text(text, tokens.words(text))
        if not (spans := tokens.aligned(listed, text)):
            raise ValueError("whose tokens are not those of the text")
        return Text(text, spans)

    def _by_span(self, fields: Fields, text: Text) -> dict[Span, list[Fields]]:
        found = collections.defaultdict(list)
        for span, said in self._annotations(fields, text):
            found[span].append(said)
        return found

    def _annotations(self, fields: Fields, text: Text) -> Iterator[tuple[Span, Fields]]:
        for key in self._keys(fields, Role.ENTITIES):
            for entity in entities_in(cells.parsed(fields[key])):
                yield self._offsets_of(key).span(entity, text), without_offsets(entity)
        for key in self._keys(fields, Role.MARKED):
            for span, markup in _marks(fields[key], text):
                yield span, markup.fields or {"markup": markup}
        for key in self._keys(fields, Role.TAGS):
            yield from _runs(fields[key], text)

    def _offsets_of(self, key: Any) -> Offsets:
        if key not in self._offsets:
            self._offsets[key] = Offsets(self._name, self._column(key))
        return self._offsets[key]

    def _column(self, key: Any) -> Iterator[tuple[Any, Text]]:
        for fields in self._sample:
            try:
                yield cells.parsed(fields.get(key)), self._tokenized(fields)
            except ValueError:  # It is named when its turn comes.
                continue

    def _counts_words(self, fields: Fields) -> bool:
        return self._has_tokens or any(
            self._offsets_of(key).is_by_word(entity)
            for key in self._keys(fields, Role.ENTITIES)
            for entity in entities_in(cells.parsed(fields[key]))
        )

    def _blank(self, value: Any) -> Any:
        if self._warn_of_blanks:
            self._warn_of_blanks = False
            logger.warning(
                "%s: new tokens have _ or -1 for what cannot be carried over, such as their parts"
                " of speech",
                self._name,
            )
        return tokens.unspecified(next(iter(cells.as_list(value)), None))


def _entity(span: Span, said: list[Fields]) -> Fields:
    """As `Entities` takes it. One whose annotations disagree has no type, so is never swapped."""
    types = set(map(type_of, said))
    entity = {**span._asdict(), "entity": types.pop() if len(types) == 1 else ""}
    value = next(({"value": x["value"]} for x in said if "value" in x), {})
    return {**entity, **value, "said": json.dumps(said, sort_keys=True)}


def _parts(cell: Any) -> list[Any]:
    value = cells.parsed(cell)
    return value if isinstance(value, list) else [value]


def _unplaced(cell: Any) -> list[Any]:
    return [part for part in _parts(cell) if not entities_in(part)]


def _marks(cell: Any, text: Text) -> list[tuple[Span, Markup]]:
    """The copy may be spaced differently."""
    bare, marks = without_markup(str(cell))
    own, theirs = ([i for i, x in enumerate(y) if not x.isspace()] for y in (text.plain, bare))
    if "".join(bare.lower().split()) != "".join(text.plain.lower().split()):
        raise ValueError("whose annotated copy has other words, or markup of an unknown form")
    places = dict(zip(theirs, own, strict=False))
    inside = [([places[i] for i in range(*span) if i in places], x) for span, x in marks]
    return [(Span(found[0], found[-1] + 1), markup) for found, markup in inside if found]


def _runs(cell: Any, text: Text) -> list[tuple[Span, Fields]]:
    listed = cells.as_list(cell)
    if text.plain.startswith("BOS ") and text.plain.endswith(" EOS"):
        raise ValueError("with BOS and EOS, and with other annotations than tags")
    if len(listed) != len(text.tokens):
        raise ValueError("with more or fewer tags than words")
    found = []
    for first, last, kind in tags.runs(listed):
        span = tokens.without_stop(
            Span(text.tokens[first].start, text.tokens[last].end), text.plain
        )
        found.append((span, {"entity": kind} if kind else {"tags": listed[first : last + 1]}))
    return found
