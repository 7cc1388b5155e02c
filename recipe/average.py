"""Averages the evaluators of several steps of one run, weight by weight.

  python -m recipe.average OUTPUT_DIR MODEL_DIR ...

Each step leans to its own round of marks, and their mean does better on real text than the last.
"""

from collections.abc import Sequence

import numpy as np
from absl import app

from rbm_tf.storage.arrays import load_arrays, save_arrays
from rbm_tf.storage.manifest import Manifest
from rbm_tf.storage.model_directory import ModelDirectory
from recipe.join import WEIGHTS, copy_networks, current_weights


def average(origins: Sequence[ModelDirectory], output: ModelDirectory) -> None:
    steps = [load_arrays(current_weights(origin, "evaluator")) for origin in origins]
    copy_networks({"evaluator": origins[-1]}, output)
    means = {name: np.mean([step[name] for step in steps], axis=0) for name in steps[-1]}
    save_arrays(output.weights("evaluator", WEIGHTS), means)
    output.write_config(origins[-1].read_config())
    output.write_manifest(Manifest(evaluator=WEIGHTS, precision="int8"))


def main(arguments: list[str]) -> None:
    if len(arguments) < 4:
        raise app.UsageError("name the directory to write, and at least two models")
    output, *origins = map(ModelDirectory, arguments[1:])
    average(origins, output)


if __name__ == "__main__":
    app.run(main)
