"""Writing files so that a crash leaves either the old content or the new."""

import contextlib
import errno
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from rbm_tf.errors import RbmError

PARTIAL = ".partial"


@contextlib.contextmanager
def atomic_writer(path: Path) -> Iterator[BinaryIO]:
    """Yields a binary file that replaces `path` only once it is whole and on disk."""
    # A name of its own, so that two writers never mix their bytes.
    partial = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}{PARTIAL}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    except OSError as error:
        raise write_fault(path, error) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def write_fault(path: Path, error: OSError) -> RbmError:
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    advice = "; what was saved before is whole, so make room and run again" * is_full
    return RbmError(f"{path}: cannot write: {error.strerror or error}{advice}")


def write_text(path: Path, text: str) -> None:
    """Writes UTF-8 text atomically."""
    with atomic_writer(path) as stream:
        stream.write(text.encode())
