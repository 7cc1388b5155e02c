"""Decodes bytes into lines of text."""

import codecs
import io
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

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Western text has an accent here and there. Many bad bytes in one word are another script.
_OTHER_SCRIPT = re.compile("(?:[\udc80-\udcff][^\x00-\x7f\udc80-\udcff]*+){4}")
# A whole UTF-8 character beside the bad bytes, or a curly quote or dash without its last byte.
_DAMAGED_UTF8 = re.compile("[^\x00-\x7f\udc80-\udcff]|\udce2\udc80")


def iter_lines(path: str | Path, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[str]:
    r"""Streams a text file's lines, blank ones too, without their \n, \r\n or \r."""
    with open_source(path) as source:
        if source.head.startswith(ZIP_MAGIC):
            raise RbmError(f"{source.name}: expected a sentence a line, not a workbook or a zip")
        yield from whole_lines(source.name, decode(source, options.encoding))


def decode(source: Source, encoding: str | None) -> Iterator[str]:
    r"""Yields lines that end in \n. One longer than the limit comes in several pieces."""
    codec = encoding or _detect(source.head)
    codecs.register_error(__name__, _mark_bad_bytes)
    text = io.TextIOWrapper(source.stream, codec, errors=__name__)
    may_mend, number = encoding is None and codec == "utf-8", 1
    warned: set[str] = set()
    while piece := _read_piece(source.name, text):
        if not piece.isascii():
            # Files joined with `cat` have a byte-order mark in the middle too.
            piece = piece.removeprefix("\ufeff")
            if SURROGATE.search(piece):
                mended = _mend(piece) if may_mend else None
                if mended is None:
                    raise RbmError(
                        f"{source.name}: row {number}: not valid {codec}; name the encoding, "
                        "as in --encoding=cp1251 or --encoding=shift_jis"
                    )
                piece, how = mended
                if how not in warned:
                    logger.warning("%s: row %d %s", source.name, number, how)
                    warned.add(how)
        if piece:
            number += piece.endswith("\n")
            yield piece


def whole_lines(name: str, pieces: Iterable[str]) -> Iterator[str]:
    """Takes the line ends off what `decode` yields, and refuses a line past the limit."""
    for number, piece in enumerate(pieces, 1):
        line = piece.removesuffix("\n")
        if len(line) > MAX_LINE_LENGTH:
            raise RbmError(f"{name}: row {number}: longer than {MAX_LINE_LENGTH:,} characters")
        yield line


def _read_piece(name: str, text: io.TextIOWrapper) -> str:
    try:
        # Two over the limit: one for a byte-order mark and one for the line end.
        return text.readline(MAX_LINE_LENGTH + 2)
    except UnicodeError as error:
        raise RbmError(f"{name}: not valid {text.encoding} ({error}); check --encoding") from None


def _detect(head: bytes) -> str:
    for mark, codec in _MARKS.items():
        if head.startswith(mark):
            return codec
    # UTF-16 with no mark: every other byte of a Latin letter, digit or space is zero.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) // 8, 8 * min(even, odd)):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def _mark_bad_bytes(error: UnicodeError) -> tuple[str, int]:
    """Like `surrogateescape`, but for any byte, so that a fault is found in its own row."""
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


def _mend(piece: str) -> tuple[str, str] | None:
    """A line that is not UTF-8 as it was most likely meant, and a warning that says how."""
    if _OTHER_SCRIPT.search(piece):
        return None
    raw = piece.encode("utf-8", "surrogateescape")
    if _DAMAGED_UTF8.search(piece):
        how = "has a damaged character; it and any later ones are read as U+FFFD"
        return raw.decode("utf-8", "replace"), how
    try:
        how = "is not UTF-8, so such rows are read as Windows-1252; --encoding names another"
        return raw.decode("cp1252"), how
    except UnicodeDecodeError:
        return None
