"""CoNLL: a token on each line with its tags, and a blank line after each sentence.

The intent, if any, is in a comment, in a column, or on a line of its own.
"""

import itertools
import re
import statistics
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from rbm_tf.augmenting.formats.annotations import tags
from rbm_tf.augmenting.formats.annotations.roles import Fields, Role
from rbm_tf.augmenting.formats.annotations.wording import Wording
from rbm_tf.augmenting.formats.dataset import NO_LABEL, Augmented, Format, Item, Output
from rbm_tf.augmenting.formats.tagged_lines import tagged_item
from rbm_tf.data.reading.table import look_ahead

_COMMENT = re.compile(r"(#\s*([\w-]+)\s*[=:]\s*)(.*)")
# Several words in a cell, or a tag after another delimiter.
_TABLE_ROW = re.compile(r" |[,;|][\"'\[]*(?:O\b(?!')|[BI]-)")
_TITLE = re.compile("(?i)word|token|tag|label")
# A blank, or the sentence's number.
_NO_INTENT = re.compile(r"_|-|-X-|\d+")


class _Sentence(NamedTuple):
    comments: list[str]
    rows: list[list[str]]
    others: list[str]  # lines of one word, such as the intent


class Conll(Format):
    suffixes = (".txt", ".tsv")

    @staticmethod
    def fits(lines: list[str]) -> bool:
        """A table whose labels look like tags has texts of several words, or no O."""
        blocks = list(_blocks(lines[_has_header(lines) :]))
        rows = [row for _, block in blocks for row in _sentence(block).rows]
        width = statistics.mode([len(row) for row in rows] or [0])
        plain = [x for x in rows if len(x) == width and not _TABLE_ROW.search("\t".join(x))]
        columns = _tag_columns(rows, len(blocks)).values()
        has_outside = any({"O", "NoLabel"} & set(x) for x in columns)
        return has_outside and len(plain) > 0.8 * len(rows)

    def __init__(self, name: str, lines: Iterator[str]):
        start, lines = look_ahead(lines)
        self._header = [next(lines)] if _has_header(start) else []
        first, self._blocks = look_ahead(_blocks(itertools.chain([""] * len(self._header), lines)))
        sentences = [x.rows for _, block in first if (x := _sentence(block)).rows]
        tagged = _tag_columns([row for rows in sentences for row in rows], len(first))
        self._width = statistics.mode(len(row) for rows in sentences for row in rows)
        tables = [list(zip(*rows, strict=False)) for rows in sentences if len(rows) > 1]
        others = [index for index in range(self._width) if index not in tagged]

        def holds(index: int, test: Callable[[tuple[str, ...]], bool]) -> bool:
            return bool(tables) and all(test(x[index]) for x in tables if index < len(x))

        self._counters = [index for index in others if holds(index, _counts)]
        self._constants = [x for x in others if holds(x, lambda column: len(set(column)) == 1)]
        self._word = next((x for x in others if x not in (*self._counters, *self._constants)), 0)
        self._constants = [index for index in self._constants if index != self._word]
        roles: dict[int | str, Role] = {
            index: Role.TAGS
            if index in tagged and not tags.are_chunks([tagged[index]])
            else Role.PER_TOKEN
            for index in range(self._width)
            if index not in (self._word, *self._counters, *self._constants)
        }
        sample = [self._fields(_sentence(block)) for _, block in first]
        self._wording = Wording(name, sample, "text", {**roles, self._word: Role.TOKENS})

    def items(self) -> Iterator[Item]:
        """An item's record is its lines, after any that come before it and are no sentence."""
        before: list[str] = []
        for number, block in self._blocks:
            sentence = _sentence(block)
            if not sentence.rows:
                before += [*block, ""]
                continue
            fields = self._fields(sentence)
            first = sentence.rows[0]
            labels = [fields.get("intent"), fields.get("label"), *sentence.others]
            constants = (first[index] for index in self._constants if first[index:])
            labels += [x for x in constants if not _NO_INTENT.fullmatch(x)]
            item = Item(
                number, [before, block], fields["text"], next(filter(None, labels), NO_LABEL)
            )
            if any(len(row) != self._width for row in sentence.rows):
                item = item._replace(fault=f"with a line that has not {self._width} columns")
            yield tagged_item(item, self._wording, fields)
            before = []
        self._end = before

    def write(self, augmented: Augmented, output: Output) -> None:
        output.stream.writelines(line + "\n" for line in self._header)
        for item, new in augmented:
            before, block = item.record
            sentence = _sentence(block)
            lines = [] if output.new_only else [*before, *block, ""]
            for example in new:
                changed = self._wording.reworded(self._fields(sentence), example.annotated)
                lines += [*self._lines(block, sentence, changed), ""]
            output.stream.writelines(line + "\n" for line in lines)
        output.stream.writelines(line + "\n" for line in self._end if not output.new_only)

    def _fields(self, sentence: _Sentence) -> Fields:
        """The columns by number, and the comments by name."""
        fields: Fields = dict(enumerate(map(list, zip(*sentence.rows, strict=False))))
        fields["text"] = " ".join(fields.get(self._word, []))
        return fields | {x[2]: x[3] for x in map(_COMMENT.fullmatch, sentence.comments) if x}

    def _lines(self, block: list[str], sentence: _Sentence, changed: Fields) -> list[str]:
        comments = [
            x[1] + changed[x[2]] if (x := _COMMENT.fullmatch(line)) and x[2] in changed else line
            for line in sentence.comments
        ]
        first = sentence.rows[0]
        columns = [changed.get(i) or itertools.repeat(cell) for i, cell in enumerate(first)]
        for index in self._counters:
            columns[index] = map(str, itertools.count(int(first[index] != "0")))
        own = block[len(comments) :]
        separator = "\t" if any("\t" in line for line in own) else " "
        rows = list(map(separator.join, zip(*columns, strict=False)))
        is_intent_first = own[0].strip() in sentence.others
        return comments + (sentence.others + rows if is_intent_first else rows + sentence.others)


