"""Where a text's tokens are, and how a new wording is cut into tokens like them."""

import re
from collections.abc import Iterable
from typing import Any

from rbm_tf.augmenting.markup import Span

_WORD_KEYS = ("surface", "text", "token", "word", "form")
_CLITIC = re.compile(r"(?:n['’]t|['’](?:s|m|d|re|ve|ll))(?=\W*$)", re.IGNORECASE)
_OPENING = re.compile(r'[("“]*')
_CLOSING = re.compile(r'[?!.,;:)"”]*$')
_NOT_SPACE = re.compile(r"\S")
_COMMA = re.compile(r"(?<=\w),$")
_END_MARK = re.compile(r"(?<=\w)(?:[?!]+|(?<!\.\w)\.)$")


def words(text: str) -> list[Span]:
    return [Span(*match.span()) for match in re.finditer(r"\S+", text)]


def word_of(token: Any) -> str:
    """A token is its word, or an object that has it."""
    if isinstance(token, dict):
        return next((str(token[key]) for key in _WORD_KEYS if key in token), "")
    return token if isinstance(token, str) else ""


def aligned(tokens: list[Any], text: str) -> list[Span] | None:
    """None unless the tokens spell the text, apart from case, spaces and dropped punctuation."""
    spans, done, text = [], 0, _lowered(text)
    for word in map(word_of, tokens):
        start = text.find(_lowered(word), done)
        if not word or start < 0 or re.search(r"\w", text[done:start]):
            return None
        done = start + len(word)
        spans.append(Span(start, done))
    return None if re.search(r"\w", text[done:]) else spans


def without_stop(span: Span, text: str) -> Span:
    """An entity's words without the sentence's punctuation, where its last token holds that."""
    mark = _COMMA if _NOT_SPACE.search(text, span.end) else _END_MARK
    stop = mark.search(text, *span)
    return Span(span.start, stop.start()) if stop and stop.start() > span.start else span


def cut_like(text: str, source: str, tokens: list[Span], moved: dict[Span, Span]) -> list[Span]:
    """The tokens of `text`, cut as `source` is, so that each entity is whole tokens.

    `moved` maps each entity's place in the source to its place in the text.
    """
    known = {source[start:end].lower() for start, end in tokens}
    is_attached = any(without_stop(token, source) != token for token in tokens)
    has_clitics = any(map(_CLITIC.match, known))
    cuts: set[int] = set()
    for start, end in words(text):
        word = text[start:end]
        if word.lower() in known:
            continue
        if has_clitics and (clitic := _CLITIC.search(word)):
            cuts.add(start + clitic.start())
        if not is_attached:
            cuts.update(start + at for at in _punctuation_cuts(word, known))
    for old, new in moved.items():
        cuts = {cut for cut in cuts if not new.start < cut < new.end}
        if source[old.start : old.end] == text[new.start : new.end]:
            inner = (at for token in tokens for at in token if old.start < at < old.end)
            cuts.update(at - old.start + new.start for at in inner)
    for start, end in moved.values():
        keeps_stop = is_attached and re.match(r"[?!.,;:]+(?!\S)", text[end:])
        cuts.update([start] if keeps_stop else [start, end])
    return [piece for word in words(text) for piece in _pieces(word, cuts)]


def spaced(text: str, tokens: list[Span], spans: Iterable[Span]) -> tuple[str, list[Span]]:
    """The text with one space between its tokens, and where the spans are then."""
    places: dict[int, int] = {}
    for count, (start, end) in enumerate(tokens):
        places.update({at: len(places) + count + at - start for at in range(start, end)})
    inside = ([places[at] for at in range(*span) if at in places] or [0] for span in spans)
    joined = " ".join(text[start:end] for start, end in tokens)
    return joined, [Span(found[0], found[-1] + 1) for found in inside]


def covering(units: list[Span], span: Span) -> list[int]:
    """The indexes of the tokens that share a character with the span."""
    return [i for i, (start, end) in enumerate(units) if start < span.end and span.start < end]


def listed_like(source: list[Any], source_text: str, text: str, tokens: list[Span]) -> list[Any]:
    """The tokens of `text`, as words or as objects like those of the source's list."""
    is_lowered = not source_text.islower() and "".join(map(word_of, source)).islower()
    found = [text[start:end].lower() if is_lowered else text[start:end] for start, end in tokens]
    if not isinstance(first := source[0], dict):
        return list(found)
    listed = []
    for index, (word, (start, end)) in enumerate(zip(found, tokens, strict=True)):
        known: dict[str, Any] = dict.fromkeys(_WORD_KEYS, word)
        known |= {"start": start, "end": end, "ws": text[end : end + 1].isspace()}
        known["id"] = index + (first.get("id") == 1)
        listed.append({key: known.get(key, unspecified(x)) for key, x in first.items()})
    return listed


def unspecified(value: Any) -> Any:
    """What stands for a value, such as a part of speech, that is not known of a new token."""
    return "_" if isinstance(value, str) else -1 if type(value) is int else None


def _lowered(text: str) -> str:
    """Of the same length: "İ" alone would grow."""
    return text.replace("İ", "i").lower()


def _punctuation_cuts(word: str, known: set[str]) -> list[int]:
    opening, closing = _OPENING.match(word), _CLOSING.search(word)
    assert opening and closing
    end = closing.start()
    # The last full stop of "a.m." is part of the word.
    end += word[end : end + 1] == "." and (
        word[: end + 1].lower() in known or word[end - 2 : end - 1] == "."
    )
    return [*range(opening.end() + 1), *range(end, len(word))]


def _pieces(word: Span, cuts: set[int]) -> list[Span]:
    edges = [word.start, *(at for at in range(word.start + 1, word.end) if at in cuts), word.end]
    return list(map(Span, edges, edges[1:]))
