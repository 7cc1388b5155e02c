"""Entities that are marked inside a text."""

import contextlib
import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

_OBJECT = r'\{(?:"(?:[^"\\]|\\.)*+"|[^{}])++\}'
# Rasa's [text](entity), [text]{"entity": …} and [text][{"entity": …}, …]; MASSIVE's [slot : text].
# A text or a value may hold brackets of its own.
_INLINE = re.compile(
    r"\[(?P<text>(?:[^\[\]]|\[[^\[\]]*\](?![({\[]))++)\]"
    rf"(?:\((?:[^()]|\([^()]*\))++\)|{_OBJECT}|\[(?:\s*{_OBJECT}\s*,?)++\s*\])"
    r"|(?:\[ ?[^\W\d](?:[\w./-]*:|[\w./ -]* :) +|(?<!\w)\[[a-z][a-z_.-]+ ?:(?![/:]))"
    r"(?P<slot_text>[^\[\]]*[^\[\]\s]) *\]"
)


class Span(NamedTuple):
    start: int
    end: int


class Markup(NamedTuple):
    """What stands on either side of an entity's words."""

    before: str
    after: str

    @property
    def fields(self) -> dict[str, Any]:
        """What it says, under Rasa's keys. Empty unless it marks exactly one entity."""
        if self.after.strip() == "]":
            return {"entity": self.before[1:].partition(":")[0].strip()}
        if self.after.startswith("]("):
            return dict(zip(("entity", "value"), self.after[2:-1].split(":", 1), strict=False))
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(fields := json.loads(self.after[1:]), dict):
                return fields
        return {}

    def saying(self, fields: dict[str, Any]) -> "Markup":
        if fields == self.fields or self.after.strip() == "]":
            return self
        short = ":".join(map(str, fields.values()))
        if self.after.startswith("](") and not re.search("[()]", short):
            return Markup("[", f"]({short})")
        return Markup("[", "]" + json.dumps(fields, ensure_ascii=False))


def without_markup(text: str) -> tuple[str, list[tuple[Span, Markup]]]:
    """The plain text, and where in it each entity is."""
    plain, found, done = "", [], 0
    for match in _INLINE.finditer(text):
        start, end = match.span(match.lastgroup or 0)
        plain += text[done : match.start()]
        span = Span(len(plain), len(plain) + end - start)
        found.append((span, Markup(text[match.start() : start], text[end : match.end()])))
        plain, done = plain + text[start:end], match.end()
    return plain + text[done:], found


def with_markup(plain: str, marks: Iterable[tuple[Span, Markup]]) -> str:
    for (start, end), (before, after) in sorted(marks, reverse=True):
        plain = plain[:start] + before + plain[start:end] + after + plain[end:]
    return plain
