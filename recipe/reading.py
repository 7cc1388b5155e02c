"""A blind reading: models' answers on shuffled sheets, and then their scores.

  python -m recipe.reading draw FOLDER --data=DIR [--split=test] MODEL ...
  python -m recipe.reading score FOLDER

Between the two, a reader marks each sheet, as marks/README.md says. loading.py has MODEL's form.
"""

import json
import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from absl import app, flags
from scipy.stats import binomtest

from rbm_tf.errors import RbmError
from rbm_tf.evaluation.metrics.generation import generation_scores
from rbm_tf.evaluation.tables import format_table
from rbm_tf.text.tokenizer import join_words
from recipe import lessons, real_text
from recipe.marks import sheets
from recipe.marks.sheets import Output

_N = 3
_CONTROLS = 25
_ANSWERS_FILE = "answers.json"


class Answer(NamedTuple):
    title: str  # of the source's set
    source: str
    texts: Sequence[str]  # best first


def answers_of(name: str, sets: Mapping[str, Sequence[str]]) -> Iterator[Answer]:
    from recipe.loading import load

    model = load(name)
    for title, sources in sets.items():
        for source, found in zip(sources, model.paraphrase(sources, _N), strict=True):
            yield Answer(title, source, [x.text for x in found])


def controls() -> dict[str, list[Output]]:
    """Rows whose marks are known, which show a reader who is lenient or harsh."""
    rows = random.Random(1).sample(lessons.minimal_pairs("words"), 2 * _CONTROLS)
    return {
        "sound": [Output(x.source, x.sound) for x in rows[:_CONTROLS]],
        "spoiled": [Output(x.source, x.spoiled) for x in rows[_CONTROLS:]],
    }


def draw(folder: Path, names: Sequence[str], sets: Mapping[str, Sequence[str]]) -> None:
    sheets.require_new(folder)
    found = {name: list(answers_of(name, sets)) for name in names}
    outputs = [Output(x.source, y) for rows in found.values() for x in rows for y in x.texts]
    known = controls()
    sheets.write_sheets([*outputs, *known["sound"], *known["spoiled"]], folder)
    (folder / _ANSWERS_FILE).write_text(json.dumps({"models": found, "controls": known}))


def read_controls(folder: Path) -> dict[str, list[Output]]:
    known = json.loads((folder / _ANSWERS_FILE).read_text())["controls"]
    return {kind: [Output(*x) for x in rows] for kind, rows in known.items()}


def figures(answers: Sequence[Answer], sound: Collection[Output]) -> list[str]:
    """No answer counts against, and as a copy in self-BLEU."""
    firsts = [Output(x.source, x.texts[0] if x.texts else x.source) for x in answers]
    is_sound = [first in sound for first in firsts]
    low, high = binomtest(sum(is_sound), len(is_sound)).proportion_ci(method="wilson")
    titles = dict.fromkeys(x.title for x in answers)
    by_set = [[y for x, y in zip(answers, is_sound, strict=True) if x.title == t] for t in titles]
    given = [Output(x.source, text) in sound for x in answers for text in x.texts]
    sources, outputs = map(join_words, zip(*firsts, strict=True))
    self_bleu = generation_scores(sources, outputs, [[x] for x in sources])["self_bleu4"]
    return [
        f"{100 * fmean(is_sound):.0f} [{100 * low:.0f}, {100 * high:.0f}]",
        *(f"{100 * fmean(x):.0f}" for x in by_set),
        f"{100 * fmean(bool(x.texts) for x in answers):.0f}",
        f"{100 * fmean(given):.0f}" if given else "",
        f"{self_bleu:.0f}",
    ]


def score(folder: Path) -> str:
    marks = sheets.read_marks(folder)
    sound = {output for output, given in marks.items() if sheets.verdict(given).letter == "S"}
    drawn = json.loads((folder / _ANSWERS_FILE).read_text())
    found = {name: [Answer(*x) for x in rows] for name, rows in drawn["models"].items()}
    copies = [x._replace(texts=[x.source]) for x in next(iter(found.values()))]
    rows = [[name, *figures(x, sound)] for name, x in {"Copy the input": copies, **found}.items()]
    titles = dict.fromkeys(x.title for x in copies)
    header = ["Model", "First is sound %", *titles, "Answered %", "Sound of all %", "self-BLEU-4"]
    passed = (
        f"{sum(x in sound for x in known)} of {len(known)} {kind}"
        for kind, known in read_controls(folder).items()
    )
    readers = f"Readers passed {' and '.join(passed)} controls. {sheets.agreement(marks)}"
    return f"{format_table(header, rows, 1)}\n\n{readers}"


def main(arguments: list[str]) -> str | None:
    given = flags.FLAGS
    try:
        match arguments[1:]:
            case ["draw", folder, *names] if names and given.data:
                sets = real_text.drawn(Path(given.data), given.split, given.count)
                draw(Path(folder), names, sets)
            case ["score", folder]:
                print(score(Path(folder)))
            case _:
                return __doc__
    except (OSError, ValueError, RbmError) as error:
        return str(error)
    return None


if __name__ == "__main__":
    flags.DEFINE_string("data", None, "The folder of real text that README.md describes.")
    flags.DEFINE_enum("split", "tuning", real_text.SPLITS, "Tune on the first only.")
    flags.DEFINE_integer("count", 100, "The sentences of each set.", lower_bound=1)
    app.run(main)
