"""Finds the header of a table of labelled examples."""

from rbm_tf.data.reading import contents, headers, names
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.table import Row

# Surest first.
TEXT_NAMES = ("text", "utterance", "sentence", "query", "question", "example", "message", "input")
LABEL_NAMES = ("intent", "label", "category", "class", "intentname", "labels", "topic", "tag")


def find_known_header(sample: list[Row], options: ReadOptions) -> int | None:
    """The index of the first row that holds known column names, or those of `options.columns`."""
    return headers.find_header(sample, options, _are_known)


def find_header(sample: list[Row], options: ReadOptions) -> int | None:
    """The index in `sample` of the row that names the columns, in any words."""
    if (known := find_known_header(sample, options)) is not None:
        return known
    return headers.guess_header(sample, options, lambda row: len(_filled(row)) > 1, _stands_out)


def _are_known(cells: list[str]) -> bool:
    titles = set(map(names.plain, cells))
    return not (titles.isdisjoint(TEXT_NAMES) or titles.isdisjoint(LABEL_NAMES))


def _stands_out(first: Row, rest: list[Row]) -> bool:
    cells = [(index, cell) for index, cell in enumerate(first.cells) if cell.strip()]
    names_a_label = any(names.plain(cell) in LABEL_NAMES for _, cell in cells)
    return all(
        (names_a_label or names.could_name_a_side(cell))
        and cell not in contents.column(rest, index)
        for index, cell in cells
    )


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell.strip()]
