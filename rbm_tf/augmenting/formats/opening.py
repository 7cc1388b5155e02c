"""Opens labelled examples on disk, ready to be written in their own shape."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from rbm_tf.augmenting.formats import aligned, detection, storage
from rbm_tf.augmenting.formats.dataset import Dataset, Writing
from rbm_tf.augmenting.formats.output import check_files
from rbm_tf.data.reading.document import newline_of
from rbm_tf.data.reading.lines import decode
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.streams import STDIN, ZIP_MAGIC, display_name, open_source, suffix_of
from rbm_tf.errors import RbmError
from rbm_tf.files import write_fault


@contextlib.contextmanager
def open_dataset(
    path: str | Path, writing: Writing | None, reading: ReadOptions
) -> Iterator[Dataset]:
    """The input's format is told by its content. The output's name may pick a like one.

    The output is checked here, and its parent folder is made. With no `writing`, the dataset can
    only be read.
    """
    try:
        if os.fspath(path) != STDIN and os.path.isdir(path):  # noqa: PTH112 (it never raises)
            yield storage.Folder(Path(path), writing, reading)
        elif names := _aligned_names(os.fspath(path)):
            yield _aligned_files(names, writing, reading)
        else:
            with _one_file(path, writing, reading) as dataset:
                yield dataset
    except RecursionError:
        raise RbmError(f"{display_name(path)}: a value is nested too deeply to read") from None
    except OSError as error:
        if writing is None:
            raise
        raise write_fault(writing.output, error) from error


@contextlib.contextmanager
def _one_file(path: str | Path, writing: Writing | None, reading: ReadOptions) -> Iterator[Dataset]:
    outputs = [writing.output] if writing else []
    with open_source(path) as source:
        if writing:
            check_files([path], outputs, writing.overwrite)
        if source.head.startswith(ZIP_MAGIC):
            content = source.stream.read()
            if archive := storage.Zip.of(source.name, content, writing, reading):
                yield archive
                return
            source = detection.source_of(source.name, content)
        format = detection.file_format(source, reading, suffix_of(outputs[0]) if outputs else "")
        yield storage.Files(source.name, format, writing, outputs)


def _aligned_names(path: str) -> list[str]:
    """`seq.in` stands for itself and its partners, and `a.txt,b.txt` for those two."""
    if os.path.exists(path):  # noqa: PTH110 (it never raises)
        names = [path, *aligned.partners(path, os.path.isfile)]
    else:
        names = path.split(",")
    return names if len(names) > 1 and all(map(os.path.isfile, names)) else []


def _aligned_files(names: list[str], writing: Writing | None, reading: ReadOptions) -> Dataset:
    contents, outputs = [], []
    for name in names:
        with open_source(name) as source:
            contents.append(detection.whole_text(decode(source, reading.encoding)))
    format = aligned.AlignedFiles(names, contents)
    format.newline = newline_of(source)
    if writing:
        outputs = aligned.output_paths(list(map(Path, names)), writing.output)
        check_files(names, outputs, writing.overwrite)
    return storage.Files(names[0], format, writing, outputs)
