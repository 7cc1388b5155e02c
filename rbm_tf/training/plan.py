"""Checks, before any work is done, that a run can start or resume. Imports no TensorFlow."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rbm_tf.config import Config, StageName
from rbm_tf.data.pairs import Pair, ReadOptions
from rbm_tf.data.prepared import prepare_splits, read_splits, split_pairs
from rbm_tf.data.splits import Splits
from rbm_tf.data.synthetic import synthetic_pairs
from rbm_tf.errors import RbmError, function_name
from rbm_tf.presets import ConfigSource, flatten, load_config
from rbm_tf.storage.manifest import Manifest
from rbm_tf.storage.model_directory import ModelDirectory, Part

PathLike = str | os.PathLike[str]
Data = PathLike | Iterable[PathLike] | Iterable[Sequence[object]]

# Settings that decide only how long to wait and how often to save.
_FREE_ON_RESUME = ("minutes", "checkpoint_every")
# A network's settings that its weights do not depend on.
_FREE_OF_WEIGHTS = {"dropout", "max_source_length", "max_target_length", "max_length"}
_START_AGAIN = "train in a new directory, with --init_from to start from this one's weights"

logger = logging.getLogger(__name__)


def resolve_config(
    source: ConfigSource | None, overrides: Mapping[str, Any] | None, directory: ModelDirectory
) -> Config:
    """The named config; with none, that of the run to resume, or else the default."""
    if source is None:
        source = directory.read_config().model_dump() if directory.has_begun() else "default"
    return load_config(source, overrides)


def load_splits(
    data: Data | None, config: Config, directory: ModelDirectory, options: ReadOptions
) -> Splits:
    """The run's data: from prepared splits, raw files, pairs in memory or the directory's own."""
    if data is None:
        if directory.has_begun():
            return read_splits(directory.data)
        if config.synthetic_pairs is None:
            raise RbmError("no data: give a file of pairs, or a directory from `rbm prepare`")
        logger.info("Training on a synthetic corpus, made from templates")
        data = synthetic_pairs(config.synthetic_pairs, config.seed)
    items: list[object] = [data] if isinstance(data, str | os.PathLike) else list(data)
    paths = [Path(item) for item in items if isinstance(item, str | os.PathLike)]
    if len(items) == len(paths) == 1 and paths[0].is_dir():
        return read_splits(paths[0], options)
    if paths and len(paths) == len(items):
        splits, report = prepare_splits(paths, config, options)
    else:
        splits, report = split_pairs([_as_pair(*item) for item in enumerate(items)], config)
    logger.info("%s", report)
    return splits


def with_shapes_of(origin: ModelDirectory, config: Config, parts: Sequence[Part]) -> Config:
    """`config` with the architecture of the `parts` whose weights come from `origin`."""
    theirs = origin.read_config()
    sections = {
        part: getattr(theirs, part).model_copy(
            update=getattr(config, part).model_dump(include=_FREE_OF_WEIGHTS)
        )
        for part in parts
    }
    return config.model_copy(update=sections)


def check_resumable(config: Config, splits: Splits, directory: ModelDirectory) -> None:
    """Refuses any change to what the stages that have begun depend on."""
    manifest = directory.read_manifest()
    sections = {"seed", *manifest.stages}
    sections |= {part for part in ("generator", "evaluator") if getattr(manifest, part)}
    saved, asked = (
        flatten(c.model_dump(include=sections)) for c in (directory.read_config(), config)
    )
    for key, value in saved.items():
        if asked[key] != value and key.rpartition(".")[2] not in _FREE_ON_RESUME:
            raise RbmError(
                f"{directory.path}: was trained with {key}={value}, and cannot resume with"
                f" {asked[key]}; set it back, or {_START_AGAIN}"
            )
    if splits != read_splits(directory.data):
        raise RbmError(
            f"{directory.path}: was trained on other data or another split; {_START_AGAIN}"
        )


def stages_to_run(
    config: Config, splits: Splits, manifest: Manifest, has_own_reward: bool
) -> list[StageName]:
    """The configured stages that have not ended, each of which has what it needs."""
    ended = {name for name, progress in manifest.stages.items() if progress.outcome}
    stages = [name for name in config.stages if name not in ended]
    for split, pairs in (("training", splits.train), ("validation", splits.validation)):
        if not any(pair.is_paraphrase for pair in pairs):
            raise RbmError(f"the {split} data has no paraphrase pair")
        if "fit_evaluator" in stages and all(pair.is_paraphrase for pair in pairs):
            if not has_own_reward:
                raise RbmError(
                    f"the evaluator needs pairs labelled 0, and the {split} data has none; add"
                    " some, give a reward of your own, or train the generator alone with"
                    " --set=stages=[pretrain]"
                )
            logger.info("Skipping fit_evaluator: the %s data has no pair labelled 0", split)
            stages.remove("fit_evaluator")
    if "reinforce" in manifest.stages and stages and stages[0] != "reinforce":
        raise RbmError(f"{stages[0]} cannot run now that reinforce has begun; {_START_AGAIN}")
    if has_own_reward and "reinforce" not in config.stages:
        raise RbmError("a reward was given, but the config has no reinforce stage to use it")
    if "reinforce" in stages:
        if not (manifest.generator or "pretrain" in stages):
            raise RbmError("reinforce needs a generator: add the stage pretrain, or --init_from")
        if not (manifest.evaluator or "fit_evaluator" in stages or has_own_reward):
            raise RbmError(
                "reinforce needs a reward: add the stage fit_evaluator, or give one of your own"
            )
    return stages


def reinforce_inputs(
    reward: Callable[..., object] | None, sentences: Sequence[str], manifest: Manifest
) -> str:
    """Names what reinforcement reads besides the splits, and refuses a change once it has begun."""
    inputs = f"the reward {function_name(reward)}" if reward else "the evaluator's reward"
    if sentences:
        digest = hashlib.sha256("\n".join(sentences).encode()).hexdigest()[:12]
        inputs += f" and {len(sentences)} sentences with the hash {digest}"
    begun = manifest.stages.get("reinforce")
    if begun and begun.inputs != inputs:
        raise RbmError(
            f"reinforce began with {begun.inputs}, and cannot resume with {inputs}; restore them,"
            f" or {_START_AGAIN}"
        )
    return inputs


def _as_pair(index: int, item: object) -> Pair:
    match item:
        case (str(source), str(target)):
            return Pair(source.strip(), target.strip(), None)
        case (str(source), str(target), label) if label in (0, 1, None):
            return Pair(source.strip(), target.strip(), None if label is None else int(label == 1))
    raise RbmError(
        f"data[{index}]: expected (source, target) or (source, target, 0 or 1): {item!r}"
    )
