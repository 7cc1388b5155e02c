"""The model that a run starts from."""

import logging
from typing import NamedTuple

import numpy as np

from rbm_tf.config import Config
from rbm_tf.data.pairs import Pair, sentence_key
from rbm_tf.data.prepared import read_splits
from rbm_tf.data.splits import Splits
from rbm_tf.errors import RbmError
from rbm_tf.storage.arrays import load_arrays
from rbm_tf.storage.manifest import INITIAL, PARTS
from rbm_tf.storage.model_directory import ModelDirectory

# A network's settings that its weights do not depend on.
_FREE_OF_WEIGHTS = {"dropout", "max_source_length", "max_target_length", "max_length"}

logger = logging.getLogger(__name__)


class Origin(NamedTuple):
    directory: ModelDirectory
    stage: str | None

    def check_began(self, run: ModelDirectory) -> None:
        """Refuses to resume a `run` that started from any other weights."""
        for part, name in self.directory.read_manifest(self.stage).parts.items():
            path, theirs = (
                run.weights(part, INITIAL),
                load_arrays(self.directory.weights(part, name)),
            )
            ours = load_arrays(path) if path.exists() else {}
            if not all(np.array_equal(ours.get(key, []), theirs[key]) for key in theirs):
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


def inherit_shapes(config: Config, source: ModelDirectory, resumed: bool) -> Config:
    """`config` with the architecture of the networks that it takes from `source`, or that a
    `resumed` run took from elsewhere."""
    theirs, sections = source.read_config(), {}
    for part in PARTS if resumed else source.read_manifest().parts:
        if resumed and not source.weights(part, INITIAL).exists():
            continue
        asked = getattr(config, part)
        free = asked.model_dump(include=_FREE_OF_WEIGHTS)
        sections[part] = getattr(theirs, part).model_copy(update=free)
        for key, value in asked.model_dump(exclude_defaults=True).items():
            if (kept := getattr(sections[part], key)) != value:
                logger.warning("%s.%s stays %s, as in the first model", part, key, kept)
    return config.model_copy(update=sections)


def _pair_key(pair: Pair) -> frozenset[str]:
    return frozenset(map(sentence_key, pair[:2]))
