"""A base's weights, read one at a time so that loading does not double the memory."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (importing it gives NumPy the bfloat16 that safetensors asks for)
import numpy as np
import safetensors

from rbm_tf.errors import RbmError
from rbm_tf.models.pretrained.base import Base

_FLOATS = ("F64", "F32", "F16", "BF16")
_VALUES_AT_ONCE = 2**20


class Tensors:
    """The tensors of all the base's shards, by the names that Transformers gave them."""

    def __init__(self, base: Base):
        self._model = base.pin.name
        self._files: dict[str, Path] = {}
        for name in base.pin.checksums:
            if name.endswith(".safetensors"):
                with _opened(base.folder / name) as shard:
                    self._files |= dict.fromkeys(shard.keys(), base.folder / name)

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def read(self, name: str, shape: tuple[int, ...], rows: np.ndarray | None = None) -> np.ndarray:
        """The tensor, or those `rows` of it, as float32. `shape` is what the config implies."""
        if name not in self._files:
            raise RbmError(f"{self._model}: its weights have no tensor {name}")
        with _opened(self._files[name]) as shard:
            stored = shard.get_slice(name)
            if stored.get_shape() != list(shape):
                raise RbmError(
                    f"{self._model}: its tensor {name} has the shape {stored.get_shape()},"
                    f" but its config.json implies {list(shape)}"
                )
            if stored.get_dtype() not in _FLOATS:
                raise RbmError(
                    f"{self._model}: its tensor {name} is {stored.get_dtype()};"
                    " use a model that is not quantised"
                )
        rows = np.arange(shape[0]) if rows is None else rows
        tensor = np.empty((len(rows), *shape[1:]), np.float32)
        step = max(_VALUES_AT_ONCE // math.prod(shape[1:]), 1)
        for start in np.unique(rows // step) * step:
            places = np.flatnonzero(rows // step == start // step)
            # Opened anew each time, since an open file keeps every page that was read mapped.
            with _opened(self._files[name]) as shard:
                part = shard.get_slice(name)[int(start) : min(int(start) + step, shape[0])]
            tensor[places] = part[rows[places] - start]
        return tensor


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with safetensors.safe_open(path, framework="numpy") as shard:
            yield shard
    except (OSError, safetensors.SafetensorError) as error:
        raise RbmError(f"{path}: cannot read the weights: {error}; fetch them again") from error