def _blocks(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """The lines between blank ones, and the number of the first."""
    for is_filled, group in itertools.groupby(enumerate(lines, 1), lambda x: bool(x[1].strip())):
        numbers, block = zip(*group, strict=True)
        if is_filled:
            yield numbers[0], list(block)


def _sentence(block: list[str]) -> _Sentence:
    comments = list(itertools.takewhile(_is_comment, block))
    lines = [x.strip() for x in block[len(comments) :] if not x.startswith("-DOCSTART-")]
    rows = [line.split("\t" if "\t" in line else None) for line in lines]
    return _Sentence(comments, [x for x in rows if len(x) > 1], [x[0] for x in rows if len(x) == 1])


def _has_header(lines: list[str]) -> bool:
    """A first word may have a bare type, such as PERSON, for its tag."""
    cells = lines[0].split()
    if len(cells) < 2 or lines[0].startswith("#") or any(map(tags.is_tag, cells)):
        return False
    is_named = any(map(_TITLE.search, cells))
    return is_named or any(tags.is_tag(x) and x != "O" for line in lines for x in line.split())


def _is_comment(line: str) -> bool:
    """A token may be a hashtag."""
    return line.startswith("#") and not tags.is_tag(line.split()[-1])


def _tag_columns(rows: list[list[str]], sentences: int) -> dict[int, list[str]]:
    """Bare types look like a table's labels, but for the blank lines and the many O."""
    columns = enumerate(map(list, itertools.zip_longest(*rows, fillvalue="")))
    return {
        index: column
        for index, column in columns
        if tags.are_tags([column]) or (sentences > 1 and 3 * column.count("O") > len(column))
    }


def _counts(column: tuple[str, ...]) -> bool:
    return any(column == tuple(map(str, range(x, x + len(column)))) for x in (0, 1))
