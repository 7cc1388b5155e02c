"""Trains a model: sets up its directory, then runs the configured stages in turn."""

import logging
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from rbm_tf.config import Config, StageName
from rbm_tf.data.pairs import ReadOptions
from rbm_tf.data.prepared import write_splits
from rbm_tf.data.splits import Splits
from rbm_tf.data.word_vectors import load_vectors
from rbm_tf.errors import RbmError
from rbm_tf.ops.backend import resolve
from rbm_tf.presets import ConfigSource
from rbm_tf.rl.rewards import EvaluatorReward, FunctionReward, Reward, RewardFunction
from rbm_tf.serving.paraphraser import Paraphraser
from rbm_tf.storage.manifest import Manifest
from rbm_tf.storage.model import (
    EvaluatorPart,
    Model,
    load_model,
    new_evaluator,
    new_generator,
    save_part,
)
from rbm_tf.storage.model_directory import ModelDirectory, Part
from rbm_tf.storage.seen import fingerprints
from rbm_tf.text.vocabulary import Vocabulary, count_words
from rbm_tf.training import examples, plan
from rbm_tf.training.fit_evaluator import FitEvaluator
from rbm_tf.training.loop import run_stage
from rbm_tf.training.pretrain import Pretrain
from rbm_tf.training.reinforce import Reinforce

_INITIAL = "initial"
_PARTS: tuple[Part, ...] = ("generator", "evaluator")

logger = logging.getLogger(__name__)


def train(
    config: ConfigSource | None = None,
    *,
    model_dir: plan.PathLike,
    data: plan.Data | None = None,
    reward: RewardFunction | None = None,
    overrides: Mapping[str, Any] | None = None,
    init_from: plan.PathLike | None = None,
    init_stage: str | None = None,
) -> Paraphraser:
    """Trains a model and returns it. Called again with the same arguments, it resumes.

    Args:
        config: a preset's name, a YAML file, or the same settings as a mapping. By default,
            that of the run to resume, or else the preset "default".
        model_dir: a new or empty directory, or the one to resume.
        data: a directory from `rbm prepare`, one or more files of pairs, or a list of
            `(source, target)` or `(source, target, label)`.
        reward: `function(sources, candidates)`, returning a number for each candidate. It takes
            the evaluator's place in reinforcement learning.
        overrides: settings by dotted key, such as `{"pretrain.epochs": 3}`.
        init_from: a model directory whose networks and vocabularies are the starting point.
        init_stage: start from the generator as this stage of `init_from` left it.
    """
    directory = ModelDirectory(model_dir)
    settings = plan.resolve_config(config, overrides, directory)
    splits = plan.load_splits(data, settings, directory, ReadOptions())
    run(settings, splits, directory, reward, init_from, init_stage)
    return Paraphraser.load(model_dir, backend=settings.backend)


def run(
    config: Config,
    splits: Splits,
    directory: ModelDirectory,
    own_reward: RewardFunction | None,
    init_from: plan.PathLike | None,
    init_stage: str | None,
) -> None:
    """Everything that can be refused is checked before the first step."""
    if own_reward is not None and not callable(own_reward):
        raise RbmError(f"reward must be a function of (sources, candidates), not {own_reward!r}")
    if init_stage and not init_from:
        raise RbmError("init_stage names a stage of init_from, which was not given")
    logger.info("Backend: %s", resolve(config.backend))
    with directory.locked():
        is_resumed = directory.has_begun()
        origin = None if init_from is None else ModelDirectory(init_from)
        if is_resumed:
            inherited = [part for part in _PARTS if directory.weights(part, _INITIAL).exists()]
            config = plan.with_shapes_of(directory, config, inherited)
            plan.check_resumable(config, splits, directory)
            model, manifest = load_model(directory, config=config), directory.read_manifest()
        elif origin:
            inherited = [part for part in _PARTS if getattr(origin.read_manifest(), part)]
            config = plan.with_shapes_of(origin, config, inherited)
            model = load_model(origin, init_stage, config)
            manifest = Manifest.model_validate(dict.fromkeys(inherited, _INITIAL))
        else:
            model, manifest = Model(config), Manifest()

        stages = plan.stages_to_run(config, splits, manifest, own_reward is not None)
        sentences, inputs = [], ""
        if "reinforce" in config.stages:
            if config.reinforce.sentences:
                sentences = examples.non_parallel_sentences(config.reinforce.sentences, splits)
            inputs = plan.reinforce_inputs(own_reward, sentences, manifest)
        _add_missing_parts(model, stages, splits)

        if not is_resumed:
            _create(directory, manifest, model, splits, origin)
        directory.write_config(config)
        if not stages:
            logger.info("%s: every stage has ended already", directory.path)
        if {"pretrain", "reinforce"} & set(stages):
            trained_on = examples.sentences_of(examples.paraphrases(splits.train))
            directory.add_seen(fingerprints([*trained_on, *sentences]))
        for name in stages:
            if name == "pretrain":
                run_stage(Pretrain(model, splits), directory)
            elif name == "fit_evaluator":
                run_stage(FitEvaluator(model, splits), directory)
            else:
                with _reward(model, own_reward) as reward:
                    run_stage(Reinforce(model, splits, reward, sentences), directory, inputs)


def _add_missing_parts(model: Model, stages: list[StageName], splits: Splits) -> None:
    config = model.config
    if "fit_evaluator" in stages and model.evaluator is None:
        model.evaluator = _new_evaluator(config, examples.sentences_of(splits.train))
    if "pretrain" in stages and model.generator is None:
        sentences = examples.sentences_of(examples.paraphrases(splits.train))
        vocabulary = Vocabulary.from_sentences(sentences, config.generator.vocabulary_size)
        model.generator = new_generator(config, vocabulary)


def _new_evaluator(config: Config, sentences: list[str]) -> EvaluatorPart:
    words = list(count_words(sentences, config.evaluator.vocabulary_size))
    if config.evaluator.vectors == "learned":
        return new_evaluator(config, words, config.evaluator.vector_size)
    words, vectors = load_vectors(config.evaluator, words)
    evaluator = new_evaluator(config, words, vectors.shape[1])
    evaluator.network.set_word_vectors(vectors)
    return evaluator


def _create(
    directory: ModelDirectory,
    manifest: Manifest,
    model: Model,
    splits: Splits,
    origin: ModelDirectory | None,
) -> None:
    # The manifest goes first: it marks the directory as ours should the rest be cut short.
    directory.write_manifest(Manifest())
    directory.write_config(model.config)
    write_splits(splits, directory.data)
    if origin:
        directory.add_seen(origin.read_seen())
    for part in _PARTS:
        if getattr(manifest, part):
            save_part(directory, model, part, _INITIAL)
    directory.write_manifest(manifest)


def _reward(model: Model, function: RewardFunction | None) -> AbstractContextManager[Reward]:
    vocabulary = model.require_generator().vocabulary
    if function is not None:
        return FunctionReward(function, vocabulary)
    evaluator = model.require_evaluator()
    return nullcontext(EvaluatorReward(evaluator.network, evaluator.vocabulary, vocabulary))
