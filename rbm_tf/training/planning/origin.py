"""The model that a run starts from."""

import logging
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from rbm_tf.config.presets import load_config
from rbm_tf.config.settings import Config, Part, Section
from rbm_tf.data.pairs import Pair, sentence_key
from rbm_tf.data.prepared import read_splits
from rbm_tf.data.splits import Splits
from rbm_tf.errors import RbmError
from rbm_tf.storage.arrays import load_arrays
from rbm_tf.storage.manifest import INITIAL
from rbm_tf.storage.model_directory import ModelDirectory

# A network's settings that its weights do not depend on.
_FREE_OF_WEIGHTS = {"dropout", "new_words", "max_source_length", "max_target_length", "max_length"}

logger = logging.getLogger(__name__)


class Origin(NamedTuple):
    directory: ModelDirectory
    stage: str | None
    only: str | None = None  # the one network to take

    @property
    def parts(self) -> dict[Part, str]:
        """The networks to take, each with the name of its weights."""
        parts = self.directory.read_manifest(self.stage).parts
        if self.only is not None and self.only not in parts:
            raise RbmError(
                f"{self.directory.path}: has no {self.only} to start from"
                f" (it has: {', '.join(parts) or 'none'})"
            )
        return {part: name for part, name in parts.items() if self.only in (None, part)}

    def check_began(self, run: ModelDirectory) -> None:
        """Refuses to resume a `run` that started from any other weights."""
        for part, name in self.parts.items():
            path, theirs = (
                run.weights(part, INITIAL),
                load_arrays(self.directory.weights(part, name)),
            )
            ours = load_arrays(path) if path.exists() else {}
            if not all(key in ours and _starts_with(ours[key], theirs[key]) for key in theirs):
                raise RbmError(
                    f"{run.path}: did not start from the {part} of {self.directory.path}; resume"
                    " without --init_from, or train in a new directory"
                )

    def warn_of_leaks(self, splits: Splits) -> None:
        if not self.directory.data.is_dir():
            return
        trained_on = set(map(_pair_key, read_splits(self.directory.data).train))
        leaks = sum(_pair_key(pair) in trained_on for pair in [*splits.validation, *splits.test])
        if leaks:
            logger.warning(
                "%s was trained on %d of the validation and test pairs, so scores will be too"
                " high; leave out --data to keep its splits",
                self.directory.path,
                leaks,
            )


def inherit_shapes(config: Config, theirs: Config, parts: Collection[Part]) -> Config:
    """`config` with the tokens and the architecture that `parts` were first trained with."""
    if parts and config.tokens != theirs.tokens:
        raise RbmError(f"the first model's tokens are {theirs.tokens}; set tokens={theirs.tokens}")
    sections: dict[str, Section] = {}
    for part in parts:
        asked = getattr(config, part)
        free = asked.model_dump(include=_FREE_OF_WEIGHTS)
        sections[part] = getattr(theirs, part).model_copy(update=free)
        for key, value in asked.model_dump(exclude_defaults=True).items():
            if (kept := getattr(sections[part], key)) != value:
                logger.warning("%s.%s stays %s, as in the first model", part, key, kept)
    is_asked = "novelty" in config.decode.model_fields_set
    if "generator" in parts and theirs.generator.degrees and not is_asked:
        # It is that generator's input, and 0 would ask it for near copies.
        sections["decode"] = config.decode.model_copy(update={"novelty": theirs.decode.novelty})
    return load_config(config.model_copy(update=sections).model_dump())


def _starts_with(array: np.ndarray, start: np.ndarray) -> bool:
    """New words lengthen some weights."""
    return array.ndim == start.ndim and np.array_equal(array[*map(slice, start.shape)], start)


def _pair_key(pair: Pair) -> frozenset[str]:
    return frozenset(map(sentence_key, pair[:2]))
