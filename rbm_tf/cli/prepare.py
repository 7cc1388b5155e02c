"""Splits pair files into train.tsv, validation.tsv and test.tsv, and reports what it did.

  rbm prepare --input=FILE[,FILE] --output_dir=DIR [--config=NAME] [--set=key=value ...]

Reads CSV, TSV, JSON, JSON Lines, xlsx and line-aligned files, gzipped or not; - is stdin.
By default a tenth of the pairs goes to validation and a tenth to test, and no sentence is in two
splits. The config's `data` section and `seed` change that, as in --set=data.split=pair.
"""

import logging

from absl import flags

from rbm_tf.cli import common_flags, reader_flags
from rbm_tf.errors import RbmError

logger = logging.getLogger(__name__)


def define_flags(flag_values: flags.FlagValues) -> None:
    """Defines this command's flags."""
    flags.DEFINE_multi_string("input", [], "Pair files, as FILE[,FILE]", flag_values=flag_values)
    flags.DEFINE_string("output_dir", None, "Where the splits go.", flag_values=flag_values)
    flags.DEFINE_bool("overwrite", False, "Replace other splits there.", flag_values=flag_values)
    common_flags.define_config_flags(flag_values)
    reader_flags.define_flags(flag_values)


def run(flag_values: flags.FlagValues, arguments: list[str]) -> None:
    """Writes the splits, then prints the report."""
    inputs = common_flags.split_paths(flag_values.input)
    if not inputs or not flag_values.output_dir:
        raise RbmError("prepare needs --input=FILE and --output_dir=DIR")
    # Imported here so that --help does not wait for NumPy and pydantic.
    from rbm_tf.config.presets import flatten, load_config, parse_overrides
    from rbm_tf.data.prepared import (
        prepare_splits,
        refuse_to_overwrite,
        refuse_to_replace,
        write_splits,
    )

    overrides, options = parse_overrides(flag_values.set), reader_flags.read_options(flag_values)
    config = load_config(flag_values.config, overrides, options.decode_config)
    for key in flatten(overrides):
        if key.partition(".")[0] not in ("data", "seed"):
            logger.warning("--set=%s does nothing here: it is for rbm train", key)
    refuse_to_overwrite(inputs, flag_values.output_dir)
    splits, report = prepare_splits(inputs, config, options)
    options.warn_of_unused()
    if not flag_values.overwrite:
        refuse_to_replace(splits, flag_values.output_dir)
    write_splits(splits, flag_values.output_dir)
    print(report)
