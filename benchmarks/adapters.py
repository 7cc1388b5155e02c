"""Times adapter training against Transformers with PEFT, and prints that table of docs/speed.md.

  python -m benchmarks.adapters --data=runs/data/quora2

Both sides take the same batches of text in float32, with the same adapters, clipping and Adam, and
no dropout. They take turns, each in a process of its own, with ours in mixed_int8 as a third.
"""

import functools
import os
import sys

from absl import app, flags

from benchmarks.measuring import measure, median_turn
from rbm_tf.data.prepared import read_splits
from rbm_tf.evaluation.tables import format_table

_MODELS = {
    "facebook/bart-base": "generator",
    "google/flan-t5-small": "generator",
    "cross-encoder/nli-deberta-v3-xsmall": "evaluator",
}
_BATCH_SIZE, _RANK = 32, 16

DATA = flags.DEFINE_string("data", None, "A directory from rbm prepare.", required=True)
MODELS = flags.DEFINE_list("models", list(_MODELS), "Which of these to measure.")
STEPS = flags.DEFINE_integer("steps", 6, "Timed steps in each turn.", lower_bound=1)
TURNS = flags.DEFINE_integer("turns", 3, "Turns for each side; the middle one counts.", 1)


def main(_: list[str]) -> None:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    pairs, rows = [list(pair) for pair in read_splits(DATA.value).train[:8000]], []
    for name in MODELS.value:
        run = functools.partial(measure, sys.executable, name=name, part=_MODELS[name], rank=_RANK)
        ours, rounded, theirs = [], [], []
        for _turn in range(TURNS.value):
            sizes = {"batch_size": _BATCH_SIZE, "steps": STEPS.value}
            ours.append(run("ours", "adapter_training", pairs=pairs, **sizes))
            rounded.append(
                run("ours", "adapter_training", pairs=pairs, precision="mixed_int8", **sizes)
            )
            theirs.append(run("peers.peft_adapters", "training", batches=ours[-1]["batches"]))
        peer = median_turn(theirs)
        systems = {"Transformers with PEFT": theirs, "rbm_tf": ours, "with `mixed_int8`": rounded}
        for system, turns in systems.items():
            turn = median_turn(turns)
            speed = f"{_BATCH_SIZE * STEPS.value / turn['seconds']:.1f}"
            ratio = f"{peer['seconds'] / turn['seconds']:.2f}×"
            figures = f"{turn['trained']:,}", speed, ratio, f"{turn['megabytes']:,.0f}"
            rows.append([name, system, *figures])
    header = ["Model", "System", "Weights trained", "Pairs a second", "Speed", "Memory, MB"]
    print(format_table(header, rows, 2))


if __name__ == "__main__":
    app.run(main)
