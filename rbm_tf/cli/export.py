"""Writes a model as the next numbered SavedModel under a directory, and prints its path.

  rbm export [--model_dir=DIR] --output_dir=DIR [--n=3]

The SavedModel takes raw strings and needs only TensorFlow and tensorflow-text to run. The
flags from --n on fix the options of its signature serving_default.
"""

import functools

from absl import flags

from rbm_tf.cli import common_flags, decoding_flags
from rbm_tf.config.settings import MAX_CANDIDATES
from rbm_tf.inference.options import MAX_N, MAX_WORK, THREADS


def define_flags(flag_values: flags.FlagValues) -> None:
    """Defines this command's flags."""
    common_flags.define_model_flags(flag_values, stage=True, backend=False)
    usage = "The model's base path for TF Serving."
    flags.DEFINE_string("output_dir", None, usage, required=True, flag_values=flag_values)
    integer = functools.partial(flags.DEFINE_integer, lower_bound=1, flag_values=flag_values)
    usage = f"The width of paraphrase_batched's answers: {MAX_N} or --n, whichever is more."
    integer("max_n", None, usage, upper_bound=MAX_CANDIDATES)
    usage = "The most sentences times candidates for one row. A row with more gets a reason."
    integer("max_work", MAX_WORK, usage, upper_bound=2**31 - 1)
    usage = "How many batches are worked at once; requests that wait are joined. 0: no queue."
    integer("threads", THREADS, usage, lower_bound=0, upper_bound=1024)
    decoding_flags.define_flags(flag_values)


def run(flag_values: flags.FlagValues, arguments: list[str]) -> None:
    """Exports the model."""
    options = decoding_flags.options(flag_values)
    model_dir = common_flags.model_dir(flag_values)
    from rbm_tf.inference.export import export

    print(
        export(
            model_dir,
            flag_values.stage,
            flag_values.output_dir,
            options,
            common_flags.plugins(flag_values),
            flag_values.max_n,
            flag_values.max_work,
            flag_values.threads,
        )
    )
