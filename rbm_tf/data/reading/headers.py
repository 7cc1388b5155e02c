"""Finds the row that names a table's columns. Callers say what their kind of header looks like."""

from collections.abc import Callable

from rbm_tf.data.reading import names
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.table import Row

# How many rows of titles and export details may stand above a header.
MAX_TITLE_ROWS = 30

HeaderFinder = Callable[[list[Row], ReadOptions], int | None]


def find_header(
    rows: list[Row],
    options: ReadOptions,
    is_known: Callable[[list[str]], object] = names.side_columns,
) -> int | None:
    """The index of the first row that holds known column names, or those of `options.columns`."""
    wanted = [name for name in options.columns or () if not name.replace("+", "").isdecimal()]
    for index, row in enumerate(rows[:MAX_TITLE_ROWS] if options.header is not False else []):
        titles = set(map(names.plain, row.cells))
        found = (titles & {names.plain(x), names.plain(x.partition("+")[0])} for x in wanted)
        if (wanted and all(found)) or is_known(row.cells):
            return index
    return None


def guess_header(
    rows: list[Row],
    options: ReadOptions,
    is_full: Callable[[Row], bool],
    stands_out: Callable[[Row, list[Row]], bool],
) -> int | None:
    """The first full row, if the user said that there is a header or if it stands out."""
    for index, row in enumerate(rows[:MAX_TITLE_ROWS] if options.header is not False else []):
        if is_full(row):
            return index if options.header or stands_out(row, rows[index + 1 :]) else None
    return 0 if options.header and rows else None
