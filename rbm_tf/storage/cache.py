"""The user's cache: files of named arrays that are mapped into memory, and may vanish at any time.

A file is the checksum of the rest, the length of a JSON index, the index, and then the arrays.
Neither npz nor safetensors aligns an array as TensorFlow needs to use it where it lies.
"""

import contextlib
import functools
import json
import logging
import os
import struct
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import platformdirs

from rbm_tf.errors import RbmError
from rbm_tf.files import PARTIAL, atomic_writer

MOST_BYTES = 2 * 2**30
_SUFFIX = ".rbmcache"
_ALIGNMENT = 64
_NUMBER = struct.Struct("<I")

logger = logging.getLogger(__name__)


class Cache:
    def __init__(self, folder: Path):
        self._folder = folder

    @classmethod
    def of_user(cls) -> "Cache | None":
        """At RBM_CACHE_DIR, or in the system's usual place. If that is empty, there is none."""
        if (folder := os.environ.get("RBM_CACHE_DIR")) is not None:
            return cls(Path(folder)) if folder else None
        try:
            usual = platformdirs.user_cache_path("rbm_tf") / "graphs"
        except RuntimeError:  # a user with no home
            return None
        return cls(usual) if usual.is_absolute() else None

    def has_any(self, prefix: str) -> bool:
        with contextlib.suppress(OSError):
            return any(self._folder.glob(f"{prefix}*{_SUFFIX}"))
        return False

    def can_write(self) -> bool:
        with contextlib.suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return os.access(self._folder, os.W_OK)
        return False

    def read(self, name: str) -> dict[str, np.ndarray] | None:
        """None if it is missing or damaged; or another user's, since a graph is a program."""
        path = self._folder / f"{name}{_SUFFIX}"
        try:
            with path.open("rb") as stream:
                if os.fstat(stream.fileno()).st_uid not in (os.getuid(), 0):
                    return None
                (expected,), found = _NUMBER.unpack(stream.read(_NUMBER.size)), 0
                # Read and not mapped, so that only the weights in use stay in this process.
                for block in iter(functools.partial(stream.read, 2**18), b""):
                    found = zlib.crc32(block, found)
                if found != expected:
                    return None
                stream.seek(_NUMBER.size)
                index = json.loads(stream.read(*_NUMBER.unpack(stream.read(_NUMBER.size))))
                body = np.memmap(stream, np.uint8, "c", _aligned(stream.tell()))
        except (OSError, ValueError, struct.error):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return {key: np.ndarray(shape, kind, body, at) for key, (kind, shape, at) in index.items()}

    def write(self, name: str, arrays: Mapping[str, np.ndarray]) -> None:
        """Makes room by removing what was used longest ago. A failure is no error."""
        index, size = {}, 0
        for key, array in arrays.items():
            index[key] = array.dtype.str, array.shape, size
            size += _aligned(array.nbytes)
        if size > MOST_BYTES:
            return
        listing = json.dumps(index).encode()
        try:
            self._make_room(size)
            with atomic_writer(self._folder / f"{name}{_SUFFIX}") as stream:
                stream.seek(_NUMBER.size)
                checksum, head = 0, np.frombuffer(_NUMBER.pack(len(listing)) + listing, np.uint8)
                for array in (head, *arrays.values()):
                    data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
                    for part in (data, bytes(-(stream.tell() + len(data)) % _ALIGNMENT)):
                        stream.write(part)
                        checksum = zlib.crc32(part, checksum)
                stream.seek(0)
                stream.write(_NUMBER.pack(checksum))
        except (OSError, RbmError) as error:
            logger.debug("not cached: %s", error)

    def _make_room(self, size: int) -> None:
        paths = [*self._folder.glob(f"*{_SUFFIX}"), *self._folder.glob(f".*{_SUFFIX}.*{PARTIAL}")]
        for path in sorted(paths, key=lambda path: path.stat().st_mtime, reverse=True):
            size += path.stat().st_size
            if size > MOST_BYTES:
                path.unlink()


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT
