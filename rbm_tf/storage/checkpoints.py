"""What a stage needs to go on from where it stopped: weights, optimiser state and progress."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rbm_tf.errors import RbmError
from rbm_tf.storage.arrays import assign, load_arrays, save_arrays
from rbm_tf.storage.manifest import Progress

_KEPT = 2
_PROGRESS = "progress"

logger = logging.getLogger(__name__)


class Checkpoints:
    """The newest checkpoints of one stage."""

    def __init__(self, folder: Path, variables: Mapping[str, Any]):
        self._folder = folder
        self._variables = variables

    def save(self, progress: Progress) -> None:
        record = np.frombuffer(progress.model_dump_json().encode(), np.uint8)
        path = self._folder / f"step-{progress.step:09d}.npz"
        save_arrays(path, {**self._variables, _PROGRESS: record})
        # Any later file is a damaged one, and must not push the good ones out.
        for old in [earlier for earlier in self._paths() if earlier <= path][:-_KEPT]:
            old.unlink()

    def restore(self) -> Progress | None:
        """Loads the newest checkpoint that is whole; None if the stage has none yet."""
        paths = self._paths()
        for path in reversed(paths):
            try:
                arrays = load_arrays(path)
            except RbmError as error:
                logger.warning("%s; trying the checkpoint before it", error)
                continue
            progress = Progress.model_validate_json(arrays.pop(_PROGRESS).tobytes())
            assign(self._variables, arrays, path)
            return progress
        if paths:
            raise RbmError(
                f"{self._folder}: every checkpoint is damaged; delete this folder to start the"
                " stage again from its best weights"
            )
        return None

    def _paths(self) -> list[Path]:
        return sorted(self._folder.glob("step-*.npz"))
