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


class _Sentence(NamedTuple):
    comments: list[str]
    rows: list[list[str]]
    others: list[str]  # lines of one word, such as the intent


class Conll(Format):
    suffixes = (".txt", ".tsv")

    @staticmethod
    def fits(lines: list[str]) -> bool:
        """A table whose labels look like tags has texts of several words, or no O."""
        blocks = _blocks(lines[_is_header(lines[0]) :])
        rows = [row for _, block in blocks for row in _sentence(block).rows]
        width = statistics.mode([len(row) for row in rows] or [0])
        plain = [x for x in rows if len(x) == width and not _TABLE_ROW.search("\t".join(x))]
        has_outside = any({"O", "NoLabel"} & set(x) for x in _tag_columns(rows).values())
        return has_outside and len(plain) > 0.8 * len(rows)

    def __init__(self, name: str, lines: Iterator[str]):
        [line], lines = look_ahead(lines, 1)
        self._header = [next(lines)] if _is_header(line) else []
        first, self._blocks = look_ahead(_blocks(itertools.chain([""] * len(self._header), lines)))
        sentences = [x.rows for _, block in first if (x := _sentence(block)).rows]
        tagged = _tag_columns([row for rows in sentences for row in rows])
        self._width = statistics.mode(len(row) for rows in sentences for row in rows)
        tables = [list(zip(*rows, strict=False)) for rows in sentences if len(rows) > 1]
        others = [index for index in range(self._width) if index not in tagged]

        def holds(index: int, test: Callable[[tuple[str, ...]], bool]) -> bool:
            return bool(tables) and all(test(x[index]) for x in tables if index < len(x))

        self._counters = [index for index in others if holds(index, _counts)]
        self._word = next((index for index in others if index not in self._counters), 0)
        self._constants = [
            index
            for index in others
            if index != self._word and holds(index, lambda column: len(set(column)) == 1)
        ]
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
            labels += [first[i] for i in self._constants if first[i:] and first[i] != "_"]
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


def _is_header(line: str) -> bool:
    cells = line.split()
    return len(cells) > 1 and not line.startswith("#") and not any(map(tags.is_tag, cells))


def _is_comment(line: str) -> bool:
    """A token may be a hashtag."""
    return line.startswith("#") and not tags.is_tag(line.split()[-1])


def _tag_columns(rows: list[list[str]]) -> dict[int, list[str]]:
    columns = enumerate(map(list, itertools.zip_longest(*rows, fillvalue="")))
    return {index: column for index, column in columns if tags.are_tags([column])}


def _counts(column: tuple[str, ...]) -> bool:
    return any(column == tuple(map(str, range(x, x + len(column)))) for x in (0, 1))
