"""Rewrites the prose of a Markdown or plain-text document, and leaves all else as it is."""

import itertools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\r?\n\S.*?^\1[ \t]*\r?$", re.DOTALL | re.MULTILINE)
# A line this long that ends no sentence was wrapped, even if a capital follows.
_WRAPPED_LENGTH = 50
_LAST_OF_A_SENTENCE = re.compile(r"""[.?!:;]["'”’)*_]*$""")
# A line that opened with anything else might become a list item or a heading.
_PLACE_TO_WRAP = re.compile(r" (?=[^\W\d_]{2})")


class _Line(NamedTuple):
    """A line of prose, between its markers or indentation and its end."""

    number: int
    before: str
    text: str
    after: str


def rewrite(document: str, paraphrase: Callable[[list[str]], list[str]]) -> str:
    """`paraphrase` gives a text for each, which may be the same. Every line stays in its place."""
    lines = _LINE.findall(document)
    passages = list(_passages(document, lines))
    texts = [" ".join(line.text for line in passage) for passage in passages]
    for passage, text, new in zip(passages, texts, paraphrase(texts), strict=True):
        pieces = _wrapped_like(passage, new)
        if new != text and pieces:
            for line, piece in zip(passage, pieces, strict=True):
                lines[line.number] = line.before + piece + line.after
    return "".join(lines)


def _passages(document: str, lines: list[str]) -> Iterator[list[_Line]]:
    """The lines of each paragraph, parted wherever a line break is more than wrapping."""
    blanked = _FRONT_MATTER.sub(lambda found: re.sub(r"[^\r\n]", "", found[0]), document)
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(blanked)
    for opening, inline in itertools.pairwise(tokens):
        if opening.type != "paragraph_open" or inline.map is None:
            continue
        passage: list[_Line] = []
        for number, content in enumerate(inline.content.split("\n"), inline.map[0]):
            line = _Line(number, *lines[number].rpartition(content.strip() or "\0"))
            if passage and not _runs_on(passage[-1], line):
                yield passage
                passage = []
            if line.text:
                passage.append(line)
        if passage:
            yield passage


def _runs_on(line: _Line, following: _Line) -> bool:
    is_broken = line.after.startswith("  ") or line.text.endswith("\\") or not following.text
    is_long = len(line.text) >= _WRAPPED_LENGTH and not _LAST_OF_A_SENTENCE.search(line.text)
    return not is_broken and (is_long or following.text[0].islower())


def _wrapped_like(passage: list[_Line], text: str) -> list[str] | None:
    """`text` in as many lines, each with about the same share of it; or None if it is too short."""
    ends = list(itertools.accumulate(len(line.text) + 1 for line in passage))
    places = [found.start() for found in _PLACE_TO_WRAP.finditer(text)]
    cuts = [-1]
    for end in ends[:-1]:
        if not (later := [place for place in places if place > cuts[-1]]):
            return None
        wanted = end * len(text) / ends[-1]
        cuts.append(min(later, key=lambda place: abs(place - wanted)))
    return [text[start + 1 : end] for start, end in itertools.pairwise([*cuts, len(text)])]
