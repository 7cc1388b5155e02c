"""Writes a model as the next numbered SavedModel under a directory, and prints its path.

  rbm export [--model_dir=DIR] --output_dir=DIR [--n=3]

The SavedModel takes raw strings and needs only TensorFlow and tensorflow-text to run. The
flags from --n on fix the options of its signature serving_default.
"""

from absl import flags

from rbm_tf.cli import common_flags, decoding_flags


def define_flags(flag_values: flags.FlagValues) -> None:
    """Defines this command's flags."""
    common_flags.define_model_flags(flag_values, stage=True, backend=False)
    usage = "The model's base path for TF Serving."
    flags.DEFINE_string("output_dir", None, usage, required=True, flag_values=flag_values)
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
        )
    )
