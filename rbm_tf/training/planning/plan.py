"""Works out what a run has to do, and refuses one that could not finish.

Nothing here imports TensorFlow or writes to the model's directory, so a mistake shows at once.
"""

import dataclasses
import functools
import logging
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from rbm_tf.config.plugins import named_modules, require_named
from rbm_tf.config.presets import ConfigSource, flatten, load_config, own_settings
from rbm_tf.config.settings import PARTS, PRETRAINED, Config, Part, StageName
from rbm_tf.data.pairs import DEFAULT_OPTIONS, ReadOptions
from rbm_tf.data.splits import Splits
from rbm_tf.errors import RbmError
from rbm_tf.models.pretrained.base import Base
from rbm_tf.models.pretrained.families import MODEL_TYPES, paraphrase_class
from rbm_tf.models.pretrained.fetching import fetch
from rbm_tf.storage.manifest import INITIAL, Manifest
from rbm_tf.storage.model_directory import SHIPPED, ModelDirectory
from rbm_tf.training.planning import examples, resuming
from rbm_tf.training.planning.data_sources import Data, PathLike, is_prepared, load_splits
from rbm_tf.training.planning.idle_settings import Run, warn_of_idle_settings
from rbm_tf.training.planning.origin import Origin, inherit_shapes
from rbm_tf.training.planning.reward_choice import RewardKind, choose_reward, describe_inputs

_SPLIT_SETTINGS = {"split", "train_size", "validation_size", "test_size"}
_NO_HEAD = "has no head for entailment or paraphrase; train one with the stage fit_evaluator"

logger = logging.getLogger(__name__)


@dataclasses.dataclass
class Plan:
    directory: ModelDirectory
    config: Config
    manifest: Manifest  # as it is now, or as a new directory starts
    origin: Origin | None
    reward: Callable[..., Sequence[float]] | None
    stages: list[StageName]  # those still to run
    resumes: bool
    splits: Splits = dataclasses.field(default_factory=lambda: Splits([], [], []))
    has_origins_pairs: bool = False
    sentences: Sequence[str] = ()
    reward_kind: RewardKind | None = None
    reinforce_inputs: str = ""
    plugins: Collection[str] = ()  # the modules that the user has named
    encoding: str | None = None  # of a file that is read once the run starts
    bases: dict[Part, Base] = dataclasses.field(default_factory=dict)  # of networks yet to make

    def has(self, part: Part) -> bool:
        """Whether that network can be used with no training here."""
        if part == "evaluator" and part in self.bases:
            return paraphrase_class(self.bases[part]) is not None
        return part in self.manifest.parts or part in self.bases

    @property
    def generator_sentences(self) -> list[str]:
        """All that the generator trains on."""
        return [*examples.sentences_of(examples.paraphrases(self.splits.train)), *self.sentences]


