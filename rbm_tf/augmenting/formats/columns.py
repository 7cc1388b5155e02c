"""Finds the header of a table of labelled examples."""

from rbm_tf.augmenting.formats.annotations.roles import TOKEN_NAMES
from rbm_tf.data.reading import contents, names
from rbm_tf.data.reading.columns import MAX_TITLE_ROWS
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.table import Row

# Surest first.
TEXT_NAMES = (
    *("text", "utterance", "sentence", "query", "question", "example", "message", "input", "utt"),
    *TOKEN_NAMES,
)
LABEL_NAMES = ("intent", "label", "category", "class", "intentname", "labels", "topic", "tag")


def find_known_header(sample: list[Row], options: ReadOptions) -> int | None:
    """The index of the first row that holds known column names, or those of `options.columns`."""
    wanted = {names.plain(name) for name in options.columns or () if not name.isdecimal()}
    for index, row in enumerate(sample[:MAX_TITLE_ROWS] if options.header is not False else []):
        titles = set(map(names.plain, row.cells))
        is_known = titles & set(TEXT_NAMES) and titles & set(LABEL_NAMES)
        if wanted <= titles if wanted else is_known:
            return index
    return None


def find_header(sample: list[Row], options: ReadOptions) -> int | None:
    """The index in `sample` of the row that names the columns, in any words."""
    known = find_known_header(sample, options)
    full = [i for i, row in enumerate(sample[:MAX_TITLE_ROWS]) if len(_filled(row)) > 1]
    if known is not None or options.header is False or not full:
        return known
    first, rest = sample[full[0]], sample[full[0] + 1 :]
    cells = [(index, cell) for index, cell in enumerate(first.cells) if cell.strip()]
    names_a_label = any(names.plain(cell) in LABEL_NAMES for _, cell in cells)
    is_apart = all(
        (names_a_label or names.could_name_a_side(cell))
        and cell not in contents.column(rest, index)
        for index, cell in cells
    )
    return full[0] if options.header or is_apart else None


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell.strip()]
