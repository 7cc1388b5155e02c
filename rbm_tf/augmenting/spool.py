"""Keeps a sequence on disk between passes, so that memory does not grow with it."""

import contextlib
import json
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any


class Spool:
    def __init__(self, file: IO[str]):
        self._file = file

    def extend(self, values: Iterable[Any]) -> None:
        """Takes what JSON can hold. A tuple comes back as a list."""
        self._file.writelines(json.dumps(value) + "\n" for value in values)

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return map(json.loads, self._file)


@contextlib.contextmanager
def open_spool(folder: Path | None) -> Iterator[Spool]:
    """The file has no name, so not even a kill leaves it behind."""
    with tempfile.TemporaryFile("w+", encoding="ascii", dir=folder) as file:
        yield Spool(file)
