"""Flags that several commands share."""

import gc
import importlib
import os
import sys
from typing import TYPE_CHECKING, Any

from absl import flags

from rbm_tf.errors import RbmError

if TYPE_CHECKING:
    from rbm_tf.inference.paraphraser import Paraphraser


def define_config_flags(flag_values: flags.FlagValues, default: str | None = "default") -> None:
    usage = "A preset or a YAML file, or several with commas between: the last one wins."
    flags.DEFINE_string("config", default, usage, flag_values=flag_values)
    flags.DEFINE_multi_string(
        "set", [], "A key=value over the config. Repeatable.", flag_values=flag_values
    )


def define_plugin_flag(flag_values: flags.FlagValues) -> None:
    usage = "A module that the model's own networks may be imported from. Repeatable."
    flags.DEFINE_multi_string("plugin", [], usage, flag_values=flag_values)


def plugins(flag_values: flags.FlagValues) -> set[str]:
    from rbm_tf.config.plugins import named_modules

    return named_modules(flag_values.plugin)


def define_model_flags(flag_values: flags.FlagValues, stage: bool, backend: bool) -> None:
    """Defines --model_dir and --plugin, and --stage and --backend where they have an effect."""
    usage = "A directory from rbm train, or the word best. By default, the bundled model."
    flags.DEFINE_string("model_dir", None, usage, flag_values=flag_values)
    define_plugin_flag(flag_values)
    if stage:
        usage = "Use the generator as this stage left it, as in pretrain."
        flags.DEFINE_string("stage", None, usage, flag_values=flag_values)
    if backend:
        choices = ["auto", "reference", "xla", "native"]
        flags.DEFINE_enum("backend", "auto", choices, "Which kernels run.", flag_values=flag_values)


def define_precision_flag(flag_values: flags.FlagValues) -> None:
    from rbm_tf.config.settings import INFERENCE_PRECISIONS

    usage = "int8 is fast, and float32 exact. auto is the model's own."
    flags.DEFINE_enum("precision", "auto", INFERENCE_PRECISIONS, usage, flag_values=flag_values)


def model_dir(flag_values: flags.FlagValues) -> str:
    """The checked --model_dir, without waiting for TensorFlow."""
    from rbm_tf.storage.model_directory import BUNDLED, ModelDirectory

    if flag_values.model_dir == "":
        raise RbmError("--model_dir is empty; leave it out for the bundled model")
    directory = ModelDirectory.named(flag_values.model_dir or BUNDLED)
    directory.read_manifest()
    return str(directory.path)


def load_paraphraser(flag_values: flags.FlagValues) -> "Paraphraser":
    directory = model_dir(flag_values)
    if "tensorflow" not in sys.modules:
        # Its import makes a great many objects that all stay, and each collection would visit them.
        gc.disable()
        importlib.import_module("rbm_tf.inference.paraphraser")
        gc.freeze()
        gc.enable()
    from rbm_tf.inference.paraphraser import load_for_a_command

    names = "stage", "backend", "precision"
    options: dict[str, Any] = {
        name: flag_values[name].value for name in names if name in flag_values
    }
    return load_for_a_command(directory, flag_values.plugin, **options)


def split_paths(values: list[str]) -> list[str]:
    """The files of a repeatable FILE[,FILE] flag. A file's own name may hold a comma."""
    by_value = ([value] if os.path.lexists(value) else value.split(",") for value in values)
    return [path for paths in by_value for path in paths if path]
