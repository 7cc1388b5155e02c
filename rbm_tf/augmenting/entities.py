"""Carries entity annotations over from a text to its paraphrase."""

import itertools
import re
from typing import Any, NamedTuple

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
    """A text's annotations: inline, or a list of `{"start", "end", …}` or `[start, end, …]`.

    Raises:
        ValueError: The list has offsets that do not fit the text.
    """

    def __init__(self, annotated: Annotated):
        self._listed = annotated.entities
        self._inline: list[tuple[_Span, str]] = []
        listed = self._listed if isinstance(self._listed, list) else []
        self._offsets = [_offsets_of(entity) for entity in listed]
        if any(self._offsets):
            self.plain = annotated.text
        else:
            self.plain, *rest = _INLINE.split(annotated.text)
            for value, tag, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
                self._inline.append((_Span(len(self.plain), len(self.plain + value)), tag))
                self.plain += value + after
        self._spans = [*filter(None, self._offsets), *(span for span, _ in self._inline)]
        if not all(0 <= start < end <= len(self.plain) for start, end in self._spans):
            raise ValueError("an entity lies outside its text")

    @property
    def phrases(self) -> list[str]:
        """What a paraphrase must keep."""
        return [self.plain[start:end] for start, end in self._spans]

    def carried_to(self, paraphrase: str) -> Annotated | None:
        """None if an entity has no sure place in the paraphrase."""
        moved = {}
        for span, phrase in zip(self._spans, self.phrases, strict=True):
            before, after = (_places(phrase, text) for text in (self.plain, paraphrase))
            if span not in before or len(before) != len(after):
                return None
            moved[span] = after[before.index(span)]
        if any(self._offsets):
            entities = zip(self._listed, self._offsets, strict=True)
            return Annotated(paraphrase, [_with(x, moved[at]) if at else x for x, at in entities])
        tags = sorted((moved[span], tag) for span, tag in self._inline)
        if any(first.end > second.start for (first, _), (second, _) in itertools.pairwise(tags)):
            return None
        for (start, end), tag in reversed(tags):
            paraphrase = f"{paraphrase[:start]}[{paraphrase[start:end]}]{tag}{paraphrase[end:]}"
        return Annotated(paraphrase, self._listed)


def _offsets_of(entity: Any) -> _Span | None:
    match entity:
        case {"start": int(start), "end": int(end)} | [int(start), int(end), *_]:
            return _Span(start, end)
    return None


def _with(entity: Any, span: _Span) -> Any:
    return {**entity, **span._asdict()} if isinstance(entity, dict) else [*span, *entity[2:]]


def _places(phrase: str, text: str) -> list[_Span]:
    """Where the phrase stands, other than inside a longer word or number."""
    start = "(?<![A-Za-z])" if phrase[0].isalpha() else r"(?<!\d)" * phrase[0].isdigit()
    end = "(?![A-Za-z])" if phrase[-1].isalpha() else r"(?!\d)" * phrase[-1].isdigit()
    return [_Span(*match.span()) for match in re.finditer(start + re.escape(phrase) + end, text)]
