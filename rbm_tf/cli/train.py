"""Trains a model: pre-training, the evaluator, then reinforcement. Run again, it resumes.

  rbm train --model_dir=DIR [--config=NAME|FILE] [--data=FILE|DIR] [--set=key=value ...]

--config=transformer starts from pretrained networks, and --config=demo needs no data.
A resumed run, or one with --init_from, keeps that model's config and
data unless you name others. Follow a run with: tensorboard --logdir=DIR/tensorboard
"""

import functools
from collections.abc import Callable
from typing import Any

from absl import flags

from rbm_tf.cli import common_flags, reader_flags
from rbm_tf.cli.quiet import import_tensorflow_quietly
from rbm_tf.errors import RbmError


def define_flags(flag_values: flags.FlagValues) -> None:
    """Defines this command's flags."""
    string = functools.partial(flags.DEFINE_string, flag_values=flag_values)
    string("model_dir", None, "A new directory, or the one to resume.", required=True)
    usage = "A directory from rbm prepare, or pair files separated by commas."
    flags.DEFINE_multi_string("data", [], usage, flag_values=flag_values)
    common_flags.define_config_flags(flag_values, default=None)
    string("init_from", None, "The model directory to start from, or the word bundled or best.")
    string("init_stage", None, "Start from the generator as this stage of --init_from left it.")
    usage = "Take only this network from --init_from."
    flags.DEFINE_enum("init_only", None, ["generator", "evaluator"], usage, flag_values=flag_values)
    string("reward", None, "MODULE:FUNCTION to use as the reward, in the evaluator's place.")
    common_flags.define_plugin_flag(flag_values)
    reader_flags.define_flags(flag_values)


def run(flag_values: flags.FlagValues, arguments: list[str]) -> None:
    """Reads and checks what it can before TensorFlow loads, then trains."""
    from rbm_tf.config.presets import parse_overrides
    from rbm_tf.training.planning.plan import make_plan

    plan = make_plan(
        flag_values.config,
        parse_overrides(flag_values.set),
        flag_values.model_dir,
        common_flags.split_paths(flag_values.data) or None,
        None if flag_values.reward is None else _import_reward(flag_values.reward),
        flag_values.init_from,
        flag_values.init_stage,
        flag_values.init_only,
        reader_flags.read_options(flag_values),
        flag_values.plugin,
    )
    import_tensorflow_quietly()
    from rbm_tf.training.run import execute

    execute(plan)


def _import_reward(reference: str) -> Callable[..., Any]:
    module_name, _, function_name = reference.partition(":")
    if not (module_name and function_name):
        raise RbmError(f"--reward={reference}: expected MODULE:FUNCTION, as in my_rewards:brevity")
    from rbm_tf.config.plugins import import_named

    import_tensorflow_quietly()  # Before the user's module can.
    function = import_named(reference, f"--reward={reference}")
    if not callable(function):
        raise RbmError(f"--reward={reference}: {function_name} is not a function")
    return function
