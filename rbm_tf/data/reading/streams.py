"""Opens a file, a pipe or stdin as bytes, and undoes gzip. Nothing here seeks."""

import contextlib
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rbm_tf.errors import RbmError

STDIN = "-"
ZIP_MAGIC = b"PK\x03\x04"

_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file; save it as xlsx or CSV",
    b"PAR1\x15": "a Parquet file; save it as CSV or JSON Lines",
    b"%PDF-": "a PDF; save its text as CSV",
    b"\xfd7zXZ": "compressed with xz; unpack it first",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it first",
    b"BZh91AY": "compressed with bzip2; unpack it first",
}


class Source(NamedTuple):
    """An open input. `head` is a look at the first bytes, which `stream` still holds."""

    name: str
    head: bytes
    stream: io.BufferedReader


def display_name(path: str | Path) -> str:
    """What messages call this input."""
    return "stdin" if os.fspath(path) == STDIN else os.fspath(path)


def suffix_of(path: str | Path) -> str:
    """The lower-cased extension, looking past `.gz`."""
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


def is_same_file(path: str | Path, other: Path) -> bool:
    """Whether the input `path` is `other`, under any of its names or as stdin."""
    with contextlib.suppress(OSError, ValueError):  # What is missing is no file at all.
        status = os.fstat(sys.stdin.fileno()) if os.fspath(path) == STDIN else Path(path).stat()
        return os.path.samestat(status, other.stat())
    return False


@contextlib.contextmanager
def open_source(path: str | Path) -> Iterator[Source]:
    """Opens `path`, or stdin for "-". Gzip is known by its content, not by the name."""
    name = display_name(path)
    with contextlib.ExitStack() as stack:
        try:
            is_stdin = os.fspath(path) == STDIN
            raw = sys.stdin.buffer if is_stdin else stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            raise RbmError(f"{name}: cannot read: {error.strerror}") from error
        source = _Replay(name, raw).source()
        if source.head.startswith(b"\x1f\x8b"):
            source = _Replay(name, gzip.GzipFile(fileobj=source.stream)).source()
        for magic, advice in _UNREADABLE.items():
            if source.head.startswith(magic):
                raise RbmError(f"{name}: this is {advice}")
        yield source


class _Replay(io.RawIOBase):
    """Reads a stream's first bytes ahead, hands them out again, and names the file in faults."""

    def __init__(self, name: str, stream: Any) -> None:
        self._name, self._stream, self._ahead = name, stream, b""

    def source(self) -> Source:
        # A short line is enough: someone typing into stdin should get an answer at once.
        while len(self._ahead) < 8 and b"\n" not in self._ahead and (more := self._read(4096)):
            self._ahead += more
        return Source(self._name, self._ahead, io.BufferedReader(self))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._ahead[: len(buffer)] or self._read(len(buffer))
        self._ahead = self._ahead[len(data) :]
        buffer[: len(data)] = data
        return len(data)

    def _read(self, size: int) -> bytes:
        try:
            return self._stream.read1(size)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise RbmError(f"{self._name}: the gzip file is damaged or cut short") from error
        except OSError as error:
            raise RbmError(f"{self._name}: cannot read: {error.strerror}") from error
