"""Draws a generator's outputs onto sheets, and gathers their marks as a round.

python -m recipe.marks.rounds draw [--n=2] MODEL_DIR FOLDER KIND:BATCH ...
python -m recipe.marks.rounds gather FOLDER OUTPUT
"""

import collections
import json
import statistics
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from absl import app, flags

from rbm_tf.errors import RbmError
from recipe import lessons
from recipe.corpus import rows
from recipe.marks import sheets
from recipe.marks.sheets import Mark, Output

NOVELTIES = (0.3, 0.5, 0.7)
_PLAIN = [f"{name}=false" for name in ("checks", "protect", "by_sentence")] + ["beam_size=1"]
_PLAIN += [
    f"{name}=0" for name in ("evaluator_weight", "novelty_spread", "change_weight", "min_score")
]
_N = 2
_NOVELTIES_FILE = "novelties.json"


def draw(model_dir: str, novelties: Mapping[str, float], n: int) -> Iterator[Output]:
    """The `n` best beams, with no checks, for each source at its own degree of change."""
    from recipe.loading import load

    model = load(model_dir, *(f"decode.{setting}" for setting in _PLAIN))
    for novelty in NOVELTIES:
        texts = [text for text, own in novelties.items() if own == novelty]
        answers = model.paraphrase(texts, n, novelty=novelty)
        for source, found in zip(texts, answers, strict=True):
            yield from (Output(source, x.text) for x in found)


def summary(marks: Mapping[Output, Mark], novelties: Mapping[str, float]) -> Iterator[str]:
    yield "| Novelty | Sources | Outputs | New word pairs | Sound | Meaning | Grammar | Copy |"
    yield "|--:|---|--:|--:|--:|--:|--:|--:|"
    groups = collections.defaultdict(list)
    for output in marks:
        is_long = len(output.source.split()) >= rows.LONG
        groups["long" if is_long else "short", novelties[output.source]].append(output)
    for (length, novelty), group in sorted(groups.items()):
        counts = collections.Counter(marks[x].letter for x in group)
        change = statistics.fmean(rows.change(*x) for x in group)
        shares = change, *(counts[letter] / len(group) for letter in sheets.MARKS)
        cells = " | ".join(f"{x:.0%}" for x in shares)
        yield f"| {novelty} | {length} | {len(group):,} | {cells} |"


def _draw_sheets(model_dir: str, folder: Path, parts: Sequence[str], n: int) -> None:
    taught = lessons.lesson(parts)
    sources = dict.fromkeys(pair.source for pair in (*taught.train, *taught.validation))
    novelties = {text: NOVELTIES[i % len(NOVELTIES)] for i, text in enumerate(sources)}
    sheets.write_sheets(draw(model_dir, novelties, n), folder)
    (folder / _NOVELTIES_FILE).write_text(json.dumps(novelties))


def _gather(folder: Path, output: Path) -> None:
    given = sheets.read_marks(folder)
    marks = {x: sheets.verdict(given[x]) for x in sorted(given)}
    lines = ("\t".join(filter(None, (*x, *mark))) + "\n" for x, mark in marks.items())
    output.write_text("".join(lines), encoding="utf-8")
    print(*summary(marks, json.loads((folder / _NOVELTIES_FILE).read_text())), sep="\n")
    print(f"\n{sheets.agreement(given)}")


def main(arguments: list[str], n: int = _N) -> str | None:
    try:
        match arguments[1:]:
            case ["draw", model_dir, folder, *parts] if parts:
                _draw_sheets(model_dir, Path(folder), parts, n)
            case ["gather", folder, output]:
                _gather(Path(folder), Path(output))
            case _:
                return __doc__
    except (OSError, ValueError, RbmError) as error:
        return str(error)
    return None


if __name__ == "__main__":
    flags.DEFINE_integer("n", _N, "The outputs for each source.", lower_bound=1)
    app.run(lambda arguments: main(arguments, flags.FLAGS.n))
