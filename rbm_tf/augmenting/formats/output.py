"""Where a dataset is written. It is checked first, and each file appears only when whole."""

import abc
import contextlib
import gzip
import io
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from rbm_tf.augmenting.formats.dataset import Augmented, Dataset, Writing
from rbm_tf.data.reading.streams import STDIN, is_same_file
from rbm_tf.errors import RbmError
from rbm_tf.files import atomic_writer


class TextDataset(Dataset):
    """A dataset that is one text file."""

    writing: Writing

    def write(self, augmented: Augmented) -> None:
        with text_writer(self.writing.output) as stream:
            self.write_to(stream, augmented)

    @abc.abstractmethod
    def write_to(self, stream: TextIO, augmented: Augmented) -> None: ...


def check_file(source: str | Path, writing: Writing) -> None:
    """Finds now what would otherwise stop the writing after all the work."""
    path = writing.output
    if is_same_file(source, path):
        raise RbmError(f"{path}: is the input; choose another --output")
    if os.fspath(path) == STDIN or (path.exists() and not path.is_file()):
        raise RbmError(f"{path}: --output must be a file")
    if path.exists() and not writing.overwrite:
        raise RbmError(f"{path}: exists already; choose another --output, or --overwrite")
    path.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=path.parent).close()


@contextlib.contextmanager
def text_writer(path: Path) -> Iterator[TextIO]:
    with atomic_writer(path) as file, contextlib.ExitStack() as stack:
        binary: Any = file
        if path.suffix.lower() == ".gz":
            binary = stack.enter_context(gzip.GzipFile("", "wb", fileobj=file, mtime=0))
        # JSON may hold half an emoji, which can only be written as an escape.
        stream = io.TextIOWrapper(binary, "utf-8", "backslashreplace", newline="")
        yield stream
        stream.detach()
