"""Joins one model's generator and another's evaluator in a small model directory.

  python -m recipe.join GENERATOR_DIR EVALUATOR_DIR CONFIG OUTPUT_DIR

The weights are rounded to 16 bits. CONFIG gives the settings, but for the networks' shapes.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from absl import app

from rbm_tf.config.presets import load_config
from rbm_tf.config.settings import Config, Part
from rbm_tf.errors import RbmError
from rbm_tf.storage.arrays import load_arrays, save_arrays
from rbm_tf.storage.manifest import Manifest
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.training.planning.origin import inherit_shapes

WEIGHTS = "final"


def current_weights(origin: ModelDirectory, part: Part) -> Path:
    if (name := origin.read_manifest().parts.get(part)) is None:
        raise RbmError(f"{origin.path}: has no {part}")
    return origin.weights(part, name)


def copy_networks(origins: Mapping[Part, ModelDirectory], output: ModelDirectory) -> None:
    for part, origin in origins.items():
        arrays = load_arrays(current_weights(origin, part))
        halved = {key: array.astype(np.float16) for key, array in arrays.items()}
        save_arrays(output.weights(part, WEIGHTS), halved)
        if getattr(origin.read_config(), part).pretrained:
            output.write_pin(part, origin.open_base(part).pin)
        elif part == "generator":
            output.write_spellings(origin.read_spellings())
        else:
            output.write_words(part, origin.read_words(part))


def join(origins: Mapping[Part, ModelDirectory], config: Config, output: ModelDirectory) -> None:
    copy_networks(origins, output)
    for part, origin in origins.items():
        config = inherit_shapes(config, origin.read_config(), [part])
    if (seen := origins["generator"].read_seen()) is not None:
        output.add_seen(seen)
    output.write_config(config)
    output.write_manifest(Manifest(generator=WEIGHTS, evaluator=WEIGHTS, precision="int8"))


def main(arguments: list[str]) -> None:
    if len(arguments) != 5:
        raise app.UsageError("name two models, a config, and the directory to write")
    generator, evaluator, output = (ModelDirectory(arguments[i]) for i in (1, 2, 4))
    join({"generator": generator, "evaluator": evaluator}, load_config(arguments[3]), output)


if __name__ == "__main__":
    app.run(main)
