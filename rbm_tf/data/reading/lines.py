"""Decodes bytes into lines of text."""

import dataclasses
import io
import itertools
import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from rbm_tf.data.reading.options import DEFAULT_OPTIONS, ReadOptions
from rbm_tf.data.reading.streams import ZIP_MAGIC, Source, open_source
from rbm_tf.errors import RbmError

logger = logging.getLogger(__name__)

MAX_LINE_LENGTH = 1_000_000
SURROGATE = re.compile("[\ud800-\udfff]")

_BLOCK_LENGTH = 1 << 16
_UNICODE = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Western text has an accent here and there. Many bad bytes in one word are another script.
_OTHER_SCRIPT = re.compile("(?:[\udc80-\udcff][^\x00-\x7f\udc80-\udcff]*+){4}")
# A whole UTF-8 character beside the bad bytes, or a curly quote or dash without its last byte.
_DAMAGED_UTF8 = re.compile("[^\x00-\x7f\udc80-\udcff]|\udce2\udc80")


@dataclasses.dataclass
class Pace:
    """Lets a reader that turns out not to need lines take many at once, which is far quicker."""

    in_blocks: bool = False


def iter_lines(path: str | Path, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[str]:
    r"""Streams a text file's lines, blank ones too, without their \n, \r\n or \r."""
    with open_source(path) as source:
        if source.head.startswith(ZIP_MAGIC):
            raise RbmError(f"{source.name}: expected a sentence a line, not a workbook or a zip")
        options.applied.add("encoding")
        yield from whole_lines(source.name, decode(source, options.encoding))


def decode(source: Source, encoding: str | None, pace: Pace | None = None) -> Iterator[str]:
    r"""Yields lines that end in \n. One longer than the limit comes in several pieces."""
    import chardet  # Slow to import, and many runs read no file.

    guess = chardet.detect(source.head, include_encodings=_UNICODE, no_match_encoding="utf-8")
    codec = encoding or guess["encoding"] or "utf-8"
    text = io.TextIOWrapper(source.stream, codec, errors="surrogateescape")
    may_mend, number = not encoding and codec.startswith("utf-8"), 1
    warned: set[str] = set()
    try:
        for piece in _pieces(text, pace or Pace()):
            # Files joined with `cat` have a byte-order mark in the middle too.
            piece = piece.removeprefix("\ufeff")
            if not piece.isascii() and _has_surrogate(piece):
                if not may_mend:
                    raise UnicodeError
                piece, how = _mend(piece)
                if how not in warned:
                    logger.warning("%s: row %d %s", source.name, number, how)
                    warned.add(how)
            if piece:
                number += piece.count("\n")
                yield piece
    except UnicodeError:
        raise RbmError(
            f"{source.name}: row {number}: not valid {codec}; name the encoding, as in"
            " --encoding=cp1251 or --encoding=shift_jis"
        ) from None


def first_lines(pieces: Iterator[str], count: int) -> tuple[list[str], Iterator[str]]:
    """Like `look_ahead`, but it stops after a line's limit in all, for a file may be one line."""
    start, length = [], 0
    for piece in itertools.islice(pieces, count):
        start.append(piece)
        if (length := length + len(piece)) > MAX_LINE_LENGTH + 2:
            break
    return start, itertools.chain(start, pieces)


def whole_lines(name: str, pieces: Iterable[str]) -> Iterator[str]:
    """Takes the line ends off what `decode` yields, and refuses a line past the limit."""
    for number, piece in enumerate(pieces, 1):
        line = piece.removesuffix("\n")
        if len(line) > MAX_LINE_LENGTH:
            raise RbmError(f"{name}: row {number}: longer than {MAX_LINE_LENGTH:,} characters")
        yield line


def _pieces(text: io.TextIOWrapper, pace: Pace) -> Iterator[str]:
    # Two over the limit: one for a byte-order mark and one for the line end.
    size = MAX_LINE_LENGTH + 2
    while not pace.in_blocks:
        if not (line := text.readline(size)):
            return
        yield line
    while block := text.read(_BLOCK_LENGTH) + text.readline(size):
        # Each line is mended by itself.
        is_sound = block.isascii() or not ("\ufeff" in block or _has_surrogate(block))
        yield from [block] if is_sound else io.StringIO(block)


def _has_surrogate(text: str) -> bool:
    """Encoding is several times as quick as a search."""
    try:
        text.encode("utf-32")
    except UnicodeEncodeError:
        return True
    return False


def _mend(piece: str) -> tuple[str, str]:
    """A line that is not UTF-8 as it was most likely meant, and a warning that says how.

    Detection libraries pick one encoding for a file, so one bad byte would garble every accent.
    """
    if _OTHER_SCRIPT.search(piece):
        raise UnicodeError
    raw = piece.encode("utf-8", "surrogateescape")
    if _DAMAGED_UTF8.search(piece):
        how = "has a damaged character; it and any later ones are read as U+FFFD"
        return raw.decode("utf-8", "replace"), how
    how = "is not UTF-8, so such rows are read as Windows-1252; --encoding names another"
    return raw.decode("cp1252"), how
