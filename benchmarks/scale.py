"""Prints how each command's time and memory grow with ten times the input, on synthetic rows.

  python -m benchmarks.scale --model_dir=runs/demo
  python -m benchmarks.scale --commands=index [--pairs=quora_duplicate_questions.tsv.gz]

`index` is augment's search for nearest examples, alone. It needs no model. Linux only.
"""

import itertools
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from absl import app, flags

from rbm_tf.augmenting.index import ExampleIndex
from rbm_tf.data.pairs import iter_pairs
from rbm_tf.data.synthetic import synthetic_pairs
from rbm_tf.progress import in_chunks

_SMALLER = {"decode": 10_000, "score": 10_000, "augment": 2_000, "prepare": 200_000}
_LABELS = 50
_INDEX_ROWS = 10_000
_VERDICTS_COMPARED = 3_000
_REPORTING_ITS_PEAK = """
import atexit, sys, time
from benchmarks.timing import peak_megabytes
from rbm_tf.cli.main import main

atexit.register(lambda: print("", time.process_time(), peak_megabytes(), file=sys.stderr))
main()
"""


# An example's text, a paraphrase of it, and its label.
Example = tuple[str, str, str]


def numbered_pairs(rows: int) -> Iterator[tuple[str, str, int | None]]:
    """The same pairs again and again, each time with another number to tell them apart."""
    pairs = synthetic_pairs(2000, seed=1)
    for row in range(rows):
        turn, index = divmod(row, len(pairs))
        source, target = (f"{text[:-1]} {turn}{text[-1]}" for text in pairs[index][:2])
        yield source, target, pairs[index].label


def write_input(command: str, rows: int, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write({"decode": "", "augment": "text\tlabel\n"}.get(command, "src\ttgt\tlabel\n"))
        for row, (source, target, label) in enumerate(numbered_pairs(rows)):
            rest = {"decode": "", "augment": f"\tintent{row % _LABELS}"}
            file.write(source + rest.get(command, f"\t{target}\t{label}") + "\n")


def measure(command: str, rows: int, model_dir: str) -> tuple[float, float]:
    """The command's processor seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.tsv")
        write_input(command, rows, path)
        words = [sys.executable, "-c", _REPORTING_ITS_PEAK, command, f"--input={path}"]
        if command == "prepare":
            words.append(f"--output_dir={folder}/prepared")
        else:
            words.append(f"--model_dir={model_dir}")
        if command == "augment":
            words.append(f"--output={folder}/output.tsv")
        process = subprocess.run(
            words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
    if process.returncode:
        sys.exit(f"rbm {command} failed:\n{process.stderr}")
    seconds, megabytes = map(float, process.stderr.split()[-2:])
    return seconds, megabytes


def index_examples(rows: int, path: str | None) -> list[Example]:
    """Labels are dealt in turn, so that missing the nearest example nearly always shows."""
    pairs = (x for x in iter_pairs(path) if x.is_paraphrase) if path else numbered_pairs(rows)
    examples = [
        (source, target, f"intent{row % _LABELS}")
        for row, (source, target, _) in enumerate(itertools.islice(pairs, rows))
    ]
    if len(examples) < rows:
        sys.exit(f"{path} has {len(examples):,} paraphrase pairs, and {rows:,} are needed")
    return examples


def measure_index(examples: list[Example]) -> tuple[float, float]:
    """The processor seconds to index the examples and judge a paraphrase of each, and the share
    of a sample of those verdicts that the exact search gives too."""
    started = time.process_time()
    verdicts = _verdicts(ExampleIndex(), examples, examples)
    seconds = time.process_time() - started
    sample = random.Random(1).sample(range(len(examples)), min(_VERDICTS_COMPARED, len(examples)))
    exact = _verdicts(ExampleIndex(len(examples)), examples, [examples[row] for row in sample])
    same = sum(verdicts[row] == verdict for row, verdict in zip(sample, exact, strict=True))
    return seconds, same / len(sample)


def _verdicts(index: ExampleIndex, examples: list[Example], asked: list[Example]) -> list[bool]:
    for chunk in in_chunks(examples, 256):
        index.add([text for text, _, _ in chunk], [label for _, _, label in chunk])
    verdicts = []
    for chunk in in_chunks(asked, 256):
        _, paraphrases, labels = map(list, zip(*chunk, strict=True))
        verdicts += index.nearer_another_label(paraphrases, labels)
        for paraphrase in paraphrases:
            index.claim(paraphrase)
    return verdicts


def print_commands(commands: list[str], model_dir: str) -> None:
    print("| Command | Rows | Peak MB | Ten times the rows: peak MB | Processor time |")
    print("|---|--:|--:|--:|--:|")
    for command in commands:
        rows = _SMALLER[command]
        (seconds, megabytes), (more_seconds, more) = (
            measure(command, x, model_dir) for x in (rows, 10 * rows)
        )
        growth = f"{more_seconds / seconds:.1f}×"
        print(f"| `{command}` | {rows:,} | {megabytes:,.0f} | {more:,.0f} | {growth} |", flush=True)
    print()


def print_index(path: str | None) -> None:
    examples = index_examples(10 * _INDEX_ROWS, path)
    results = {rows: measure_index(examples[:rows]) for rows in (_INDEX_ROWS, len(examples))}
    print("| Rows in the index | Processor seconds | Growth | Verdicts unchanged |")
    print("|--:|--:|--:|--:|")
    for rows, (seconds, unchanged) in results.items():
        growth = seconds / results[_INDEX_ROWS][0]
        print(f"| {rows:,} | {seconds:.2f} | {growth:.1f}× | {unchanged:.2%} |")


def main(_: list[str]) -> None:
    given = flags.FLAGS
    if commands := [command for command in given.commands if command != "index"]:
        if not given.model_dir and commands != ["prepare"]:
            raise app.UsageError("--model_dir is needed for decode, score and augment")
        print_commands(commands, given.model_dir)
    if "index" in given.commands:
        print_index(given.pairs)


if __name__ == "__main__":
    flags.DEFINE_string("model_dir", None, "A model with an evaluator.")
    flags.DEFINE_list("commands", ",".join([*_SMALLER, "index"]), "What to measure.")
    flags.DEFINE_string("pairs", None, "For index: 100,000 real paraphrase pairs, or more.")
    app.run(main)
