"""A pretrained model's files, and the record that tells them from any others."""

import dataclasses
import hashlib
import re
import shutil
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import pydantic

from rbm_tf.errors import RbmError
from rbm_tf.files import atomic_writer, write_fault

CONFIG = "config.json"


def is_plain_name(name: object) -> bool:
    """Whether a file of this name is sure to lie in the folder that it is joined to."""
    return isinstance(name, str) and bool(re.fullmatch(r"\w[\w.+-]*", name)) and ".." not in name


def checksum(path: Path) -> str:
    """The file's sha256."""
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise RbmError(f"{path}: cannot read: {error.strerror}") from error


class Pin(pydantic.BaseModel):
    """What a model directory stores of its base. It may come from a stranger, so it is checked."""

    # A hub name, or a folder's absolute path.
    name: str
    # The commit of a hub model; None for a folder.
    revision: Annotated[str, pydantic.Field(pattern=r"^[0-9a-f]{40}$")] | None
    # The sha256 of every file that is read, by name.
    checksums: dict[str, str]

    @pydantic.field_validator("checksums")
    @classmethod
    def _check_names(cls, checksums: dict[str, str]) -> dict[str, str]:
        for name in checksums:
            if not is_plain_name(name):
                raise ValueError(f"{name!r} is not a plain file name")
        return checksums


@dataclasses.dataclass(frozen=True)
class Base:
    """A pretrained model whose files are in `folder`, and were found to match `pin`."""

    pin: Pin
    folder: Path
    config: dict[str, Any]

    def copy_to(self, folder: Path) -> None:
        """Makes `folder` a copy that stands alone. It appears only when it is whole.

        A copy that is already there is kept, and a folder that holds anything else is refused.
        """
        # A fixed name, so that the next copy clears away what a killed one left.
        staging = folder.with_name(f".{folder.name}.copying")
        try:
            if folder.exists() and any(folder.iterdir()):
                if folder.samefile(self.folder) or self._is_copied_in(folder):
                    return
                raise RbmError(f"{folder}: is not a copy of {self.pin.name}; move it away")
            shutil.rmtree(staging, ignore_errors=True)
            for name in self.pin.checksums:
                with self._open(name) as source, atomic_writer(staging / name) as copy:
                    shutil.copyfileobj(source, copy)
            if not self._is_copied_in(staging):
                raise RbmError(f"{self.folder}: has changed since it was loaded; put it back")
            staging.replace(folder)
        except OSError as error:
            raise write_fault(folder, error) from error
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def _open(self, name: str) -> BinaryIO:
        try:
            return (self.folder / name).open("rb")
        except OSError as error:
            raise RbmError(f"{self.folder / name}: cannot read: {error.strerror}") from error

    def _is_copied_in(self, folder: Path) -> bool:
        files = {folder / name: pinned for name, pinned in self.pin.checksums.items()}
        return all(
            path.is_file() and not path.is_symlink() and checksum(path) == pinned
            for path, pinned in files.items()
        )
