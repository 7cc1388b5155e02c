"""Steps through JSON text, so that an array can be read one element at a time.

`json` parses each value. The streaming libraries refuse or alter what it accepts and real files
hold: NaN, long integers, half an emoji, a raw tab in a string.
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any, NoReturn

from rbm_tf.errors import RbmError

MAX_DEPTH = 1000
MAX_RECORD_LENGTH = 100_000_000

_SHALLOW = 100
_BLOCK_LENGTH = 1 << 16
# A longer value is measured before it is parsed.
_LONG = 1 << 20
# How many objects may stand around a document's arrays of records.
_MOST_WRAPPERS = 10
# A value or a fault this near the end of what has been read may be a token that was cut in two.
_MARGIN = 16
_DECODER = json.JSONDecoder(strict=False)
_NOT_SPACE = re.compile(r"[^ \t\n\r]")
_TOO_DEEP = f"JSON nested deeper than the limit of {MAX_DEPTH:,} levels"


class JsonScanner:
    """Holds only the value that is being read, and a block of the text around it."""

    def __init__(self, name: str, pieces: Iterable[str], first_row: int = 1) -> None:
        self._name, self._pieces = name, iter(pieces)
        self._text, self._at = "", 0
        self._row, self._column = first_row, 1  # Of the text's first character.

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_on():
                return ""
        self._at = found.start()
        return found[0]

    def value(self) -> Any:
        """The next value, which may be as long as a record."""
        can_measure = self.peek() in '"[{'
        while True:
            fault = ""
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                fault, end = error.msg, error.pos
            except RecursionError:
                if allow_deep_recursion():
                    continue
                self._fail(_TOO_DEEP)
            except ValueError:
                self._fail(f"a number past the limit of {sys.get_int_max_str_digits():,} digits")
            reached = len(self._text) if fault.startswith("Unterminated") else end
            self._check_length(reached - self._at)
            if reached + _MARGIN < len(self._text):
                break
            if fault and can_measure and reached - self._at > _LONG:
                self._read_to_the_end_of_value()
                can_measure = False
            elif not self._read_on():
                break
        if not fault and sum(self._text.count(mark, self._at, end) for mark in "[{") > _SHALLOW:
            self._check_depth(value)
        self._at = end
        if fault:
            self._fail(f"not valid JSON: {fault}")
        return value

    def elements(self) -> Iterator[Any]:
        """The values of the array that is next."""
        return (self.value() for _ in self._members("[", "]"))

    def document(self, wrappers: int = _MOST_WRAPPERS) -> Any:
        """The next value, of any length, so long as no record or string in it is too long."""
        if self.peek() == "[":
            return list(self.elements())
        if self.peek() == "{" and wrappers:
            return {key: self.document(wrappers - 1) for key in self.keys()}
        return self.value()

    def keys(self) -> Iterator[str]:
        """The keys of the object that is next. The caller reads each one's value."""
        for _ in self._members("{", "}"):
            if self.peek() != '"':
                self._fail("not valid JSON: Expecting property name enclosed in double quotes")
            key = self.value()
            self._pass(":")
            yield key

    def finish(self) -> None:
        """Refuses any further text."""
        if self.peek():
            self._fail("not valid JSON: Extra data")

    def _check_length(self, length: int) -> None:
        if length > MAX_RECORD_LENGTH:
            self._fail(f"a JSON record longer than the limit of {MAX_RECORD_LENGTH:,} characters")

    def _check_depth(self, value: Any) -> None:
        if (depth := _depth(value)) > MAX_DEPTH:
            self._fail(_TOO_DEEP)
        if depth > _SHALLOW:
            allow_deep_recursion()

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._pass(opening)
        if self.peek() != closing:
            yield
            while self.peek() != closing:
                self._pass(",")
                yield
        self._pass(closing)

    def _pass(self, mark: str) -> None:
        if self.peek() != mark:
            self._fail(f"not valid JSON: Expecting {mark!r} delimiter")
        self._at += 1

    def _read_on(self) -> bool:
        """Doubles the unread text, so that a long value is parsed only a few times."""
        if block := self._block(max(len(self._text) - self._at, _BLOCK_LENGTH)):
            self._extend(block)
        return bool(block)

    def _read_to_the_end_of_value(self) -> None:
        """Until then it is kept as UTF-8, for one emoji makes a `str` four times as large."""
        from rbm_tf.data.reading.json_extent import Extent  # NumPy is slow to import.

        extent, blocks, block, length = Extent(), [], self._text[self._at :], 0
        while block:
            blocks.append(block.encode(errors="surrogatepass"))
            if extent.ends_in(blocks[-1]):
                break
            self._check_length(length := length + len(block))
            block = self._block(_BLOCK_LENGTH)
        self._extend(b"".join(blocks[1:]).decode(errors="surrogatepass"))

    def _block(self, wanted: int) -> str:
        pieces = []
        while wanted > 0 and (piece := next(self._pieces, None)) is not None:
            pieces.append(piece)
            wanted -= len(piece)
        return "".join(pieces)

    def _extend(self, more: str) -> None:
        self._row, self._column = self._place()
        self._text, self._at = self._text[self._at :] + more, 0

    def _place(self) -> tuple[int, int]:
        breaks = self._text.count("\n", 0, self._at)
        start = self._text.rfind("\n", 0, self._at) if breaks else -self._column
        return self._row + breaks, self._at - start

    def _fail(self, cause: str) -> NoReturn:
        row, column = self._place()
        raise RbmError(f"{self._name}: row {row}, column {column}: {cause}") from None


def allow_deep_recursion() -> bool:
    """Whatever walks a value takes a few frames a level. Says whether the limit was raised."""
    is_low = sys.getrecursionlimit() < 5 * MAX_DEPTH
    if is_low:
        sys.setrecursionlimit(5 * MAX_DEPTH)
    return is_low


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while holders := [x for x in level if isinstance(x, dict | list)]:
        depth += 1
        level = [inner for x in holders for inner in (x.values() if isinstance(x, dict) else x)]
    return depth
