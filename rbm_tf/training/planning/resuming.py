"""Refuses any change to what the stages that have begun depend on."""

from typing import Any

from rbm_tf.config.presets import flatten
from rbm_tf.config.settings import Config
from rbm_tf.data.prepared import read_splits
from rbm_tf.data.splits import Splits
from rbm_tf.errors import RbmError
from rbm_tf.storage.manifest import Manifest
from rbm_tf.storage.model_directory import ModelDirectory

START_AGAIN = "train in a new directory, with --init_from to start from this one's weights"
# These decide only how long to wait and how often to save.
_FREE_SETTINGS = ("minutes", "checkpoint_every")


def check_settings(config: Config, manifest: Manifest, directory: ModelDirectory) -> None:
    sections = {"tokens", *manifest.stages, *manifest.parts}
    if manifest.stages:
        sections |= {"seed", "data", "synthetic_pairs"}
    read: dict[str, Any] = dict.fromkeys(sections, True)
    under_way = {name for name in manifest.stages if not manifest.has_ended(name, config)}
    if config.generator.degrees and under_way - {"fit_evaluator"}:
        read["decode"] = {"novelty"}
    saved, asked = (flatten(c.model_dump(include=read)) for c in (directory.read_config(), config))
    # A plug-in's options may be in only one of them.
    for key in saved | asked:
        if asked.get(key) != saved.get(key) and key.rpartition(".")[2] not in _FREE_SETTINGS:
            raise RbmError(
                f"{directory.path}: was trained with {key}={saved.get(key)}, and cannot resume with"
                f" {asked.get(key)}; set it back, or {START_AGAIN}"
            )


def check_splits(splits: Splits, directory: ModelDirectory) -> None:
    if splits != read_splits(directory.data):
        raise RbmError(f"{directory.path}: was trained on other data or splits; {START_AGAIN}")


def check_reinforce_inputs(inputs: str, manifest: Manifest) -> None:
    begun = manifest.stages.get("reinforce")
    if begun and begun.inputs != inputs:
        raise RbmError(
            f"reinforce began with {begun.inputs}, and cannot resume with {inputs}; restore them,"
            f" or {START_AGAIN}"
        )
