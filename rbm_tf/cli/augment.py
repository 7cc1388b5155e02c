"""Adds paraphrases to labelled examples, and prints how many each label gained.

  rbm augment [--model_dir=DIR] --input=FILE --output=FILE [--n=3] [--target_count=N]

Reads CSV, TSV, xlsx, JSON, JSON Lines and Rasa NLU YAML. The output has all that the input has,
and each new example names its source under augmented_from. Entity annotations are carried over.
"""

import functools
from pathlib import Path

from absl import flags

from rbm_tf.cli import common_flags, decoding_flags, reader_flags


def define_flags(flag_values: flags.FlagValues) -> None:
    """Defines this command's flags."""
    common_flags.define_model_flags(flag_values, stage=True, backend=True)
    path = functools.partial(flags.DEFINE_string, required=True, flag_values=flag_values)
    path("input", None, "A file of texts with labels, or - for stdin.")
    path("output", None, "Where the same go, with the new examples.")
    flags.DEFINE_bool("overwrite", False, "Replace --output.", flag_values=flag_values)
    usage = "Add only until a label has this many examples."
    flags.DEFINE_integer("target_count", None, usage, flag_values=flag_values)
    decoding_flags.define_flags(flag_values)
    decoding_flags.define_keep_flags(flag_values)
    reader_flags.define_flags(flag_values, of_pairs=False)


def run(flag_values: flags.FlagValues, arguments: list[str]) -> None:
    """Writes the output, then prints the report."""
    from rbm_tf.augmenting.augmenter import Job
    from rbm_tf.augmenting.run import augment_file

    options, reading = decoding_flags.options(flag_values), reader_flags.read_options(flag_values)
    common_flags.model_dir(flag_values)  # Before the wait for stdin.
    job = Job(options, decoding_flags.phrases_to_keep(flag_values), flag_values.target_count)
    load = functools.partial(common_flags.load_paraphraser, flag_values)
    output = Path(flag_values.output)
    print(augment_file(flag_values.input, output, reading, job, load, flag_values.overwrite))
