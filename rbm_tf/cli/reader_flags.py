"""The flags that settle an ambiguous file, for every command that reads one."""

from absl import flags

from rbm_tf.data.pairs import ReadOptions
from rbm_tf.errors import RbmError

_OF_PAIRS = ("labels", "threshold", "lists")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t"}


def define_flags(flag_values: flags.FlagValues, of_pairs: bool = True) -> None:
    """Defines the flags. Each is unset by default, which leaves the choice to the reader."""
    columns = "SOURCE,TARGET[+TARGET][,LABEL]" if of_pairs else "TEXT,LABEL"
    for define, name, usage in (
        (flags.DEFINE_list, "columns", f"{columns} columns, by name or number from 1."),
        (flags.DEFINE_string, "labels", "YES:NO labels, as in 4,5:0,1,2. Others are skipped."),
        (flags.DEFINE_float, "threshold", "The lowest score that makes a pair a paraphrase."),
        (flags.DEFINE_bool, "lists", "Whether a list in a cell is several paraphrases, not text."),
        (flags.DEFINE_string, "encoding", "The input's encoding, as in cp1251."),
        (flags.DEFINE_string, "delimiter", "What separates cells, as in ';' or tab."),
        (flags.DEFINE_bool, "header", "Whether the first row names the columns."),
        (flags.DEFINE_bool, "quoting", "Whether quotes around a cell are CSV quoting, not text."),
        (flags.DEFINE_string, "sheet", "The name of the workbook's sheet to read."),
    ):
        if of_pairs or name not in _OF_PAIRS:
            define(name, None, usage, flag_values=flag_values)


def read_options(flag_values: flags.FlagValues) -> ReadOptions:
    """The parsed flags, checked."""
    labels, threshold, lists = (getattr(flag_values, name, None) for name in _OF_PAIRS)
    return ReadOptions(
        columns=None if flag_values.columns is None else tuple(flag_values.columns),
        labels=None if labels is None else _parse_labels(labels),
        encoding=flag_values.encoding,
        delimiter=_DELIMITER_NAMES.get(flag_values.delimiter, flag_values.delimiter),
        header=flag_values.header,
        quoting=flag_values.quoting,
        sheet=flag_values.sheet,
        threshold=threshold,
        lists=lists,
    )


def _parse_labels(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    yes, colon, no = text.partition(":")
    if not (yes and colon):
        raise RbmError(f"--labels={text}: expected YES:NO, as in --labels=1:-1 or 4,5:0,1,2")
    return tuple(yes.split(",")), tuple(no.split(",")) if no else ()
