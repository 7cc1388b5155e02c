"""Finds the header and the columns of a table of labelled examples."""

from typing import NamedTuple

from rbm_tf.augmenting.entities import ENTITY_NAMES
from rbm_tf.augmenting.formats.dataset import SOURCE_MARK
from rbm_tf.data.reading import contents, names
from rbm_tf.data.reading.columns import MAX_TITLE_ROWS
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.table import Row, excerpt
from rbm_tf.errors import RbmError

# Surest first.
_TEXT_NAMES = ("text", "utterance", "sentence", "query", "question", "example", "message", "input")
_LABEL_NAMES = ("intent", "label", "category", "class", "intentname", "labels", "topic", "tag")


class Columns(NamedTuple):
    """Each counts from 0."""

    text: int
    label: int
    entities: int | None
    mark: int | None


def find_known_header(sample: list[Row], options: ReadOptions) -> int | None:
    """The index of the first row that holds known column names, or those of `options.columns`."""
    wanted = {names.plain(name) for name in options.columns or () if not name.isdecimal()}
    for index, row in enumerate(sample[:MAX_TITLE_ROWS] if options.header is not False else []):
        titles = set(map(names.plain, row.cells))
        is_known = titles & set(_TEXT_NAMES) and titles & set(_LABEL_NAMES)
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
    names_a_label = any(names.plain(cell) in _LABEL_NAMES for _, cell in cells)
    is_apart = all(
        (names_a_label or names.could_name_a_side(cell))
        and cell not in contents.column(rest, index)
        for index, cell in cells
    )
    return full[0] if options.header or is_apart else None


def find_columns(name: str, titles: list[str], body: list[Row], options: ReadOptions) -> Columns:
    """Goes by `options`, then by the columns' names, then by what they hold."""
    plain = [names.plain(title) for title in titles]
    width = max(len(titles), _width(body))

    def named(*candidates: str) -> int | None:
        return next((plain.index(x) for x in map(names.plain, candidates) if x in plain), None)

    mark, cause = named(SOURCE_MARK), "cannot tell which columns hold the text and the label"
    if options.columns:
        text, label = (
            int(x) - 1 if x.isdecimal() and 0 < int(x) <= width else named(x)
            for x in options.columns
        )
        cause = f"--columns={','.join(options.columns)} does not name two of its columns"
    else:
        used = [i for i in range(width) if i != mark and contents.column(body, i)]
        text, label = named(*_TEXT_NAMES), named(*_LABEL_NAMES)
        if text is None:
            text = _wordiest(body, [index for index in used if index != label])
        if label is None and len(others := [index for index in used if index != text]) == 1:
            label = None if contents.holds_ids(contents.column(body, others[0])) else others[0]
    if text is None or label is None or text == label:
        shown = titles or (body[0].cells if body else [])
        listed = ", ".join(f"{i} ({excerpt(cell)})" for i, cell in enumerate(shown[:10], 1))
        raise RbmError(
            f"{name}: {cause}; pass --columns=TEXT,LABEL by name or number. The columns are"
            f" {listed or 'none'}"
        )
    return Columns(text, label, named(*ENTITY_NAMES), mark)


def _wordiest(body: list[Row], candidates: list[int]) -> int | None:
    """The one column of sentences, if no other is as varied. A label may be several words too."""
    varied = [
        index
        for index in candidates
        if contents.holds_sentences(cells := contents.column(body, index), ReadOptions())
        and len(set(cells)) > 0.8 * len(cells)
    ]
    return varied[0] if len(varied) == 1 else None


def _width(rows: list[Row]) -> int:
    return max((len(row.cells) for row in rows), default=0)


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell.strip()]
