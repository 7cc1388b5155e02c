"""Writes parts of the corpus and of the marks as pairs for `rbm train`.

  python -m recipe.lessons OUTPUT_DIR KIND:NAME ...

corpus:BATCH   every rewrite of a batch of the corpus
plain:BATCH    the plain rewrites of a batch
marks:ROUND    a generator's outputs, labelled 1 if they are sound and 0 if not
mends:ROUND    the faulty ones, made sound
minimal:FILE   sound rewrites, and each spoiled by a small edit

One source in fifty is held out for validation, the same in every part.
"""

import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from absl import app

from rbm_tf.data.pairs import Pair
from rbm_tf.data.prepared import write_splits
from rbm_tf.data.splits import Splits
from recipe.corpus import pairs, rows

MARKS = Path(__file__).with_name("marks")
PLAIN = rows.TEXTS.with_name("plain")
_ONE_WORD_WITHHELD_IN = 12


class MinimalPair(NamedTuple):
    source: str
    sound: str
    spoiled: str
    kind: str

    @property
    def is_withheld(self) -> bool:
        """Whether it turns on a word that no minimal pair may teach, so that it can test."""
        changed = set(rows.words(self.sound)) ^ set(rows.words(self.spoiled))
        return any(zlib.crc32(word.encode()) % _ONE_WORD_WITHHELD_IN == 0 for word in changed)


def cells(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]


def minimal_pairs(name: str) -> list[MinimalPair]:
    return [MinimalPair(*row) for row in cells(MARKS / f"minimal-{name}.tsv")]


def corpus(name: str) -> Iterator[Pair]:
    for source, *rewrites in pairs.batch(name):
        yield from (Pair(source, rewrite, 1) for rewrite in rewrites)


def plain(name: str) -> Iterator[Pair]:
    return (Pair(source, rewrite, 1) for source, rewrite in cells(PLAIN / f"{name}.tsv"))


def marks(name: str) -> Iterator[Pair]:
    """A copy is left out: its meaning is right, and the checks refuse it without an evaluator."""
    for source, output, mark, *_ in cells(MARKS / f"{name}.tsv"):
        if mark != "C":
            yield Pair(source, output, int(mark == "S"))


def mends(name: str) -> Iterator[Pair]:
    for source, _, _, *mend in cells(MARKS / f"{name}.tsv"):
        yield from (Pair(source, text, 1) for text in mend)


def minimal(name: str) -> Iterator[Pair]:
    for row in minimal_pairs(name):
        if not row.is_withheld:
            yield from (Pair(row.source, row.sound, 1), Pair(row.source, row.spoiled, 0))


_KINDS: dict[str, Callable[[str], Iterator[Pair]]] = {
    kind.__name__: kind for kind in (corpus, plain, marks, mends, minimal)
}


def lesson(parts: Sequence[str]) -> Splits:
    """Each pair once. One that any part calls faulty is faulty."""
    labels: dict[tuple[str, str], int] = {}
    for kind, _, name in (part.partition(":") for part in parts):
        if kind not in _KINDS:
            raise ValueError(f"{kind} is not one of {', '.join(_KINDS)}")
        for source, target, label in _KINDS[kind](name):
            labels[source, target] = min(label or 0, labels.get((source, target), 1))
    splits = Splits([], [], [])
    for (source, target), label in labels.items():
        split = splits.validation if pairs.is_held_out(source) else splits.train
        split.append(Pair(source, target, label))
    return splits


def main(arguments: list[str]) -> str | None:
    if len(arguments) < 3:
        return __doc__
    try:
        write_splits(lesson(arguments[2:]), arguments[1])
    except (OSError, ValueError) as error:
        return str(error)
    return None


if __name__ == "__main__":
    app.run(main)
