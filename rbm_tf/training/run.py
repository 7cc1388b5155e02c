"""Trains a model: sets up its directory, then runs the configured stages in turn."""

import contextlib
import itertools
import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rbm_tf.config.presets import ConfigSource
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.errors import RbmError
from rbm_tf.inference.paraphraser import Paraphraser
from rbm_tf.models.model import Model
from rbm_tf.ops.backend_choice import resolve
from rbm_tf.ops.devices import device_names, warn_of_unused_gpu
from rbm_tf.rl.rewards import (
    ConstantReward,
    EvaluatorReward,
    FunctionReward,
    Reward,
    RewardFunction,
    RougeReward,
)
from rbm_tf.training.engine.loop import run_stage
from rbm_tf.training.engine.workers import Workers, choose_strategy
from rbm_tf.training.estimate import estimate
from rbm_tf.training.planning.data_sources import Data, PathLike
from rbm_tf.training.planning.plan import Plan, make_plan
from rbm_tf.training.planning.reward_choice import describe_reward
from rbm_tf.training.stages.fit_evaluator import FitEvaluator
from rbm_tf.training.stages.inverse_rl import InverseRl
from rbm_tf.training.stages.pretrain import Pretrain
from rbm_tf.training.stages.reinforce import Reinforce
from rbm_tf.training.starting import record_start, starting_model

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
    plugins: Iterable[str] = (),
    columns: Sequence[str | int] | None = None,
    labels: tuple[Sequence[object], Sequence[object]] | None = None,
    threshold: float | None = None,
    encoding: str | None = None,
) -> Paraphraser:
    """Trains a model and returns it. Called again with the same arguments, it resumes.

    Args:
        config: a preset's name, a YAML file, or the same settings as a mapping. By default,
            that of the run to resume, or that of `init_from`, or else the preset "default".
        model_dir: a new or empty directory, or the one to resume.
        data: a directory from `rbm prepare`, one or more files of pairs, a pandas DataFrame, or
            a list of dicts, of `(source, target)` or of `(source, target, label)`. By default,
            the splits of the run to resume or of `init_from`.
        reward: `function(sources, candidates)`, returning a number for each candidate. It takes
            the evaluator's place in reinforcement learning. If it has a parameter `references`,
            it gets those too.
        overrides: settings by dotted key, such as `{"pretrain.epochs": 3}`.
        init_from: a model directory whose networks and vocabularies are the starting point, or
            "bundled" or "best" for a shipped model.
        init_stage: start from the generator as this stage of `init_from` left it.
        init_only: "generator" or "evaluator", to take only that network from `init_from`.
        plugins: the modules that a resumed or first model's own networks may be imported from.
        columns: the source's, the target's and optionally the label's, by name or number from 1.
        labels: the labels that mean "paraphrase" and those that mean "not", as two lists.
        threshold: the lowest score that means "paraphrase".
        encoding: that of the text files, where it cannot be told.
    """
    options = ReadOptions.of_arguments(columns, labels, threshold=threshold, encoding=encoding)
    plan = make_plan(
        config,
        overrides,
        model_dir,
        data,
        reward,
        init_from,
        init_stage,
        init_only,
        options,
        plugins,
    )
    execute(plan)
    return Paraphraser.load(model_dir, backend=plan.config.backend, plugins=plan.plugins)


def execute(plan: Plan) -> None:
    """Runs the plan's stages in turn."""
    strategy = choose_strategy(plan.config.strategy)
    with strategy.scope():
        workers = Workers()
        with workers.in_contact():
            _check_same_plan(plan, workers)
            _log_devices(plan, strategy.num_replicas_in_sync)
            with plan.directory.locked() if workers.is_chief else contextlib.nullcontext():
                _run_stages(plan, workers)


def _log_devices(plan: Plan, replicas: int) -> None:
    shared = f", on {replicas} replicas" * (replicas > 1)
    devices = ", ".join(device_names()[:replicas])
    logger.info("Backend: %s%s. Device: %s", resolve(plan.config.backend), shared, devices)
    warn_of_unused_gpu()


def _check_same_plan(plan: Plan, workers: Workers) -> None:
    pins = [base.pin.checksums for base in plan.bases.values()]
    facts = plan.config, plan.manifest, plan.stages, plan.reinforce_inputs, pins
    if not workers.agree_on(itertools.chain(facts, *plan.splits)):
        raise RbmError(
            "the workers differ in settings, data or progress; give each the same flags, and the"
            " same model directory on a shared file system"
        )


def _run_stages(plan: Plan, workers: Workers) -> None:
    directory, splits = plan.directory, plan.splits
    if directory.has_begun() and directory.read_manifest() != plan.manifest:
        raise RbmError(f"{directory.path}: another process has just trained here; run again")
    model = starting_model(plan)
    workers.copy_from_chief(weight for part in model.parts for weight in part.network.weights)
    if workers.is_chief:
        record_start(plan, model)
    workers.any(False)  # With no stage, the others would load the model before it is written.
    if "reinforce" in plan.stages and plan.reward_kind:
        logger.info("%s", describe_reward(plan.reward_kind, plan.reward, plan.config))
    if not plan.config.stages:
        logger.info("%s: ready, with no training", directory.path)
    elif not plan.stages:
        logger.info("%s: every stage has ended already", directory.path)
    elif workers.is_chief and any(model.base(part) for part in model.names):
        logger.info("%s", estimate(plan, model))
    for name in plan.stages:
        if name == "pretrain":
            run_stage(Pretrain(model, splits), directory)
        elif name == "fit_evaluator":
            run_stage(FitEvaluator(model, splits), directory)
        else:
            _reinforce(plan, model)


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
