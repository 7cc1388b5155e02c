"""Adds paraphrases to labelled examples, and prints how many each label gained.

  rbm augment [--model_dir=DIR] --input=PATH --output=PATH [--n=3] [--target_count=N]
  rbm augment [--model_dir=DIR] --input=PATH --check

Reads tables, JSON, and the formats of Rasa, Dialogflow, LUIS, Watson, Snips, fastText and CoNLL.
The output has all that the input has, and where the format allows it each new example names its
source under augmented_from. Entity annotations are carried over.
"""

import functools
from pathlib import Path

from absl import flags

from rbm_tf.cli import common_flags, decoding_flags, reader_flags
from rbm_tf.errors import RbmError


def define_flags(flag_values: flags.FlagValues) -> None:
    """Defines this command's flags."""
    common_flags.define_model_flags(flag_values, stage=True, backend=True)
    common_flags.define_precision_flag(flag_values)
    path = functools.partial(flags.DEFINE_string, flag_values=flag_values)
    switch = functools.partial(flags.DEFINE_bool, default=False, flag_values=flag_values)
    path("input", None, "A file or directory of texts with labels, or - for stdin.", required=True)
    path("output", None, "Where the same go, with the new examples.")
    switch("overwrite", help="Replace --output.")
    switch("check", help="Cross-validate a quick classifier with and without the new examples.")
    switch("new_only", help="Write only the new examples.")
    switch("scores", help="Write each new example's score too.")
    switch("swap_entities", help="Give new examples other entity values from the data, by --seed.")
    usage = "Add only until a label has this many examples."
    flags.DEFINE_integer("target_count", None, usage, flag_values=flag_values)
    usage = "Labels that get no new examples, with commas between. Repeatable."
    flags.DEFINE_multi_string("skip_labels", [], usage, flag_values=flag_values)
    decoding_flags.define_flags(flag_values)
    decoding_flags.define_keep_flags(flag_values)
    reader_flags.define_flags(flag_values, of_pairs=False)


def run(flag_values: flags.FlagValues, arguments: list[str]) -> None:
    """Writes the output, then prints the report."""
    from rbm_tf.augmenting.job import Job
    from rbm_tf.augmenting.run import augment_file

    given = flag_values
    options, reading = decoding_flags.options(given), reader_flags.read_options(given)
    common_flags.model_dir(given)  # Before the wait for stdin.
    keep, skipped = decoding_flags.phrases_to_keep(given), _labels(given.skip_labels)
    job = Job(options, keep, given.target_count, skipped, given.swap_entities, given.check)
    load = functools.partial(common_flags.load_paraphraser, given)
    output = None if given.output is None else Path(given.output)
    writing = given.overwrite, given.new_only, given.scores
    print(augment_file(given.input, output, reading, job, load, *writing))


def _labels(values: list[str]) -> list[str]:
    """Each value is a row of CSV, so a label that holds a comma goes in double quotes."""
    try:
        return [label for value in values for label in flags.ListParser().parse(value) if label]
    except ValueError as error:
        raise RbmError(f"--skip_labels: {error}") from None
