"""Sheets for readers, and their answers.

FOLDER/NN.sheet has `number TAB source TAB output` on each line. A reader answers with
FOLDER/NN.marks, which has `number mark` on each line, and after a fault may have `TAB mend`.
"""

import collections
import json
import random
import re
import statistics
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

MARKS = ("S", "M", "G", "C")
_ANSWER = rf"(?m)^(\d+)[ \t]+([{''.join(MARKS)}])(?:\t([^\t\n]*))? *$"
_ROWS_ON_A_SHEET = 1000
# Each sheet also has these rows of the next, to measure how far readers agree.
_SHARED_ROWS = 30


class Output(NamedTuple):
    source: str
    text: str


class Mark(NamedTuple):
    letter: str
    mend: str = ""  # the output, made sound by the least edit


def require_new(folder: Path) -> None:
    """To be called before the outputs are decoded, which takes minutes."""
    if folder.exists():
        raise FileExistsError(f"{folder}: exists already")


def write_sheets(outputs: Iterable[Output], folder: Path) -> None:
    """Each output once, shuffled, so that a reader cannot tell what wrote it."""
    require_new(folder)
    distinct = sorted(set(outputs))
    random.Random(0).shuffle(distinct)
    folder.mkdir(parents=True)
    (folder / "key.json").write_text(json.dumps(distinct))
    for sheet, start in enumerate(range(0, len(distinct), _ROWS_ON_A_SHEET)):
        own = distinct[start : start + _ROWS_ON_A_SHEET + _SHARED_ROWS]
        lines = (f"{start + i}\t{x.source}\t{x.text}\n" for i, x in enumerate(own))
        (folder / f"{sheet:02}.sheet").write_text("".join(lines), encoding="utf-8")


def read_marks(folder: Path) -> dict[Output, list[Mark]]:
    """Each output, with the mark of each of its readers."""
    outputs = [Output(*x) for x in json.loads((folder / "key.json").read_text())]
    marks = collections.defaultdict(list)
    for sheet in sorted(folder.glob("*.sheet")):
        path = sheet.with_suffix(".marks")
        asked = re.findall(r"(?m)^\d+", sheet.read_text(encoding="utf-8"))
        answers = re.findall(_ANSWER, path.read_text(encoding="utf-8"))
        given = {number: Mark(letter, " ".join(mend.split())) for number, letter, mend in answers}
        if wrong := given.keys() ^ set(asked):
            raise ValueError(f"{path}: row {min(wrong)} has no mark, or is not on the sheet")
        for number, mark in given.items():
            marks[outputs[int(number)]].append(mark)
    return dict(marks)


def verdict(marks: Sequence[Mark]) -> Mark:
    """Where readers differ, the graver fault wins, and then a mark with a mend."""
    return max(marks, key=lambda mark: ("SGMC".index(mark.letter), bool(mark.mend)))


def agreement(marks: Mapping[Output, Sequence[Mark]]) -> str:
    twice = [(x[0].letter == "S") == (x[1].letter == "S") for x in marks.values() if len(x) > 1]
    if not twice:
        return "No row was on two sheets."
    return f"Of {len(twice)} rows on two sheets, {statistics.fmean(twice):.0%} agree on soundness."
