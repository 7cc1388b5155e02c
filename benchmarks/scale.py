"""Prints how each command's time and memory grow with ten times the input, on synthetic rows.

  python -m benchmarks.scale --model_dir=runs/demo

Linux only.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from absl import app, flags

from rbm_tf.data.synthetic import synthetic_pairs

MODEL_DIR = flags.DEFINE_string("model_dir", None, "A model with an evaluator.", required=True)
COMMANDS = flags.DEFINE_list("commands", "decode,score,augment,prepare", "What to measure.")

_SMALLER = {"decode": 10_000, "score": 10_000, "augment": 2_000, "prepare": 200_000}
_LABELS = 50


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


def measure(command: str, rows: int) -> tuple[float, float]:
    """The command's processor seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.tsv")
        write_input(command, rows, path)
        words = [sys.executable, "-m", "rbm_tf", command, f"--input={path}"]
        if command == "prepare":
            words.append(f"--output_dir={folder}/prepared")
        else:
            words.append(f"--model_dir={MODEL_DIR.value}")
        if command == "augment":
            words.append(f"--output={folder}/output.tsv")
        with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"rbm {command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(_: list[str]) -> None:
    print("| Command | Rows | Peak MB | Ten times the rows: peak MB | Processor time |")
    print("|---|--:|--:|--:|--:|")
    for command in COMMANDS.value:
        rows = _SMALLER[command]
        (seconds, megabytes), (more_seconds, more) = (
            measure(command, x) for x in (rows, 10 * rows)
        )
        growth = f"{more_seconds / seconds:.1f}×"
        print(f"| `{command}` | {rows:,} | {megabytes:,.0f} | {more:,.0f} | {growth} |", flush=True)


if __name__ == "__main__":
    app.run(main)
