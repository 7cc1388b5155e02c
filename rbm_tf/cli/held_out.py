"""The pairs that `--data` and `--split` name, and files with a line for each of them."""

from pathlib import Path
from typing import NamedTuple

from absl import flags

from rbm_tf.cli import reader_flags
from rbm_tf.data.pairs import Pair, ReadOptions, iter_lines, read_pairs
from rbm_tf.errors import RbmError


class HeldOut(NamedTuple):
    pairs: list[Pair]
    train: list[Pair] | None  # known only for a prepared directory
    name: str  # for messages
    options: ReadOptions


def define_flags(flag_values: flags.FlagValues) -> None:
    usage = "A file of pairs, or a directory from rbm prepare."
    flags.DEFINE_string("data", None, usage, required=True, flag_values=flag_values)
    usage = "Which split of a directory to read."
    flags.DEFINE_enum("split", "test", ["test", "validation"], usage, flag_values=flag_values)
    reader_flags.define_flags(flag_values)


def read(flag_values: flags.FlagValues) -> HeldOut:
    from rbm_tf.data.prepared import read_splits

    data, split, options = (
        flag_values.data,
        flag_values.split,
        reader_flags.read_options(flag_values),
    )
    if not Path(data).is_dir():
        if flag_values["split"].present:
            raise RbmError(f"--split picks from a directory, and {data} is not one")
        return HeldOut(read_pairs(data, options), None, data, options)
    splits = read_splits(data, options)
    if not getattr(splits, split):
        raise RbmError(f"{data}: has no {split} pairs; try --split=validation")
    return HeldOut(getattr(splits, split), splits.train, f"the {split} split of {data}", options)


def read_lines(options: ReadOptions, path: str, count: int, of_what: str) -> list[str]:
    """The lines of a file that must have `count` of them, one for each of `of_what`."""
    lines = list(iter_lines(path, options))
    while len(lines) > count and not lines[-1].strip():
        lines.pop()
    if len(lines) != count:
        raise RbmError(
            f"{path}: has {len(lines)} lines, and the data has {count} {of_what}; give one line"
            " for each"
        )
    return lines
