"""Trains a model: sets up its directory, then runs the configured stages in turn."""

import contextlib
import itertools
import logging
from collections.abc import Mapping
from typing import Any

from rbm_tf.config.presets import ConfigSource
from rbm_tf.config.settings import Config
from rbm_tf.data.prepared import write_splits
from rbm_tf.data.word_vectors import vectors_from_encoder, vectors_from_file
from rbm_tf.errors import RbmError, function_name
from rbm_tf.inference.paraphraser import Paraphraser
from rbm_tf.models.architectures import new_evaluator, new_generator
from rbm_tf.models.model import EvaluatorPart, GeneratorPart, Model
from rbm_tf.ops.backend_choice import resolve
from rbm_tf.rl.rewards import (
    ConstantReward,
    EvaluatorReward,
    FunctionReward,
    Reward,
    RewardFunction,
    RougeReward,
)
from rbm_tf.storage.manifest import INITIAL, Manifest
from rbm_tf.storage.model import load_model, save_part
from rbm_tf.storage.seen import fingerprints
from rbm_tf.text.codecs.vocabulary import Vocabulary, count_words
from rbm_tf.text.tokenizer import to_tensor
from rbm_tf.training.engine.loop import run_stage
from rbm_tf.training.engine.workers import Workers, choose_strategy
from rbm_tf.training.new_words import with_new_words
from rbm_tf.training.planning.data_sources import Data, PathLike
from rbm_tf.training.planning.examples import paraphrases, sentences_of
from rbm_tf.training.planning.plan import Plan, make_plan
from rbm_tf.training.stages.fit_evaluator import FitEvaluator
from rbm_tf.training.stages.inverse_rl import InverseRl
from rbm_tf.training.stages.pretrain import Pretrain
from rbm_tf.training.stages.reinforce import Reinforce

logger = logging.getLogger(__name__)


def train(
    config: ConfigSource | None = None,
    *,
    model_dir: PathLike,
    data: Data | None = None,
    reward: RewardFunction | None = None,
    overrides: Mapping[str, Any] | None = None,
    init_from: PathLike | None = None,
    init_stage: str | None = None,
    init_only: str | None = None,
) -> Paraphraser:
    """Trains a model and returns it. Called again with the same arguments, it resumes.

    Args:
        config: a preset's name, a YAML file, or the same settings as a mapping. By default,
            that of the run to resume, or that of `init_from`, or else the preset "default".
        model_dir: a new or empty directory, or the one to resume.
        data: a directory from `rbm prepare`, one or more files of pairs, or a list of
            `(source, target)` or `(source, target, label)`. By default, the splits of the run to
            resume or of `init_from`.
        reward: `function(sources, candidates)`, returning a number for each candidate. It takes
            the evaluator's place in reinforcement learning. If it has a parameter `references`,
            it gets those too.
        overrides: settings by dotted key, such as `{"pretrain.epochs": 3}`.
        init_from: a model directory whose networks and vocabularies are the starting point, or
            "bundled" for the bundled model.
        init_stage: start from the generator as this stage of `init_from` left it.
        init_only: "generator" or "evaluator", to take only that network from `init_from`.
    """
    plan = make_plan(config, overrides, model_dir, data, reward, init_from, init_stage, init_only)
    execute(plan)
    return Paraphraser.load(model_dir, backend=plan.config.backend)


def execute(plan: Plan) -> None:
    """Runs the plan's stages in turn."""
    strategy = choose_strategy(plan.config.strategy)
    with strategy.scope():
        workers = Workers()
        with workers.in_contact():
            _check_same_plan(plan, workers)
            replicas = strategy.num_replicas_in_sync
            shared = f", on {replicas} replicas" * (replicas > 1)
            logger.info("Backend: %s%s", resolve(plan.config.backend), shared)
            with plan.directory.locked() if workers.is_chief else contextlib.nullcontext():
                _run_stages(plan, workers)


def _check_same_plan(plan: Plan, workers: Workers) -> None:
    facts = plan.config, plan.manifest, plan.stages, plan.reinforce_inputs
    if not workers.agree_on(itertools.chain(facts, *plan.splits)):
        raise RbmError(
            "the workers differ in settings, data or progress; give each the same flags, and the"
            " same model directory on a shared file system"
        )


