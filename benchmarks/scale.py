"""Prints how each command's time and memory grow with ten times the input, on synthetic rows.

  python -m benchmarks.scale --model_dir=runs/demo

Linux only.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from absl import app, flags

from rbm_tf.data.synthetic import synthetic_pairs

_SMALLER = {"decode": 10_000, "score": 10_000, "augment": 2_000, "prepare": 200_000}
_LABELS = 50
_REPORTING_ITS_PEAK = """
import atexit, sys, time
from benchmarks.timing import peak_megabytes
from rbm_tf.cli.main import main

atexit.register(lambda: print("", time.process_time(), peak_megabytes(), file=sys.stderr))
main()
"""


def write_input(command: str, rows: int, path: Path) -> None:
    """The same pairs again and again, each time with another number to tell them apart."""
    pairs = synthetic_pairs(2000, seed=1)
    with path.open("w", encoding="utf-8") as file:
        file.write({"decode": "", "augment": "text\tlabel\n"}.get(command, "src\ttgt\tlabel\n"))
        for row in range(rows):
            turn, index = divmod(row, len(pairs))
            source, target = (f"{text[:-1]} {turn}{text[-1]}" for text in pairs[index][:2])
            rest = {"decode": "", "augment": f"\tintent{index % _LABELS}"}
            file.write(source + rest.get(command, f"\t{target}\t{pairs[index].label}") + "\n")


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


def main(_: list[str]) -> None:
    print("| Command | Rows | Peak MB | Ten times the rows: peak MB | Processor time |")
    print("|---|--:|--:|--:|--:|")
    for command in flags.FLAGS.commands:
        rows = _SMALLER[command]
        (seconds, megabytes), (more_seconds, more) = (
            measure(command, x, flags.FLAGS.model_dir) for x in (rows, 10 * rows)
        )
        growth = f"{more_seconds / seconds:.1f}×"
        print(f"| `{command}` | {rows:,} | {megabytes:,.0f} | {more:,.0f} | {growth} |", flush=True)


if __name__ == "__main__":
    flags.DEFINE_string("model_dir", None, "A model with an evaluator.", required=True)
    flags.DEFINE_list("commands", ",".join(_SMALLER), "What to measure.")
    app.run(main)
