"""ATIS's BOS and EOS, which stand around the words and may each have a tag."""

from typing import Any, NamedTuple


class Framed(NamedTuple):
    before: list[Any]
    inner: list[Any]
    after: list[Any]

    def around(self, inner: list[Any]) -> list[Any]:
        return [*self.before, *inner, *self.after]


def framed_words(words: list[Any]) -> Framed:
    return _cut(words, int(words[:1] == ["BOS"]), len(words) - (words[-1:] == ["EOS"]))


def framed_tags(tags: list[Any], words: Framed, has_intent: bool = False) -> Framed:
    """An intent after the tags is part of the frame, and may stand for the tag of EOS."""
    spare = len(tags) - has_intent - len(words.inner)
    first = int(bool(words.before) and spare > 0)
    return _cut(tags, first, len(tags) - has_intent - (bool(words.after) and spare - first == 1))


def _cut(parts: list[Any], start: int, end: int) -> Framed:
    return Framed(parts[:start], parts[start:end], parts[end:])
