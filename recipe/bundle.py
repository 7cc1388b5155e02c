"""Writes the bundled model, from one model's generator and another's evaluator.

  python -m recipe.bundle GENERATOR_DIR EVALUATOR_DIR QUORA_DIR OUTPUT_DIR

The weights are rounded to 16 bits, and the settings are those of configs/bundled.yaml.
"""

from pathlib import Path

from absl import app

from rbm_tf.config.presets import load_config
from rbm_tf.config.settings import Config, Part
from rbm_tf.data.prepared import read_splits
from rbm_tf.storage.manifest import Manifest
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.storage.seen import fingerprints
from rbm_tf.training.planning.examples import paraphrases, sentences_of
from recipe.join import WEIGHTS, copy_networks

SETTINGS = Path(__file__).parent / "configs" / "bundled.yaml"


def bundle(
    origins: dict[Part, ModelDirectory], config: Config, seen: list[str], output: ModelDirectory
) -> None:
    """`seen` are the real sentences that the generator trained on."""
    copy_networks(origins, output)
    output.add_seen(fingerprints(seen))
    output.write_config(config)
    output.write_manifest(Manifest(generator=WEIGHTS, evaluator=WEIGHTS))


def main(arguments: list[str]) -> None:
    if len(arguments) != 5:
        raise app.UsageError("name two models, the directory of Quora-I, and the one to write")
    _, generator, evaluator, quora, output = arguments
    bundle(
        {"generator": ModelDirectory(generator), "evaluator": ModelDirectory(evaluator)},
        load_config(SETTINGS),
        sentences_of(paraphrases(read_splits(quora).train)),
        ModelDirectory(output),
    )


if __name__ == "__main__":
    app.run(main)
