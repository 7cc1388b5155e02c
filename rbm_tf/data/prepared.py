"""From raw pairs to a directory of splits, and back."""

import contextlib
import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rbm_tf.config.settings import Config
from rbm_tf.data import split_files
from rbm_tf.data.links import drop_redundant, link
from rbm_tf.data.pairs import DEFAULT_OPTIONS, Pair, ReadOptions, iter_pairs, read_pairs
from rbm_tf.data.reading.aligned import aligned_files, join_aligned
from rbm_tf.data.reading.skipped import Skipped
from rbm_tf.data.reading.streams import display_name, is_same_file
from rbm_tf.data.report import Input, Report, count
from rbm_tf.data.splits import Splits, divide
from rbm_tf.errors import RbmError
from rbm_tf.files import atomic_writer


def prepare_splits(
    inputs: Sequence[str | Path], config: Config, options: ReadOptions = DEFAULT_OPTIONS
) -> tuple[Splits, Report]:
    """Reads the files and splits their pairs. Two line-aligned files count as one input."""
    options = for_task(options, config)
    paths = join_aligned(inputs, options)
    if config.data.split == "file" and len(paths) < 2:
        raise RbmError("data.split=file holds out the last input, so it needs two or more")
    pairs: list[Pair] = []
    read = []
    for path in paths:
        start, skipped = len(pairs), Skipped()
        pairs.extend(iter_pairs(path, options, skipped=skipped))
        name = " and ".join(map(display_name, aligned_files(path, options) or [path]))
        read.append(Input(name, len(pairs) - start, skipped))
    return _split(pairs, config, read)


def for_task(options: ReadOptions, config: Config) -> ReadOptions:
    """In a task other than paraphrasing, a list may be the very text that is wanted."""
    if config.data.directed and options.lists is None:
        return dataclasses.replace(options, lists=False)
    return options


def split_pairs(pairs: Sequence[Pair], config: Config) -> tuple[Splits, Report]:
    """Splits pairs that are already in memory."""
    if config.data.split == "file":
        raise RbmError("data.split=file needs input files; set data.split to group or pair")
    return _split(pairs, config, [])


def write_splits(splits: Splits, directory: str | Path) -> None:
    """Writes train.tsv, validation.tsv and test.tsv. None is replaced until all are written."""
    with contextlib.ExitStack() as stack:
        for path, pairs in zip(_split_paths(directory), splits, strict=True):
            stream = stack.enter_context(atomic_writer(path))
            split_files.dump(pairs, stream)
            stream.flush()  # A full disk must show now, before any file is moved into place.


def read_splits(directory: str | Path, options: ReadOptions = DEFAULT_OPTIONS) -> Splits:
    """Reads what `write_splits` wrote, or a user's own files of those names, test optional."""
    train, validation, test = _split_paths(directory)
    for path in (train, validation):
        if not path.is_file():
            raise RbmError(
                f"{directory}: has no {path.name}; name a pair file, or a directory that holds "
                "train.tsv and validation.tsv, as `rbm prepare` makes"
            )
    return Splits(
        _read_split(train, options),
        _read_split(validation, options),
        _read_split(test, options) if test.exists() and test.stat().st_size else [],
    )


def refuse_to_overwrite(inputs: Sequence[str | Path], directory: str | Path) -> None:
    """Raises if `write_splits` would replace one of the inputs, under any of its names."""
    for output in _split_paths(directory):
        if any(is_same_file(path, output) for path in inputs):
            raise RbmError(f"{output}: is an input; choose another --output_dir")


def refuse_to_replace(splits: Splits, directory: str | Path) -> None:
    """Raises if `write_splits` would change a file that is already there."""
    for path, pairs in zip(_split_paths(directory), splits, strict=True):
        if path.is_file() and split_files.load(path.read_bytes()) != pairs:
            raise RbmError(
                f"{path}: holds other pairs; choose another --output_dir, or --overwrite"
            )


def _split(pairs: Sequence[Pair], config: Config, inputs: list[Input]) -> tuple[Splits, Report]:
    held_out = np.zeros(len(pairs), bool)
    if config.data.split == "file":
        held_out[-inputs[-1].pairs :] = True
    directed = config.data.directed
    links, redundant = drop_redundant(link(pairs, exact=directed), held_out, directed)
    parts, left_out = divide(links, held_out, config.data, config.seed)
    splits = Splits(*([pairs[index] for index in part.place] for part in parts))
    return splits, Report(config, inputs, redundant | left_out, count(parts))


def _split_paths(directory: str | Path) -> list[Path]:
    return [Path(directory, f"{name}.tsv") for name in Splits._fields]


def _read_split(path: Path, options: ReadOptions) -> list[Pair]:
    try:
        pairs = split_files.load(path.read_bytes())
    except OSError as error:
        raise RbmError(f"{path}: cannot read: {error.strerror}") from error
    return read_pairs(path, options) if pairs is None else pairs
