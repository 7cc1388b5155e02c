"""Writes blind, shuffled sheets on which people rate several systems' outputs and the reference.

  rbm sheets --data=FILE|DIR --hypotheses=NAME=FILE [--hypotheses=NAME=FILE ...] --output_dir=DIR

Give each rater one workbook from DIR/for_raters, and keep DIR/key.json from them. Each item goes
to two raters. rbm ratings reads the filled sheets.
"""

import functools
from pathlib import Path

from absl import flags

from rbm_tf.cli import held_out
from rbm_tf.errors import RbmError


def define_flags(flag_values: flags.FlagValues) -> None:
    """Defines this command's flags."""
    string = functools.partial(flags.DEFINE_string, flag_values=flag_values)
    integer = functools.partial(flags.DEFINE_integer, flag_values=flag_values)
    usage = "A system as NAME=FILE, with one line for each paraphrase pair. Repeatable."
    flags.DEFINE_multi_string("hypotheses", [], usage, flag_values=flag_values)
    string("output_dir", None, "Where the sheets and their key go.")
    integer("count", 300, "How many sources to sample.", lower_bound=1)
    integer("raters", 7, "How many people will rate.", lower_bound=2)
    integer("seed", 1, "Decides the sample, who rates what, and the order.", lower_bound=0)
    held_out.define_flags(flag_values)


def run(flag_values: flags.FlagValues, arguments: list[str]) -> None:
    """Writes the sheets and the key, then says what to hand out."""
    if not (flag_values.hypotheses and flag_values.output_dir):
        raise RbmError("sheets needs --hypotheses=NAME=FILE and --output_dir=DIR")
    paths = _parse_systems(flag_values.hypotheses)
    data = held_out.read(flag_values)
    pairs = [pair for pair in data.pairs if pair.is_paraphrase]
    if not pairs:
        raise RbmError(f"{data.name}: has no paraphrase pairs")
    hypotheses = {
        name: held_out.read_lines(data.options, path, len(pairs), "paraphrase pairs")
        for name, path in paths.items()
    }
    data.options.warn_of_unused()

    from rbm_tf.evaluation.ratings.design import design_study
    from rbm_tf.evaluation.ratings.key import HANDOUT_FOLDER, KEY_FILE
    from rbm_tf.evaluation.ratings.writing import write_study

    key = design_study(pairs, hypotheses, flag_values.count, flag_values.raters, flag_values.seed)
    directory = Path(flag_values.output_dir)
    write_study(key, directory)
    longest = max(len(key.sheet(rater + 1)) for rater in range(key.raters))
    print(f"{key.source_count} sources, {len(key.systems)} systems, {len(key.items)} items.")
    print(f"Hand out {directory / HANDOUT_FOLDER}: {key.raters} sheets of up to {longest} rows.")
    print(f"Keep {directory / KEY_FILE} from the raters; rbm ratings needs it.")


def _parse_systems(values: list[str]) -> dict[str, str]:
    paths: dict[str, str] = {}
    for value in values:
        name, _, path = value.partition("=")
        name = " ".join(name.split())
        if not (name and path):
            raise RbmError(f"--hypotheses={value}: expected NAME=FILE, as in rbm-sl=outputs.txt")
        if name in paths:
            raise RbmError(f"--hypotheses: two systems are called {name!r}")
        paths[name] = path
    return paths
