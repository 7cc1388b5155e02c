"""Decides what rewards the generator. Imports no TensorFlow."""

import hashlib
import logging
from collections.abc import Sequence
from typing import Literal

from rbm_tf.config.settings import PRETRAINED, Config, StageName
from rbm_tf.errors import RbmError, function_name
from rbm_tf.storage.manifest import Manifest

RewardKind = Literal["evaluator", "irl", "rouge2", "constant", "function"]

_DESCRIPTIONS = {
    "evaluator": "the evaluator's reward",
    "irl": "inverse reinforcement learning",
    "rouge2": "the reward ROUGE-2",
    "constant": "a constant reward",
}

logger = logging.getLogger(__name__)


def choose_reward(
    config: Config,
    function: object,
    manifest: Manifest,
    stages: Sequence[StageName],
    can_judge: bool,
) -> RewardKind:
    """`function` is the user's own reward or None, and `stages` are those still to run.

    `can_judge` says whether there is an evaluator before they do, be it only an entailment model.
    """
    asked = config.reinforce.reward
    if function is not None:
        if asked != "auto":
            raise RbmError(
                f"a reward was given, and the config has reinforce.reward={asked}; leave one out"
            )
        return "function"
    if manifest.reward and asked == "auto" and "reinforce" in stages:
        raise RbmError(
            f"this run was given the reward {manifest.reward}; give it again, or name another"
            " with reinforce.reward"
        )
    if asked == "evaluator" and not (can_judge or "fit_evaluator" in stages):
        raise RbmError(
            "reinforce.reward=evaluator needs the stage fit_evaluator and pairs labelled 0;"
            " reinforce.reward=irl needs neither"
        )
    if asked != "auto":
        return asked
    is_supervised = manifest.evaluator not in (None, PRETRAINED) or "fit_evaluator" in stages
    if (is_supervised or config.reinforce.sentences_only) and manifest.evaluator != "reinforce":
        return "evaluator"
    if "reinforce" in stages:
        logger.info("No supervised evaluator, so reinforce learns one by inverse RL (RbM-IRL)")
    return "irl"


def describe_inputs(kind: RewardKind, function: object, sentences: Sequence[str]) -> str:
    """Names what reinforcement reads besides the splits. Stored runs hold these very words."""
    inputs = f"the reward {function_name(function)}" if kind == "function" else _DESCRIPTIONS[kind]
    if sentences:
        digest = hashlib.sha256("\n".join(sentences).encode()).hexdigest()[:12]
        inputs += f" and {len(sentences)} sentences with the hash {digest}"
    return inputs


def describe_reward(kind: RewardKind, function: object, config: Config) -> str:
    """All that steers reinforcement, since a setting may be inherited, and how to turn each off."""
    settings = config.reinforce
    parts = [f"Reinforcement will use {describe_inputs(kind, function, ())}"]
    if settings.wanted_change:
        parts.append(
            f"times novelty, in full once {settings.wanted_change:.0%} of the word pairs change"
            " (off with reinforce.wanted_change=0)"
        )
    if settings.advantage == "leave_one_out":
        parts.append("with nothing for a copy or a near-copy (off with reinforce.advantage=ranks)")
    terms = {"anchor": "the KL anchor", "ground_truth": "the references' likelihood"}
    for name, term in terms.items():
        if weight := getattr(settings, f"{name}_weight"):
            parts.append(f"with {term} at {weight:g} (off with reinforce.{name}_weight=0)")
    return ",\n  ".join(parts)