def make_plan(
    config_source: ConfigSource | None,
    overrides: Mapping[str, Any] | None,
    model_dir: PathLike,
    data: Data | None,
    reward: Callable[..., Sequence[float]] | None,
    init_from: PathLike | None,
    init_stage: str | None,
    init_only: str | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    plugins: Iterable[str] = (),
) -> Plan:
    """Takes the arguments of `rbm_tf.train`."""
    if reward is not None and not callable(reward):
        raise RbmError(f"reward must be a function of (sources, candidates), not {reward!r}")
    if (init_stage or init_only) and not init_from:
        raise RbmError("init_stage and init_only pick from init_from, which was not given")
    directory = ModelDirectory(model_dir)
    origin = (
        Origin(_first_model(init_from, directory), init_stage, init_only) if init_from else None
    )
    load = functools.partial(load_config, overrides=overrides, decode=options.decode_config)
    resumed = directory.has_begun()
    if resumed:
        manifest = directory.read_manifest()
        config = load(config_source or directory.read_config().model_dump())
        taken = [part for part in PARTS if directory.weights(part, INITIAL).exists()]
        config = inherit_shapes(config, directory.read_config(), taken)
        resuming.check_settings(config, manifest, directory)
        if origin:
            origin.check_began(directory)
    elif origin:
        # An entailment model as it came must not pass for an evaluator that was trained.
        names = {part: x if x == PRETRAINED else INITIAL for part, x in origin.parts.items()}
        manifest = Manifest.model_validate({**names, "precision": "int8"})
        theirs = origin.directory.read_config()
        # Its split sizes were meant for its own data.
        kept = theirs.model_dump(exclude={"data": _SPLIT_SETTINGS, "synthetic_pairs": True})
        config = inherit_shapes(load(config_source or kept), theirs, origin.parts)
    else:
        manifest, config = Manifest(precision="int8"), load(config_source or "default")

    stages = [name for name in config.stages if not manifest.has_ended(name, config)]
    if "reinforce" in manifest.stages and "fit_evaluator" not in manifest.stages:
        stages = [name for name in stages if name != "fit_evaluator"]  # It was skipped.
    plan = Plan(directory, config, manifest, origin, reward, stages, resumed)
    given = load(config_source).model_dump() if config_source else overrides
    plan.plugins = named_modules(plugins) | _plugins_in(given)
    require_named(config, PARTS, plan.plugins, (origin.directory if origin else directory).path)
    if not config.stages:
        _plan_without_training(plan, data)
    # A finished model takes new decoding settings without its data or its reward.
    elif stages or data is not None or reward is not None:
        _add_data(plan, data, options)
        _add_bases(plan)
        _check_stages(plan)
        if "reinforce" in config.stages:
            _add_reinforce_inputs(plan, options)
    if config.evaluator.vectors == "file" and not plan.has("evaluator"):
        plan.encoding = options.encoding
        options.applied.add("encoding")
    options.warn_of_unused()
    _warn_of_idle_settings(
        plan, own_settings(config_source, overrides, options.decode_config), data
    )
    return plan


def _warn_of_idle_settings(plan: Plan, asked: Collection[str], data: Data | None) -> None:
    stages, origin = set(plan.config.stages), plan.origin
    is_trained = {
        "generator": stages & {"pretrain", "reinforce"},
        "evaluator": "fit_evaluator" in plan.stages or plan.reward_kind == "irl",
    }
    run = Run(
        parts=[part for part in PARTS if plan.has(part) or is_trained[part]],
        takes_a_generator=plan.resumes or bool(origin and "generator" in origin.parts),
        has_own_data=data is not None,
        keeps_splits=plan.has_origins_pairs or (is_prepared(data) and not plan.resumes),
        reward_kind=plan.reward_kind,
    )
    warn_of_idle_settings(plan.config, asked, run)
    if origin and origin.stage and origin.only == "evaluator":
        logger.warning("--init_stage does nothing here: it picks a generator, and none is taken")


def _plugins_in(given: Mapping[str, Any] | None) -> set[str]:
    """The modules that the user names here, unlike those that only a directory names."""
    named = (flatten(given or {}).get(f"{part}.architecture", "") for part in PARTS)
    return named_modules([name for name in named if ":" in name])


def _plan_without_training(plan: Plan, data: Data | None) -> None:
    if data is not None or plan.reward is not None:
        raise RbmError("the config has no stage to use the data or the reward; leave them out")
    _add_bases(plan)
    plan.bases = {part: base for part, base in plan.bases.items() if plan.has(part)}
    if not any(map(plan.has, PARTS)):
        raise RbmError(f"{plan.config.evaluator.pretrained}: {_NO_HEAD}")


def _add_bases(plan: Plan) -> None:
    """Fetches the pretrained models that the run needs and its directory does not name yet."""
    config, stages = plan.config, set(plan.stages)
    uses_evaluator = plan.reward is None and config.reinforce.reward not in ("rouge2", "constant")
    is_needed = {
        "generator": stages & {"pretrain", "reinforce"},
        "evaluator": "fit_evaluator" in stages or ("reinforce" in stages and uses_evaluator),
    }
    for part in PARTS:
        settings = getattr(config, part)
        if (
            settings.pretrained
            and part not in plan.manifest.parts
            and (is_needed[part] or not config.stages)
        ):
            plan.bases[part] = fetch(settings.pretrained, settings.revision, MODEL_TYPES[part])


