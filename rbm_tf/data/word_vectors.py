"""Word vectors from a GloVe or word2vec file or a sentence encoder."""

import io
import itertools
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from rbm_tf.data.reading.lines import SURROGATE, decode
from rbm_tf.data.reading.streams import open_source
from rbm_tf.data.sentence_encoder import encode_words
from rbm_tf.errors import RbmError

_logger = logging.getLogger(__name__)

_BLOCK_BYTES = 1 << 20
_HEADER = re.compile(rb"\s*(\d{1,12})[ \t]+(\d{1,5})\s*")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_UTF8_MARK = b"\xef\xbb\xbf"
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_OTHER_FORMATS = {
    (b"PK\x03\x04",): "is an archive; unpack it and name the file inside",
    (b"\xba\x16\x4f\x2f",): "is a fastText model; name its .vec file",
    _UTF16_MARKS: "is UTF-16; save it as UTF-8, or pass --encoding=utf-16",
}

# The words that have a vector, in order, and their float32 vectors [N, size] of unit length.
Found = tuple[list[str], np.ndarray]
# A row's number, its word, and its vector still unparsed: most rows are not wanted.
_Entry = tuple[int, bytes, list[bytes] | np.ndarray]


class _FormatError(Exception):
    """A fault in a vector file, which `_read_file` reports with the file's name."""


def vectors_from_file(path: str, words: Sequence[str], encoding: str | None = None) -> Found:
    """The vectors have the file's own size. `encoding` is for what is not UTF-8, as most are."""
    return _found(path, words, _read_file(Path(path).expanduser(), set(words), encoding))


def vectors_from_encoder(name: str, words: Sequence[str], size: int) -> Found:
    return _found(name, words, encode_words(name, words, size))


def _found(origin: str, words: Sequence[str], vectors: dict[str, np.ndarray]) -> Found:
    found = [word for word in words if word in vectors]
    if not found:
        raise RbmError(f"{origin}: has a vector for none of the {len(words):,} words in the data")
    matrix = np.array([vectors[word] for word in found], np.float64)
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    _logger.log(
        logging.INFO if 2 * len(found) >= len(words) else logging.WARNING,
        f"{origin}: vectors of size {matrix.shape[1]} for {len(found):,} of {len(words):,} words "
        f"({len(found) / len(words):.0%})",
    )
    return found, matrix.astype(np.float32)


def _read_file(path: Path, wanted: set[str], encoding: str | None) -> dict[str, np.ndarray]:
    with open_source(path) as source:
        stream: io.BufferedIOBase = source.stream
        if encoding and source.head.startswith(_UTF16_MARKS):
            stream, encoding = io.BytesIO("".join(decode(source, None)).encode()), None
        try:
            return _select(_entries(stream), wanted, encoding)
        except _FormatError as error:
            raise RbmError(f"{path}: {error}") from None


def _select(
    entries: Iterator[_Entry], wanted: set[str], encoding: str | None
) -> dict[str, np.ndarray]:
    """Takes each word's own entry, or else its first cased one: files list common words first."""
    exact: dict[str, np.ndarray] = {}
    cased: dict[str, np.ndarray] = {}
    for row, key, numbers in entries:
        # word2vec cuts long words in the middle of a character. Those match nothing.
        spelling = key.decode(errors="surrogateescape")
        if encoding and SURROGATE.search(spelling):
            spelling = key.decode(encoding, "replace")
        word, table = (spelling, exact) if spelling in wanted else (spelling.lower(), cased)
        if word not in wanted or word in table:
            continue
        if isinstance(numbers, list):
            if bad := next((field for field in numbers if not _is_number(field)), None):
                text = bad[:20].decode(errors="replace")
                raise _FormatError(f"row {row}: {text!r} is not a number")
            numbers = np.array(list(map(float, numbers)))
        if not np.isfinite(numbers).all():
            raise _FormatError(f"row {row}: the vector of {spelling!r} is not finite")
        # A zero vector has no direction, so its word is as good as missing.
        if numbers.any():
            table[word] = numbers
    return cased | exact


