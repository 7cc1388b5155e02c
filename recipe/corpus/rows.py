"""Reads the synthetic corpus, and finds the faults in it that need no reader.

  python -m recipe.corpus.rows [FILE ...]

It prints a table of the files, by default all of them, and each fault with its line.
"""

import itertools
import re
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from absl import app

TEXTS = Path(__file__).with_name("texts")
LONG = 20
MAX_WORDS = 45
PLACEHOLDER = r"\$?\{+[\w. ]+\}+|%\(\w+\)[sd]|%\d\$[sd]|%[sd]\b|</?[a-z]+>|`[^`]+`|\]\(\w+\)"
_NUMBER = r"\d+(?:[.,:]\d+)*"
_CONTRACTIONS = {
    r"\bcan'?t\b|\bcannot\b": "can not",
    r"\bwon't\b": "will not",
    r"n't\b": " not",
    r"'m\b": " am",
    r"'re\b": " are",
    r"'ve\b": " have",
    r"'ll\b": " will",
    r"\b(it|that|there|what|where|who|how|he|she|here)'s\b": r"\1 is",
    "'": "",
}


class Row(NamedTuple):
    source: str
    light: str
    moderate: str
    restructured: str


def read(path: Path) -> list[Row]:
    rows = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        cells = line.split("\t")
        if len(cells) != len(Row._fields):
            raise ValueError(f"{path}:{number}: has {len(cells)} cells, not {len(Row._fields)}")
        rows.append(Row(*cells))
    return rows


def words(text: str) -> tuple[str, ...]:
    """With case, punctuation and contractions set aside, which alone make no paraphrase."""
    text = text.lower()
    for pattern, whole in _CONTRACTIONS.items():
        text = re.sub(pattern, whole, text)
    return tuple(re.findall(r"\w+", text))


def change(source: str, rewrite: str) -> float:
    """The share of the rewrite's word pairs that the source lacks. Both ends count as words."""
    old, new = (set(itertools.pairwise(("", *words(x), ""))) for x in (source, rewrite))
    return len(new - old) / len(new)


def faults(row: Row) -> Iterator[str]:
    if any(not words(cell) or cell != " ".join(cell.split()) for cell in row):
        yield "a cell is empty, or has stray spaces"
    if len(row.source.split()) > MAX_WORDS:
        yield f"the source has over {MAX_WORDS} words"
    if len(set(map(words, row))) < len(row):
        yield "two cells differ only in case, punctuation or a contraction"
    for name, pattern in (("placeholders", PLACEHOLDER), ("numbers", _NUMBER)):
        if len({frozenset(re.findall(pattern, cell)) for cell in row}) > 1:
            yield f"the {name} differ"


def all_faults(files: dict[Path, list[Row]]) -> Iterator[str]:
    seen: dict[tuple[str, ...], str] = {}
    for path, rows in files.items():
        for number, row in enumerate(rows, 1):
            place = f"{path.name}:{number}"
            yield from (f"{place}: {fault}" for fault in faults(row))
            if (first := seen.setdefault(words(row.source), place)) != place:
                yield f"{place}: the source repeats {first}"


def _summary(name: str, rows: Sequence[Row]) -> str:
    lengths = [len(row.source.split()) for row in rows]
    counts = [f"{len(rows):,}", f"{sum(length >= LONG for length in lengths):,}"]
    changes = [statistics.fmean(change(row.source, row[i]) for row in rows) for i in (1, 2, 3)]
    cells = [name, *counts, f"{statistics.fmean(lengths):.0f}", *(f"{x:.0%}" for x in changes)]
    return f"| {' | '.join(cells)} |"


def main(arguments: list[str]) -> int | str:
    try:
        files = {x: read(x) for x in list(map(Path, arguments[1:])) or sorted(TEXTS.glob("*.tsv"))}
    except (OSError, ValueError) as error:
        return str(error)
    kinds: dict[str, list[Row]] = {}
    for path, rows in files.items():
        kinds.setdefault(path.stem.partition("-")[0], []).extend(rows)
    kinds["All"] = list(itertools.chain(*files.values()))
    print("| Kind | Sources | Long | Mean words | Light | Moderate | Restructured |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    print(*(_summary(kind, rows) for kind, rows in kinds.items() if rows), sep="\n")
    found = list(all_faults(files))
    print(*found, sep="\n")
    return int(bool(found))


if __name__ == "__main__":
    app.run(main)
