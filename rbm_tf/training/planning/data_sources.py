"""Turns whatever a user gives as `data` into splits."""

import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from rbm_tf.config.settings import Config
from rbm_tf.data.pairs import Pair, ReadOptions
from rbm_tf.data.prepared import prepare_splits, read_splits, split_pairs
from rbm_tf.data.splits import Splits
from rbm_tf.data.synthetic import synthetic_pairs
from rbm_tf.errors import RbmError

PathLike = str | os.PathLike[str]
Data = PathLike | Iterable[PathLike] | Iterable[Sequence[object]]

logger = logging.getLogger(__name__)


def load_splits(data: Data | None, config: Config, options: ReadOptions) -> Splits:
    """From a prepared directory, raw files, pairs in memory, or the config's synthetic corpus."""
    if data is None:
        if config.synthetic_pairs is None:
            raise RbmError("no data: give a file of pairs, or a directory from `rbm prepare`")
        logger.info("Training on a synthetic corpus, made from templates")
        data = synthetic_pairs(config.synthetic_pairs, config.seed)
    # A dict or a data frame would yield the names of its columns, which look like files.
    if hasattr(data, "keys") or not isinstance(data, Iterable | os.PathLike):
        raise RbmError(
            f"data must be a path, a list of paths or a list of pairs, not {type(data).__name__}"
        )
    items: list[object] = [data] if isinstance(data, str | os.PathLike) else list(data)
    paths = [Path(item) for item in items if isinstance(item, str | os.PathLike)]
    if len(items) == len(paths) == 1 and paths[0].is_dir():
        return read_splits(paths[0], options)
    if paths and len(paths) == len(items):
        splits, report = prepare_splits(paths, config, options)
    else:
        splits, report = split_pairs([_as_pair(*item) for item in enumerate(items)], config)
    logger.info("%s", report)
    return splits


def _as_pair(index: int, item: object) -> Pair:
    match item:
        case (str(source), str(target), *rest) if rest in ([], [0], [1], [None]):
            if not (source.strip() and target.strip()):
                raise RbmError(f"data[{index}]: a sentence is empty: {item!r}")
            label = None if rest in ([], [None]) else int(rest == [1])
            return Pair(source.strip(), target.strip(), label)
    raise RbmError(
        f"data[{index}]: expected (source, target) or (source, target, 0 or 1): {item!r}"
    )