def _entries(stream: io.BufferedIOBase) -> Iterator[_Entry]:
    """Tells the format from the content, and yields every entry."""
    start = stream.read(_BLOCK_BYTES).removeprefix(_UTF8_MARK)
    for signatures, cause in _OTHER_FORMATS.items():
        if start.startswith(signatures):
            raise _FormatError(cause)
    if not start.strip():
        raise _FormatError("is empty")
    first_line, _, body = start.lstrip().partition(b"\n")
    first_row = 1 + start[: -len(start.lstrip())].count(b"\n")
    header = _HEADER.fullmatch(first_line)
    if not header:
        size = _count_numbers(first_line)
        if size and b"\r" in first_line.strip():
            raise _FormatError("its lines end in CR alone; save it with LF or CRLF")
        if not size:
            raise _FormatError(
                f"row {first_row}: is not a word and its numbers, with spaces between; "
                "expected GloVe or word2vec vectors"
            )
        yield from _text_entries(start, stream, size, first_row=1)
        return

    promised, size = map(int, header.groups())
    if not size:
        raise _FormatError(f"row {first_row}: the header gives vectors of size 0")
    read = _binary_entries if _is_binary(body, size) else _text_entries
    count = 0
    for entry in read(body, stream, size, first_row + 1):
        count += 1
        yield entry
    if count != promised:
        raise _FormatError(
            f"row {first_row}: the header promises {promised:,} words, but there are {count:,}; "
            "fetch the whole file or correct the header"
        )


def _is_binary(body: bytes, size: int) -> bool:
    """Says whether the rows after a header hold raw floats. Faulty text must still be text."""
    if _count_numbers(body.lstrip().partition(b"\n")[0]) == size:
        return False
    # The sample may end in the middle of a character, so its last one does not count.
    sample = body.partition(b" ")[2][: max(4 * size, 256)]
    garbled = "\ufffd" in sample.decode(errors="replace")[:-1]
    return garbled or bool(_CONTROL_BYTE.search(sample))


def _text_entries(
    start: bytes, stream: io.BufferedIOBase, size: int, first_row: int
) -> Iterator[_Entry]:
    """Reads lines of a word and `size` numbers, from `start` and then the rest of `stream`."""
    lines = itertools.chain((start + stream.readline()).removesuffix(b"\n").split(b"\n"), stream)
    for row, line in enumerate(lines, start=first_row):
        fields = line.split()
        if not fields:
            continue
        key, numbers = fields[:-size], fields[-size:]
        # GloVe 840B has words with spaces in them, and fastText has words that are a space.
        blank_word = len(fields) == size and line[:1].isspace() and _is_number(fields[0])
        if (not key and not blank_word) or (len(key) > 1 and all(map(_is_number, key[1:]))):
            raise _FormatError(
                f"row {row}: expected {size} numbers after the word, found {len(fields) - 1}"
            )
        yield row, b" ".join(key), numbers


def _binary_entries(
    buffer: bytes, stream: io.BufferedIOBase, size: int, first_row: int
) -> Iterator[_Entry]:
    """Reads word2vec's records: a word, a space, `size` float32s and perhaps a newline."""
    position = 0
    for row in itertools.count(first_row):
        while (space := buffer.find(b" ", position)) < 0 or len(buffer) <= space + 4 * size:
            buffer, position = buffer[position:], 0
            block = stream.read(_BLOCK_BYTES)
            if not block and not buffer.strip():
                return
            if not block or (space < 0 and len(buffer) > _BLOCK_BYTES):
                raise _FormatError(f"row {row}: the binary record is cut short or damaged")
            buffer += block
        key, position = buffer[position:space].strip(), space + 1 + 4 * size
        yield row, key, np.frombuffer(buffer[space + 1 : position], "<f4")


def _count_numbers(line: bytes) -> int:
    """Counts the numbers that end a line. Its first field is the word, even if that is "1984"."""
    return sum(1 for _ in itertools.takewhile(_is_number, reversed(line.split()[1:])))


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True
