"""Scores a model, or another system's output, against references and beside copying the input.

  rbm evaluate [--model_dir=DIR | --hypotheses=FILE] --data=FILE|DIR [--format=text|json]

Where the data has pairs labelled 0, the model's evaluator is scored too.
"""

import functools
from pathlib import Path

from absl import flags

from rbm_tf.cli import common_flags, reader_flags
from rbm_tf.errors import RbmError


def define_flags(flag_values: flags.FlagValues) -> None:
    """Defines this command's flags."""
    common_flags.define_model_flags(flag_values, stage=True, backend=True)
    string = functools.partial(flags.DEFINE_string, flag_values=flag_values)
    choice = functools.partial(flags.DEFINE_enum, flag_values=flag_values)
    string("hypotheses", None, "A system's output: one line for each paraphrase pair.")
    string("data", None, "A file of pairs, or a directory from rbm prepare.", required=True)
    choice("split", "test", ["test", "validation"], "Which split of a directory to read.")
    flags.DEFINE_bool("meteor", False, "Add METEOR 1.5, which needs Java.", flag_values=flag_values)
    choice("format", "text", ["text", "json"], "The output.")
    reader_flags.define_flags(flag_values)


def run(flag_values: flags.FlagValues, arguments: list[str]) -> None:
    """Prints the report."""
    from rbm_tf.data.pairs import ReadOptions, iter_lines, read_pairs
    from rbm_tf.data.prepared import read_splits
    from rbm_tf.metrics.meteor import require_meteor

    if flag_values.hypotheses and (flag_values.model_dir or flag_values.stage):
        raise RbmError("--hypotheses takes the place of a model; give only one of them")
    model_dir = None if flag_values.hypotheses else common_flags.model_dir(flag_values)
    if flag_values.meteor:
        require_meteor()
    options = reader_flags.read_options(flag_values)
    if Path(flag_values.data).is_dir():
        splits = read_splits(flag_values.data, options)
        pairs, train = getattr(splits, flag_values.split), splits.train
        if not pairs:
            raise RbmError(f"{flag_values.data}: has no test pairs; try --split=validation")
    elif flag_values["split"].present:
        raise RbmError(f"--split picks from a directory, and {flag_values.data} is not one")
    else:
        pairs, train = read_pairs(flag_values.data, options), None

    from rbm_tf.serving.evaluation import evaluate_hypotheses, evaluate_model

    if model_dir:
        report = evaluate_model(
            model_dir, flag_values.stage, flag_values.backend, pairs, train, flag_values.meteor
        )
    else:
        lines = list(iter_lines(flag_values.hypotheses, ReadOptions(encoding=options.encoding)))
        report = evaluate_hypotheses(
            flag_values.hypotheses, lines, pairs, train, flag_values.meteor
        )
    print(report.to_text() if flag_values.format == "text" else report.to_json())
