"""Warns of settings that the user gave and that this run never reads."""

import fnmatch
import logging
from collections.abc import Collection, Iterator
from typing import NamedTuple, get_args

from rbm_tf.config.settings import PARTS, Config, StageName

logger = logging.getLogger(__name__)

# A section, patterns for its settings, whether they are idle, and what they need.
_Rule = tuple[str, str, object, str]


class Run(NamedTuple):
    """What bears on the settings, besides one another."""

    parts: Collection[str]  # the networks that the model will have
    takes_a_generator: bool
    has_own_data: bool
    keeps_splits: bool
    reward_kind: str | None


def warn_of_idle_settings(config: Config, asked: Collection[str], run: Run) -> None:
    """`asked` are the dotted keys that the user set. What a preset sets is no slip."""
    left = set(asked)
    for section, patterns, is_idle, need in _rules(config, run):
        idle = {key for x in patterns.split() for key in fnmatch.filter(left, section + x)}
        if idle and is_idle:
            verb = "does nothing here: it needs" if len(idle) == 1 else "do nothing here: they need"
            logger.warning("%s %s %s", ", ".join(sorted(idle)), verb, need)
            left -= idle


def _rules(config: Config, run: Run) -> Iterator[_Rule]:
    """The widest first, so that a setting gets its plainest reason."""
    yield "data.", "*", run.keeps_splits, "pairs that are not yet split"
    yield "", "synthetic_pairs", run.has_own_data or run.keeps_splits, "a run with no data"
    for name in get_args(StageName):
        stage = getattr(config, name)
        yield f"{name}.", "*", name not in config.stages, f"the stage {name}"
        yield f"{name}.", "epochs", stage.steps, f"{name}.steps=null"
        is_last = getattr(stage, "select_by", None) == "last"
        yield f"{name}.", "patience", is_last, "another select_by than last"
    for part in PARTS:
        network = getattr(config, part)
        yield f"{part}.", "*", part not in run.parts, f"a run that has the {part}"
        yield f"{part}.", "fine_tuning adapter_rank", not network.pretrained, f"{part}.pretrained"
        yield f"{part}.", "adapter_rank", network.fine_tuning == "full", "fine_tuning=adapter"
        words = "vocabulary_size unknown_buckets"
        yield f"{part}.", words, network.pretrained, "a network that is not pretrained"
        shape = "embedding_size vector_size hidden_size attention_size latent_size layers"
        shape += " tied_embedding vectors vectors_from position_scale new_words"
        yield f"{part}.", shape, network.pretrained or network.plugin, "a built-in architecture"
        yield f"{part}.", "dropout", network.plugin, "a network that is no plug-in"

    has_frozen_base = any(
        network.pretrained and network.fine_tuning == "adapter"
        for network in (getattr(config, part) for part in run.parts)
    )
    is_int8 = config.precision == "mixed_int8"
    yield "", "precision", is_int8 and not has_frozen_base, "a pretrained network with adapters"

    kind = config.generator.architecture
    yield "generator.", "new_words", not run.takes_a_generator, "a generator from --init_from"
    yield "generator.", "attention_size", kind in ("residual_lstm", "vae"), "pointer or attentive"
    yield "generator.", "layers", kind in ("pointer", "attentive"), "residual_lstm or vae"
    yield "", "generator.latent_size pretrain.kl_annealing", kind != "vae", "the architecture vae"
    is_file = config.evaluator.vectors == "file"
    yield "evaluator.", "vector_size", is_file, "vectors that are not from a file"
    yield "decode.", "evaluator_weight", "evaluator" not in run.parts, "an evaluator"
    yield "decode.", "novelty_spread", not config.generator.degrees, "generator.degrees=true"
    yield "decode.", "english_only", not config.decode.protect, "decode.protect=true"

    reinforce = config.reinforce
    is_ranks, deltas = reinforce.advantage == "ranks", "delta1 delta2 irl.final_delta1"
    yield "reinforce.", "irl.*", run.reward_kind not in (None, "irl"), "inverse RL"
    yield "reinforce.", "samples near_copy", is_ranks, "reinforce.advantage=leave_one_out"
    of_ranks = f"rollouts rescale baseline_rate {deltas}"
    yield "reinforce.", of_ranks, not is_ranks, "reinforce.advantage=ranks"
    yield "reinforce.", deltas, not reinforce.rescale, "reinforce.rescale=true"
    yield "reinforce.", "irl.*delta3", not reinforce.irl.curriculum, "reinforce.irl.curriculum=true"
    yield "reinforce.", "ground_truth_weight both_directions", reinforce.sentences_only, "pairs"
