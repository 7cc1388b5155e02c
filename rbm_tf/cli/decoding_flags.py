"""The flags that say how to paraphrase, for every command that does."""

import dataclasses
import functools
from typing import TYPE_CHECKING

from absl import flags

from rbm_tf.errors import RbmError

if TYPE_CHECKING:
    from rbm_tf.inference.options import Options


def define_flags(flag_values: flags.FlagValues) -> None:
    """Defines one flag for each field of `Options`."""
    integer = functools.partial(flags.DEFINE_integer, flag_values=flag_values)
    number = functools.partial(flags.DEFINE_float, flag_values=flag_values)
    integer("n", 3, "The most paraphrases for one input.")
    number("min_score", None, "Leave out those that score below this. The model's own by default.")
    number("novelty", None, "From 0 to 1, how far to stray. The model's own by default.")
    integer("beam_size", None, "The model's own by default; widened as far as --n needs.")
    usage = "Draw at random rather than search."
    flags.DEFINE_bool("sample", False, usage, flag_values=flag_values)
    number("temperature", 1.0, "Above 1, samples stray further.")
    integer("top_k", 0, "Sample from this many likeliest words; 0 for all.")
    integer("seed", 0, "The same seed and sentence give the same samples.")
    usage = "A word or phrase that no paraphrase may hold. Repeatable."
    flags.DEFINE_multi_string("avoid", [], usage, flag_values=flag_values)
    usage = "Only paraphrases with fewer words than the input, or with more."
    flags.DEFINE_enum("length", None, ["shorter", "longer"], usage, flag_values=flag_values)


def define_keep_flags(flag_values: flags.FlagValues) -> None:
    usage = "A phrase to keep whole wherever it occurs. Repeatable."
    flags.DEFINE_multi_string("keep", [], usage, flag_values=flag_values)
    usage = "A file with such a phrase on each line."
    flags.DEFINE_string("keep_file", None, usage, flag_values=flag_values)


def options(flag_values: flags.FlagValues) -> "Options":
    """The parsed flags, checked."""
    from rbm_tf.inference.options import Options

    return Options(*(getattr(flag_values, field.name) for field in dataclasses.fields(Options)))


def phrases_to_keep(flag_values: flags.FlagValues) -> list[str]:
    from rbm_tf.data.pairs import ReadOptions, iter_lines

    if flag_values.keep_file is None:
        return list(flag_values.keep)
    if flag_values.keep_file == flag_values.input == "-":
        raise RbmError("--input and --keep_file cannot both be stdin")
    from_file = iter_lines(flag_values.keep_file, ReadOptions(encoding=flag_values.encoding))
    return [*flag_values.keep, *from_file]
