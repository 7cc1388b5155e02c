"""From raw pair files to a directory of splits, and back."""

import csv
import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path

from rbm_tf.config import Config
from rbm_tf.data.pairs import Pair, ReadOptions, read_pairs
from rbm_tf.data.splits import Splits, split
from rbm_tf.files import atomic_writer

_FORMULA = re.compile(r" *[-=+@\t\r]")


@dataclasses.dataclass
class Report:
    sizes: list[int]


def prepare_splits(
    inputs: Sequence[str | Path], config: Config, options: ReadOptions = ReadOptions()
) -> tuple[Splits, Report]:
    return split_pairs([pair for path in inputs for pair in read_pairs(path, options)], config)


def split_pairs(pairs: Sequence[Pair], config: Config) -> tuple[Splits, Report]:
    splits = split(pairs, config)
    return splits, Report([len(part) for part in splits])


def write_splits(splits: Splits, directory: str | Path) -> None:
    for name, pairs in splits._asdict().items():
        with atomic_writer(Path(directory, f"{name}.tsv")) as stream:
            stream.write(b"source\ttarget\tlabel\n")
            for source, target, label in pairs:
                word = "unlabelled" if label is None else label
                stream.write(f"{_cell(source)}\t{_cell(target)}\t{word}\n".encode())


def read_splits(directory: str | Path) -> Splits:
    return Splits(*(_read(Path(directory, f"{name}.tsv")) for name in Splits._fields))


def _cell(text: str) -> str:
    if _FORMULA.match(text):
        text = " " + text
    if re.search(r'^ |["\t\r\n]', text):
        return '"' + text.replace('"', '""') + '"'
    return text


def _read(path: Path) -> list[Pair]:
    with path.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.reader(stream, delimiter="\t"))[1:]
    return [
        Pair(source.strip(), target.strip(), {"0": 0, "1": 1}.get(label))
        for source, target, label in rows
    ]
