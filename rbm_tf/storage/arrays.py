"""Named arrays in one `.npz` file: atomic to write, checksummed, and never a pickle.

`tf.train.Checkpoint` is not used, because it silently skips some Keras sub-layers.
"""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rbm_tf.errors import RbmError
from rbm_tf.files import atomic_writer


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Writes arrays or variables under their names."""
    values = {name: x.numpy() if hasattr(x, "numpy") else x for name, x in arrays.items()}
    with atomic_writer(path) as stream:
        np.savez(stream, allow_pickle=False, **values)


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    """Reads the whole file, so that any damage shows now."""
    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream) as archive:
            return dict(archive)
    except (OSError, ValueError, EOFError, NotImplementedError, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or f"the file is damaged ({error})"
        raise RbmError(f"{path}: cannot read: {cause}") from error


def assign(variables: Mapping[str, Any], arrays: Mapping[str, np.ndarray], origin: Path) -> None:
    """Sets every variable, or none if a name is missing or extra or a shape differs."""
    problems = [f"{name} is missing" for name in variables if name not in arrays]
    problems += [f"{name} is unexpected" for name in arrays if name not in variables]
    problems += [
        f"{name} has shape {arrays[name].shape}, not {tuple(variable.shape)}"
        for name, variable in variables.items()
        if name in arrays and arrays[name].shape != tuple(variable.shape)
    ]
    if problems:
        raise RbmError(f"{origin}: does not fit the model's config and vocabulary: {problems[0]}")
    for name, variable in variables.items():
        variable.assign(arrays[name])
