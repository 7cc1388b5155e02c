"""Describes, as JSON values, what the importable rbm_tf offers. It runs on the release too."""

import importlib
import inspect
from pathlib import Path

from absl import flags

import rbm_tf
from rbm_tf.cli.main import VERBS

CHECKOUT = Path(rbm_tf.__file__).parents[1]
FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASE = FIXTURES / "d49040a"

# Where the release kept its presets, and where they are now.
presets = importlib.import_module(
    "rbm_tf.presets" if (CHECKOUT / "rbm_tf/presets.py").exists() else "rbm_tf.config.presets"
)


def calls():
    """Each public call's parameters, in order, as `[name, kind]` or `[name, kind, default]`."""
    functions = {name: getattr(rbm_tf, name) for name in ("Paraphrase", "augment", "train")}
    for name in dir(rbm_tf.Paraphraser):
        if not name.startswith("_"):
            functions[f"Paraphraser.{name}"] = getattr(rbm_tf.Paraphraser, name)
    return {
        name: [
            [x.name, x.kind.name, *([] if x.default is x.empty else [repr(x.default)])]
            for x in inspect.signature(function).parameters.values()
            if x.name != "self"
        ]
        for name, function in functions.items()
    }


def flags_of(verb):
    values = flags.FlagValues()
    importlib.import_module(f"rbm_tf.cli.{verb}").define_flags(values)
    return values


def commands():
    def describe(flag):
        choices = getattr(flag.parser, "enum_values", [])
        return {"type": flag.flag_type(), "default": flag.default, "choices": choices}

    by_verb = {verb: flags_of(verb) for verb in VERBS}
    return {verb: {x: describe(values[x]) for x in values} for verb, values in by_verb.items()}


def resolved(config, overrides=None):
    """Every setting of `config`, by dotted key."""
    return presets.flatten(presets.load_config(config, overrides).model_dump(mode="json"))


def signatures(saved_model):
    def describe(specs):
        return {name: [x.dtype.name, x.shape.as_list()] for name, x in sorted(specs.items())}

    return {
        name: {
            "inputs": describe(function.structured_input_signature[1]),
            "outputs": describe(function.structured_outputs),
        }
        for name, function in saved_model.signatures.items()
    }
