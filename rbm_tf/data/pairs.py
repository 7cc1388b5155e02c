"""Sentence pairs, and the one reader that every command gets them from."""

import logging
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rbm_tf.data.reading.formats import open_table
from rbm_tf.data.reading.lines import iter_lines
from rbm_tf.data.reading.options import DEFAULT_OPTIONS, ReadOptions
from rbm_tf.data.reading.pair_rows import pair_rows
from rbm_tf.data.reading.skipped import Skipped
from rbm_tf.data.reading.table import Table, look_ahead
from rbm_tf.errors import RbmError

__all__ = [
    "DEFAULT_OPTIONS",
    "Pair",
    "ReadOptions",
    "iter_lines",
    "iter_pairs",
    "pairs_of",
    "read_pairs",
    "sentence_key",
]

logger = logging.getLogger(__name__)

# Curly quotes become straight ones, and characters that cannot be seen go.
_UNIFY = str.maketrans("‘’“”", "''\"\"", "\u00ad\u200b\u200e\u200f\u202a\u202c\u2060\ufeff")


class Pair(NamedTuple):
    """Two sentences. `label` is 1 for a paraphrase, 0 for none, and None if nobody said."""

    source: str
    target: str
    label: int | None

    @property
    def is_paraphrase(self) -> bool:
        """Whether the generator may learn from this pair: a file without labels lists only such."""
        return self.label != 0


def sentence_key(text: str) -> str:
    """What makes two sentences the same: all but case, spacing and end punctuation.

    >>> sentence_key("What is  C++ ?") == sentence_key("what is c++") != sentence_key("What is C?")
    True
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_UNIFY)
    squeezed = "".join(text.casefold().split())
    return squeezed.rstrip(".?!,;:。、؟।") or squeezed


def read_pairs(path: str | Path, options: ReadOptions = DEFAULT_OPTIONS) -> list[Pair]:
    """Every usable pair of a file, or of stdin for "-". docs/data.md lists the formats."""
    return list(iter_pairs(path, options))


def iter_pairs(
    path: str | Path,
    options: ReadOptions = DEFAULT_OPTIONS,
    keep_all: bool = False,
    skipped: Skipped | None = None,
) -> Iterator[Pair]:
    """Streams a file's pairs, and at its end logs one warning about the rows that it skipped.

    Args:
        path: A file, or "-" for stdin.
        options: What settles an ambiguous file.
        keep_all: Yield a pair or more for every data row, so that answers line up with the input.
            A side that is missing or unreadable is "", and a label that is not clear is None.
        skipped: Where to count the skipped rows, for a caller that reports them too.

    Raises:
        RbmError: The file is unreadable or ambiguous, or (without `keep_all`) has no usable pair.
    """
    with open_table(path, options) as table:
        yield from pairs_of(table, options, keep_all, skipped)


def pairs_of(
    table: Table, options: ReadOptions, keep_all: bool = False, skipped: Skipped | None = None
) -> Iterator[Pair]:
    """As `iter_pairs`, for a table that is open."""
    skipped = Skipped() if skipped is None else skipped
    first, pairs = look_ahead(map(Pair._make, pair_rows(table, options, keep_all, skipped)), 1)
    yield from pairs
    if not first and not keep_all:
        raise RbmError(f"{table.name}: has no pairs" + (f"; {skipped}" if skipped else ""))
    if skipped:
        logger.warning("%s: %s", table.name, skipped)