def _run_stages(plan: Plan, workers: Workers) -> None:
    directory, splits = plan.directory, plan.splits
    if directory.has_begun() and directory.read_manifest() != plan.manifest:
        raise RbmError(f"{directory.path}: another process has just trained here; run again")
    model = _starting_model(plan)
    workers.copy_from_chief(weight for part in model.parts for weight in part.network.weights)
    if workers.is_chief:
        _record_start(plan, model)
    if not plan.stages:
        logger.info("%s: every stage has ended already", directory.path)
    for name in plan.stages:
        if name == "pretrain":
            run_stage(Pretrain(model, splits), directory)
        elif name == "fit_evaluator":
            run_stage(FitEvaluator(model, splits), directory)
        else:
            _reinforce(plan, model)


def _record_start(plan: Plan, model: Model) -> None:
    directory = plan.directory
    if not plan.manifest.stages:
        _create_directory(plan, model)
    directory.write_config(plan.config)
    if plan.reward is not None:
        named = {"reward": function_name(plan.reward)}
        directory.write_manifest(directory.read_manifest().model_copy(update=named))
    if {"pretrain", "reinforce"} & set(plan.stages):
        directory.add_seen(fingerprints(plan.generator_sentences))


def _starting_model(plan: Plan) -> Model:
    """Has every network that the stages need, so that bad word vectors show before any training."""
    config = plan.config
    if plan.manifest.stages:
        model = load_model(plan.directory, config=config)
    elif origin := plan.origin:
        model = load_model(origin.directory, origin.stage, config, origin.parts)
        if model.generator and config.generator.new_words:
            new_text = plan.sentences if plan.has_origins_pairs else plan.generator_sentences
            model.generator = with_new_words(config, model.generator, new_text)
    else:
        model = Model(config)
    if model.evaluator is None and "fit_evaluator" in plan.stages:
        model.evaluator = _new_evaluator(config, sentences_of(plan.splits.train))
    if model.evaluator is None and plan.reward_kind == "irl":
        model.evaluator = _new_evaluator(config, sentences_of(paraphrases(plan.splits.train)))
    if "pretrain" in plan.stages and model.generator is None:
        model.generator = _new_generator(config, sentences_of(paraphrases(plan.splits.train)))
    return model


def _new_generator(config: Config, sentences: list[str]) -> GeneratorPart:
    sizes = config.generator
    vocabulary = Vocabulary.from_sentences(sentences, sizes.vocabulary_size, config.tokens)
    generator = new_generator(config, vocabulary)
    if sizes.vectors_from:
        words = list(vocabulary.spellings)
        words, vectors = vectors_from_encoder(sizes.vectors_from, words, sizes.embedding_size)
        generator.network.set_word_vectors(vocabulary.table[to_tensor(words)].numpy(), vectors)
    return generator


def _new_evaluator(config: Config, sentences: list[str]) -> EvaluatorPart:
    settings = config.evaluator
    words = list(count_words(sentences, settings.vocabulary_size, config.tokens))
    if not settings.vectors_from:
        return new_evaluator(config, words, settings.vector_size)
    if settings.vectors == "file":
        words, vectors = vectors_from_file(settings.vectors_from, words)
    else:
        words, vectors = vectors_from_encoder(settings.vectors_from, words, settings.vector_size)
    evaluator = new_evaluator(config, words, vectors.shape[1])
    evaluator.network.set_word_vectors(vectors)
    return evaluator


def _create_directory(plan: Plan, model: Model) -> None:
    directory = plan.directory
    # The manifest goes first: it marks the directory as ours should the rest be cut short.
    directory.write_manifest(Manifest())
    directory.write_config(model.config)
    write_splits(plan.splits, directory.data)
    seen = plan.origin.directory.read_seen() if plan.origin else None
    if plan.manifest.generator and seen is not None:
        directory.add_seen(seen)
    for part in plan.manifest.parts:
        save_part(directory, model, part, INITIAL)
    directory.write_manifest(plan.manifest)


def _reinforce(plan: Plan, model: Model) -> None:
    logger.info("Reinforcing with %s", plan.reinforce_inputs)
    with contextlib.ExitStack() as stack:
        if plan.reward_kind == "irl":
            stage: Reinforce = InverseRl(model, plan.splits, plan.sentences)
        else:
            stage = Reinforce(model, plan.splits, _fixed_reward(plan, model, stack), plan.sentences)
        run_stage(stage, plan.directory, plan.reinforce_inputs)


def _fixed_reward(plan: Plan, model: Model, stack: contextlib.ExitStack) -> Reward:
    if plan.reward is not None:
        return stack.enter_context(FunctionReward(plan.reward))
    if plan.reward_kind == "evaluator":
        return EvaluatorReward(model.require_evaluator())
    return RougeReward() if plan.reward_kind == "rouge2" else ConstantReward()
