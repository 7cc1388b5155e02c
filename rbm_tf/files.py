"""Writing files and folders so that a crash leaves either the old content or the new."""

import contextlib
import errno
import os
import secrets
import shutil
import signal
import threading
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import BinaryIO

from rbm_tf.errors import RbmError

PARTIAL = ".partial"

_unfinished: set[Path] = set()


@contextlib.contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """Yields an unused name. Whatever has it is removed when the block ends, or on SIGTERM."""
    # A name of its own, so that two writers never mix their bytes.
    partial = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}{PARTIAL}")
    takes_over = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
    )
    _unfinished.add(partial)
    if takes_over:
        signal.signal(signal.SIGTERM, _tidy_up_and_stop)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
    except OSError as error:
        raise write_fault(path, error) from error
    finally:
        _remove(partial)
        _unfinished.discard(partial)
        if takes_over:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


@contextlib.contextmanager
def atomic_writer(path: Path, overwrite: bool = True) -> Iterator[BinaryIO]:
    """Yields a binary file that becomes `path` only once it is whole and on disk."""
    with scratch_beside(path) as partial:
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if not overwrite:
            try:
                path.touch(exist_ok=False)
            except FileExistsError:
                raise _overtaken(path, partial) from None
        partial.replace(path)


@contextlib.contextmanager
def atomic_folder(path: Path, overwrite: bool = True) -> Iterator[Path]:
    """Yields an empty folder that becomes `path` only once it is whole."""
    path = path.resolve()
    with scratch_beside(path) as partial:
        partial.mkdir()
        yield partial
        # Not a scratch name: until the new folder is in place, nothing may remove the old.
        old = partial.with_suffix(".old")
        if overwrite and path.exists():
            path.rename(old)
        try:
            partial.rename(path)
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
            raise _overtaken(path, partial) from None
        _remove(old)


def write_fault(path: Path, error: OSError) -> RbmError:
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    advice = "; what was saved before is whole, so make room and run again" * is_full
    return RbmError(f"{path}: cannot write: {error.strerror or error}{advice}")


def write_text(path: Path, text: str, overwrite: bool = True) -> None:
    """Writes UTF-8 text atomically."""
    with atomic_writer(path, overwrite) as stream:
        stream.write(text.encode())


def _overtaken(path: Path, partial: Path) -> RbmError:
    kept = partial.rename(path.with_name(f"{secrets.token_hex(4)}-{path.name[-200:]}"))
    return RbmError(f"{path}: something else wrote it meanwhile, so this result is in {kept}")


def _tidy_up_and_stop(number: int, _: FrameType | None) -> None:
    for path in list(_unfinished):
        _remove(path)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        path.unlink()
