"""Datasets on disk: files, a folder or a zip. Each checks its output when it is made."""

import contextlib
import io
import logging
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from rbm_tf.augmenting.formats import output
from rbm_tf.augmenting.formats.bundles import Bundle
from rbm_tf.augmenting.formats.dataset import Augmented, Dataset, Format, Item, Output, Writing
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.streams import suffix_of
from rbm_tf.errors import RbmError
from rbm_tf.files import atomic_folder, atomic_writer

MAX_UNZIPPED_BYTES = 2**30
_KNOWN_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson", ".yml", ".yaml", ".zip")

logger = logging.getLogger(__name__)


class Files(Dataset):
    """One file, or aligned ones. `paths` are the outputs, which have been checked."""

    def __init__(self, name: str, format: Format, writing: Writing | None, paths: list[Path]):
        self._format, self._writing, self._paths = format, writing, paths
        if writing:
            _check_suffix(name, writing.output, format.suffixes)
            _warn_of_scores(name, writing, [format])

    def items(self) -> Iterator[Item]:
        return self._format.items()

    def write(self, augmented: Augmented) -> None:
        assert self._writing
        with contextlib.ExitStack() as stack:
            writers = (
                output.text_writer(path, self._format.newline, self._writing.overwrite)
                for path in self._paths
            )
            streams = list(map(stack.enter_context, writers))
            self._format.write(
                augmented, Output(streams, self._writing.new_only, self._writing.scores)
            )
            # So that a full disk stops them all, and none replaces its file.
            for stream in streams:
                stream.flush()


class Folder(Dataset):
    def __init__(self, path: Path, writing: Writing | None, options: ReadOptions):
        self._path, self._writing, names = path, writing, output.files_in(path)
        if irregular := [name for name in names if not (path / name).is_file()]:
            raise RbmError(f"{path / irregular[0]}: is neither a file nor a folder")
        self._bundle = Bundle(str(path), names, self._read, options)
        if not self._bundle.formats:
            raise RbmError(
                f"{path}: holds no Rasa, Snips, Dialogflow or line-aligned examples; name a file"
            )
        if writing:
            if suffix_of(writing.output) in _KNOWN_SUFFIXES:
                raise RbmError(f"{writing.output}: --output must be a folder, as the input is")
            output.check_folder(path, names, writing.output, writing.overwrite)
            _warn_of_scores(str(path), writing, self._bundle.formats)

    def items(self) -> Iterator[Item]:
        return self._bundle.items()

    def write(self, augmented: Augmented) -> None:
        assert self._writing
        with atomic_folder(self._writing.output, self._writing.overwrite) as folder:
            for name, content in self._bundle.files(augmented, self._writing):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                if content is None:
                    shutil.copy(self._path / name, folder / name)
                else:
                    (folder / name).write_bytes(content)

    def _read(self, name: str) -> bytes:
        try:
            return (self._path / name).read_bytes()
        except OSError as error:
            raise RbmError(f"{self._path / name}: cannot read: {error.strerror}") from error


class Zip(Dataset):
    """It is written as a zip again, so no path in it ever reaches the disk."""

    @classmethod
    def of(
        cls, name: str, content: bytes, writing: Writing | None, options: ReadOptions
    ) -> "Zip | None":
        """None for a zip without examples in it, such as a workbook."""
        try:
            archive = zipfile.ZipFile(io.BytesIO(content))
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            return None
        if "[Content_Types].xml" in archive.namelist():
            return None
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNZIPPED_BYTES:
            raise RbmError(f"{name}: holds more than {MAX_UNZIPPED_BYTES:,} bytes; unpack it")
        found = cls(name, archive, writing, options)
        if found._bundle.formats and writing:
            _check_suffix(name, writing.output, (".zip",))
            _warn_of_scores(name, writing, found._bundle.formats)
        return found if found._bundle.formats else None

    def __init__(
        self, name: str, archive: zipfile.ZipFile, writing: Writing | None, options: ReadOptions
    ):
        self._archive, self._writing = archive, writing
        try:
            self._contents = {path: archive.read(path) for path in archive.namelist()}
        except (
            zipfile.BadZipFile,
            zlib.error,
            RuntimeError,
            EOFError,
            OSError,
            ValueError,
        ) as error:
            raise RbmError(f"{name}: the zip is damaged or has a password") from error
        self._bundle = Bundle(name, list(self._contents), self._contents.__getitem__, options)

    def items(self) -> Iterator[Item]:
        return self._bundle.items()

    def write(self, augmented: Augmented) -> None:
        assert self._writing
        files = dict(self._bundle.files(augmented, self._writing))
        with (
            atomic_writer(self._writing.output, self._writing.overwrite) as file,
            zipfile.ZipFile(file, "w") as archive,
        ):
            for path in filter(files.__contains__, self._contents):
                old, content = self._archive.getinfo(path), files[path]
                entry = zipfile.ZipInfo(path, old.date_time)
                entry.external_attr, entry.compress_type = old.external_attr, zipfile.ZIP_DEFLATED
                archive.writestr(entry, self._contents[path] if content is None else content)


def _check_suffix(name: str, path: Path, fitting: tuple[str, ...]) -> None:
    if suffix_of(path) in _KNOWN_SUFFIXES and fitting and suffix_of(path) not in fitting:
        raise RbmError(f"{path}: {name} can only be written as {' or '.join(fitting)}")


def _warn_of_scores(name: str, writing: Writing, formats: list[Format]) -> None:
    if writing.scores and not all(format.holds_scores for format in formats):
        logger.warning("%s: its format has no place for scores, so they are left out", name)
