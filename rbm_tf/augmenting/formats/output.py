"""Where a dataset is written. It is checked first, and appears only when whole."""

import contextlib
import gzip
import io
import os
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TextIO

from rbm_tf.data.reading.streams import STDIN, is_same_file
from rbm_tf.errors import RbmError
from rbm_tf.files import atomic_writer


def check_files(inputs: Collection[str | Path], paths: list[Path], overwrite: bool) -> None:
    """Finds now what would otherwise stop the writing after all the work."""
    for path in paths:
        if any(is_same_file(source, path) for source in inputs):
            raise RbmError(f"{path}: is the input; choose another --output")
        if os.fspath(path) == STDIN or (path.exists() and not path.is_file()):
            raise RbmError(f"{path}: --output must be a file")
        if paths.count(path) > 1:
            raise RbmError(
                f"{path}: two aligned files would have this name; choose another --output"
            )
        if path.exists() and not overwrite:
            raise RbmError(f"{path}: exists already; choose another --output, or --overwrite")
    _check_room(paths[0].parent)


def check_folder(source: Path, names: Collection[str], path: Path, overwrite: bool) -> None:
    """Only a folder that holds nothing but the input's `names` is ever replaced."""
    inside, outside = source.resolve(), path.resolve()
    if inside.is_relative_to(outside) or outside.is_relative_to(inside):
        raise RbmError(f"{path}: is the input, holds it or is inside it; choose another --output")
    if os.fspath(path) == STDIN or (path.exists() and not path.is_dir()):
        raise RbmError(f"{path}: --output must be a folder, as the input is")
    present = files_in(path) if path.exists() else []
    if present and not overwrite:
        raise RbmError(f"{path}: exists already; choose another --output, or --overwrite")
    if others := set(present) - set(names):
        raise RbmError(f"{path}: replacing it would lose {min(others)}; choose another --output")
    _check_room(outside.parent)


def files_in(folder: Path) -> list[str]:
    """All at any depth, with slashes."""

    def refuse(error: OSError) -> None:
        raise RbmError(f"{error.filename}: cannot read: {error.strerror}")

    found, above = [], {os.fspath(folder): [folder.resolve()]}
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        for name in folders:
            if (real := Path(parent, name).resolve()) in above[parent]:
                raise RbmError(f"{Path(parent, name)}: links to a folder that holds it")
            above[os.path.join(parent, name)] = [*above[parent], real]  # noqa: PTH118 (as walk does)
        found += [Path(parent, name).relative_to(folder).as_posix() for name in names]
    return sorted(found)


def text_stream(binary: Any, newline: str) -> io.TextIOWrapper:
    # JSON may hold half an emoji, which can only be written as an escape.
    return io.TextIOWrapper(binary, "utf-8", "backslashreplace", newline=newline)


@contextlib.contextmanager
def text_writer(path: Path, newline: str, overwrite: bool) -> Iterator[TextIO]:
    with atomic_writer(path, overwrite) as file, contextlib.ExitStack() as stack:
        binary: Any = file
        if path.suffix.lower() == ".gz":
            binary = stack.enter_context(gzip.GzipFile("", "wb", fileobj=file, mtime=0))
        stream = text_stream(binary, newline)
        yield stream
        stream.detach()


def _check_room(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()
