"""Draws a generator's outputs for marking, and gathers the marks.

  python -m recipe.marks.sheets draw MODEL_DIR FOLDER BATCH_FILE ...
  python -m recipe.marks.sheets gather FOLDER OUTPUT

`draw` writes FOLDER/NN.sheet, with `number TAB source TAB output` on each line. A reader answers
with FOLDER/NN.marks, which has `number mark` on each line.
"""

import collections
import json
import random
import re
import statistics
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from absl import app

from recipe.corpus import pairs, rows

MARKS = ("S", "M", "G", "C")
NOVELTIES = (0.1, 0.3, 0.5, 0.7, 0.9)
_OUTPUTS_FOR_A_SOURCE = 2
_ROWS_ON_A_SHEET = 1000
# Each sheet also has these rows of the next, to measure how far readers agree.
_SHARED_ROWS = 30


class Output(NamedTuple):
    source: str
    text: str
    novelty: float


def draw(model_dir: str, sources: Sequence[str]) -> Iterator[Output]:
    """The best beams, with no checks, for each source at one degree of change."""
    from rbm_tf import Paraphraser
    from rbm_tf.config.presets import load_config
    from rbm_tf.ops.backend_choice import resolve
    from rbm_tf.storage.model import load_model
    from rbm_tf.storage.model_directory import ModelDirectory

    directory = ModelDirectory(model_dir)
    plain = {"checks": False, "protect": False, "by_sentence": False, "beam_size": 1}
    config = load_config(directory.read_config().model_dump(), {"decode": plain})
    model = load_model(directory, config=config, parts=["generator"], int8=True)
    paraphraser = Paraphraser(model, resolve("auto"))
    for start, novelty in enumerate(NOVELTIES):
        texts = sources[start :: len(NOVELTIES)]
        answers = paraphraser.paraphrase(texts, _OUTPUTS_FOR_A_SOURCE, novelty=novelty)
        for source, found in zip(texts, answers, strict=True):
            yield from (Output(source, x.text, novelty) for x in found)


def write_sheets(outputs: Sequence[Output], folder: Path) -> None:
    """Shuffled, so that a reader can tell neither the degree nor which beam came first."""
    outputs = random.Random(0).sample(outputs, len(outputs))
    folder.mkdir(parents=True)
    (folder / "key.json").write_text(json.dumps(outputs))
    for sheet, start in enumerate(range(0, len(outputs), _ROWS_ON_A_SHEET)):
        own = outputs[start : start + _ROWS_ON_A_SHEET + _SHARED_ROWS]
        lines = (f"{start + i}\t{x.source}\t{x.text}\n" for i, x in enumerate(own))
        (folder / f"{sheet:02}.sheet").write_text("".join(lines), encoding="utf-8")


def read_marks(folder: Path) -> dict[Output, list[str]]:
    """Each output that has been marked, with the mark of each of its readers."""
    outputs = [Output(*x) for x in json.loads((folder / "key.json").read_text())]
    marks = collections.defaultdict(list)
    for path in sorted(folder.glob("*.marks")):
        asked = re.findall(r"(?m)^\d+", path.with_suffix(".sheet").read_text(encoding="utf-8"))
        given = dict(re.findall(rf"(?m)^(\d+)\s+([{''.join(MARKS)}])$", path.read_text()))
        if wrong := given.keys() ^ set(asked):
            raise ValueError(f"{path}: row {min(wrong)} has no mark, or is not on the sheet")
        for number, mark in given.items():
            marks[outputs[int(number)]].append(mark)
    return dict(marks)


def verdict(marks: Sequence[str]) -> str:
    """Where readers differ, a fault wins."""
    return max(marks, key=MARKS.index)


def summary(marks: Mapping[Output, Sequence[str]]) -> Iterator[str]:
    yield "| Novelty | Sources | Outputs | New word pairs | Sound | Meaning | Grammar | Copy |"
    yield "|--:|---|--:|--:|--:|--:|--:|--:|"
    groups = collections.defaultdict(list)
    for output in marks:
        is_long = len(output.source.split()) >= rows.LONG
        groups["long" if is_long else "short", output.novelty].append(output)
    for (length, novelty), group in sorted(groups.items()):
        counts = collections.Counter(verdict(marks[x]) for x in group)
        change = statistics.fmean(rows.change(x.source, x.text) for x in group)
        shares = " | ".join(f"{x:.0%}" for x in (change, *(counts[m] / len(group) for m in MARKS)))
        yield f"| {novelty} | {length} | {len(group):,} | {shares} |"
    if twice := [(x[0] == "S") == (x[1] == "S") for x in marks.values() if len(x) > 1]:
        yield f"\nTwo readers agree on soundness in {statistics.fmean(twice):.0%} of {len(twice)}."


def main(arguments: list[str]) -> str | None:
    try:
        match arguments[1:]:
            case ["draw", model_dir, folder, *batches] if batches:
                sources = [pairs.as_read(x).source for b in batches for x in rows.read(Path(b))]
                write_sheets(list(draw(model_dir, sources)), Path(folder))
            case ["gather", folder, output]:
                marks = read_marks(Path(folder))
                lines = (f"{x.source}\t{x.text}\t{verdict(marks[x])}\n" for x in sorted(marks))
                Path(output).write_text("".join(lines), encoding="utf-8")
                print(*summary(marks), sep="\n")
            case _:
                return __doc__
    except (OSError, ValueError) as error:
        return str(error)
    return None


if __name__ == "__main__":
    app.run(main)
