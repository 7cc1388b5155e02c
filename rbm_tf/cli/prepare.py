"""Splits pair files into train.tsv, validation.tsv and test.tsv, and reports what it did.

  rbm prepare --input=FILE[,FILE] --output_dir=DIR [--config=NAME] [--set=key=value ...]

Reads CSV, TSV, JSON, JSON Lines, xlsx and line-aligned files, gzipped or not; - is stdin.
By default a tenth of the pairs goes to validation and a tenth to test, and no sentence is in two
splits. The config's `data` section and `seed` change that, as in --set=data.split=pair.
"""

import os

from absl import flags

from rbm_tf.cli import reader_flags
from rbm_tf.errors import RbmError


def define_flags(flag_values: flags.FlagValues) -> None:
    """Defines this command's flags."""
    flags.DEFINE_multi_string(
        "input", None, "Pair files, separated by commas.", required=True, flag_values=flag_values
    )
    flags.DEFINE_string(
        "output_dir", None, "Where the splits go.", required=True, flag_values=flag_values
    )
    flags.DEFINE_string("config", "default", "A preset or a YAML file.", flag_values=flag_values)
    flags.DEFINE_multi_string("set", [], "A key=value over the config.", flag_values=flag_values)
    reader_flags.define_flags(flag_values)


def run(flag_values: flags.FlagValues, arguments: list[str]) -> None:
    """Writes the splits, then prints the report."""
    # Imported here so that --help does not wait for NumPy and pydantic.
    from rbm_tf.data.prepared import prepare_splits, refuse_to_overwrite, write_splits
    from rbm_tf.presets import load_config, parse_overrides

    inputs = [path for value in flag_values.input for path in _paths(value)]
    if not inputs or not flag_values.output_dir:
        raise RbmError("--input and --output_dir cannot be empty")
    config = load_config(flag_values.config, parse_overrides(flag_values.set))
    refuse_to_overwrite(inputs, flag_values.output_dir)
    splits, report = prepare_splits(inputs, config, reader_flags.read_options(flag_values))
    write_splits(splits, flag_values.output_dir)
    print(report)


def _paths(value: str) -> list[str]:
    # A file's own name may hold a comma.
    return [value] if os.path.lexists(value) else [path for path in value.split(",") if path]