def _add_data(plan: Plan, data: Data | None, options: ReadOptions) -> None:
    config, resumed = plan.config, bool(plan.manifest.stages)
    if data is not None and config.reinforce.sentences_only:
        raise RbmError("reinforce.sentences_only takes no pairs; leave out one or the other")
    if data is None and resumed:
        plan.splits = load_splits(plan.directory.data, config, options)
    elif config.reinforce.sentences_only and config.reinforce.sentences:
        plan.splits = examples.splits_of_sentences(config.reinforce.sentences, options)
    elif data is None and plan.origin and plan.origin.directory.data.is_dir():
        plan.splits = load_splits(plan.origin.directory.data, config, options)
        plan.has_origins_pairs = True
    else:
        plan.splits = load_splits(data, config, options)
        if resumed:
            resuming.check_splits(plan.splits, plan.directory)
        elif plan.origin:
            plan.origin.warn_of_leaks(plan.splits)


def _check_stages(plan: Plan) -> None:
    """Makes sure that each stage has what it needs, and skips an evaluator that can be spared."""
    stages, manifest = plan.stages, plan.manifest
    if plan.config.reinforce.sentences_only:
        _check_sentences_alone(plan)
        return
    for split, pairs in (("training", plan.splits.train), ("validation", plan.splits.validation)):
        if not any(pair.is_paraphrase for pair in pairs):
            raise RbmError(f"the {split} data has no paraphrase pair")
        if "fit_evaluator" in stages and all(pair.is_paraphrase for pair in pairs):
            if "reinforce" not in plan.config.stages and not manifest.evaluator:
                raise RbmError(
                    f"fit_evaluator needs pairs labelled 0, and the {split} data has none; add"
                    " some, or learn the evaluator from paraphrases alone with --config=rbm_irl"
                )
            logger.info("Skipping fit_evaluator: the %s data has no pair labelled 0", split)
            stages.remove("fit_evaluator")
    if "reinforce" in manifest.stages and stages and stages[0] != "reinforce":
        raise RbmError(
            f"{stages[0]} cannot run now that reinforce has begun; {resuming.START_AGAIN}"
        )
    if plan.reward is not None and "reinforce" not in plan.config.stages:
        raise RbmError("a reward was given, but the config has no reinforce stage to use it")
    if "reinforce" in stages and not (plan.has("generator") or "pretrain" in stages):
        raise RbmError("reinforce needs a generator: add the stage pretrain, or --init_from")


def _check_sentences_alone(plan: Plan) -> None:
    has_reward = plan.reward or (plan.has("evaluator") and plan.config.reinforce.reward != "irl")
    if plan.config.stages != ("reinforce",) or not (plan.has("generator") and has_reward):
        raise RbmError(
            "for reinforce.sentences_only, set stages=[reinforce], and start from a model that has"
            " a generator and an evaluator"
        )


def _add_reinforce_inputs(plan: Plan, options: ReadOptions) -> None:
    if path := plan.config.reinforce.sentences:
        plan.sentences = examples.non_parallel_sentences(path, plan.splits, options)
    plan.reward_kind = choose_reward(
        plan.config, plan.reward, plan.manifest, plan.stages, plan.has("evaluator")
    )
    plan.reinforce_inputs = describe_inputs(plan.reward_kind, plan.reward, plan.sentences)
    resuming.check_reinforce_inputs(plan.reinforce_inputs, plan.manifest)


def _first_model(name: PathLike, run: ModelDirectory) -> ModelDirectory:
    """Here "bundled" has always meant the shipped model, even beside such a directory."""
    if name == "bundled" or (name == "best" and _may_have_made(ModelDirectory(name), run)):
        return ModelDirectory(SHIPPED[str(name)])
    return ModelDirectory.named(name)


def _may_have_made(folder: ModelDirectory, run: ModelDirectory) -> bool:
    """Whether `folder` is the run itself, or holds the run and no model of its own."""
    path, own = folder.path.resolve(), run.path.resolve()
    return path == own or (path in own.parents and not folder.exists())
