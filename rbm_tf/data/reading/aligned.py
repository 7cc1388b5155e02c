"""Reads line-aligned files: line n of one is paraphrased by line n of the other."""

import itertools
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from rbm_tf.data.reading.delimited import OneColumnError, read_delimited
from rbm_tf.data.reading.lines import iter_lines
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.streams import suffix_of
from rbm_tf.data.reading.table import Row, Table
from rbm_tf.errors import RbmError

_SIDE_WORDS = (("src", "tgt"), ("src", "trg"), ("source", "target"), ("sources", "targets"))
_TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx")


def aligned_files(path: str | Path, options: ReadOptions) -> tuple[Path, Path] | None:
    """The source and target files that `path` stands for, if it is not a table.

    `train.src` stands for itself and `train.tgt`, and `a.txt,b.txt` for those two.
    """
    text = os.fspath(path)
    if os.path.exists(text):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return _named_as_sides(Path(text))
    for comma in re.finditer(",", text):
        first, second = Path(text[: comma.start()]), Path(text[comma.end() :])
        sides = _named_as_sides(first)
        if sides and set(sides) == {first, second}:
            return sides
        if _is_plain_text(first, options) and _is_plain_text(second, options):
            return first, second
    return None


def join_aligned(paths: Sequence[str | Path], options: ReadOptions) -> list[str | Path]:
    """The inputs, with each two neighbours that are line-aligned files joined as "A,B"."""
    joined: list[str | Path] = []
    for path in paths:
        both = f"{joined[-1]},{path}" if joined else None
        if both and aligned_files(both, options):
            joined[-1] = both
        else:
            joined.append(path)
    return joined


def read_aligned(sources: Path, targets: Path, options: ReadOptions) -> Table:
    """A row for each line, blank ones too."""
    return Table(f"{sources},{targets}", _rows(sources, targets, options), ["source", "target"])


def _rows(sources: Path, targets: Path, options: ReadOptions) -> Iterator[Row]:
    lines = itertools.zip_longest(iter_lines(sources, options), iter_lines(targets, options))
    for number, (source, target) in enumerate(lines, 1):
        if source is not None and target is not None:
            yield Row(number, [source, target])
        elif (source or target or "").strip():
            longer, shorter = (sources, targets) if target is None else (targets, sources)
            raise RbmError(f"{longer}: row {number}: {shorter} has ended, so they are not aligned")


def _named_as_sides(path: Path) -> tuple[Path, Path] | None:
    if suffix_of(path) in _TABLE_SUFFIXES or not _is_file(path):
        return None
    for words in _SIDE_WORDS:
        for own, other in (words, words[::-1]):
            for spell in (str.lower, str.upper, str.title):
                name = re.sub(rf"(?<![A-Za-z]){spell(own)}(?![A-Za-z])", spell(other), path.name)
                partner = path.with_name(name)
                if partner != path and _is_file(partner):
                    return (path, partner) if own == words[0] else (partner, path)
    return None


def _is_plain_text(path: Path, options: ReadOptions) -> bool:
    # Only a regular file can be looked at and then read again.
    if suffix_of(path) in _TABLE_SUFFIXES or not _is_file(path):
        return False
    try:
        read_delimited(str(path), iter_lines(path, options), options)
    except RbmError as error:
        return isinstance(error, OneColumnError)
    return False


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on a name that is too long)
