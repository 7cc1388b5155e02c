"""Turns whatever a user gives as `data` into splits."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rbm_tf.config.settings import Config
from rbm_tf.data.pairs import Pair, ReadOptions, pairs_of
from rbm_tf.data.prepared import for_task, prepare_splits, read_splits, split_pairs
from rbm_tf.data.reading.records import frame_table, is_frame, records_table
from rbm_tf.data.splits import Splits
from rbm_tf.data.synthetic import synthetic_pairs
from rbm_tf.errors import RbmError

PathLike = str | os.PathLike[str]
# A pandas DataFrame too, which is iterable.
Data = PathLike | Iterable[PathLike] | Iterable[Sequence[object]] | Iterable[Mapping[Any, object]]

logger = logging.getLogger(__name__)


def load_splits(data: Data | None, config: Config, options: ReadOptions) -> Splits:
    """From a prepared directory, raw files, pairs in memory, or the config's synthetic corpus."""
    if data is None:
        if config.synthetic_pairs is None:
            raise RbmError("no data: give a file of pairs, or a directory from `rbm prepare`")
        logger.info("Training on a synthetic corpus, made from templates")
        data = synthetic_pairs(config.synthetic_pairs, config.seed)
    if is_frame(data):
        return _split(list(pairs_of(frame_table("data", data), for_task(options, config))), config)
    # A dict would yield the names of its columns, which look like files.
    if hasattr(data, "keys") or not isinstance(data, Iterable | os.PathLike):
        raise RbmError(
            "data must be a path, a DataFrame, or a list of paths, pairs or dicts, not"
            f" {type(data).__name__}"
        )
    items: list[object] = [data] if isinstance(data, str | os.PathLike) else list(data)
    paths = [Path(item) for item in items if isinstance(item, str | os.PathLike)]
    if len(items) == len(paths) == 1 and paths[0].is_dir():
        return read_splits(paths[0], for_task(options, config))
    if paths and len(paths) == len(items):
        splits, report = prepare_splits(paths, config, options)
        logger.info("%s", report)
        return splits
    if items and isinstance(items[0], Mapping):
        return _split(
            list(pairs_of(records_table("data", items), for_task(options, config))), config
        )
    return _split([_as_pair(*item) for item in enumerate(items)], config)


def is_prepared(data: Data | None) -> bool:
    """Whether `data` names a directory, whose splits are used as they are."""
    only = data[0] if isinstance(data, list | tuple) and len(data) == 1 else data
    return isinstance(only, str | os.PathLike) and Path(only).is_dir()


def _split(pairs: list[Pair], config: Config) -> Splits:
    splits, report = split_pairs(pairs, config)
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
