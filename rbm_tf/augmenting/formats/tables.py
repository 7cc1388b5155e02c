"""Labelled examples in CSV, TSV or a workbook, written back as delimited text."""

import csv
import logging
from collections.abc import Iterator

from rbm_tf.augmenting.formats.columns import find_header, find_known_header
from rbm_tf.augmenting.formats.dataset import (
    SCORE_MARK,
    SOURCE_MARK,
    Augmented,
    Format,
    Item,
    Output,
)
from rbm_tf.augmenting.formats.layout import Layout, fields_of
from rbm_tf.data.reading.labels import as_number
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.table import Row, Table, is_blank, look_ahead
from rbm_tf.data.split_files import as_spreadsheet_text

logger = logging.getLogger(__name__)


class TableFormat(Format):
    suffixes = (".csv", ".tsv")
    holds_scores = True

    def __init__(self, table: Table, options: ReadOptions, suffix: str):
        """`suffix` is the output's."""
        sample, self._rows = look_ahead(table.rows)
        header = find_header(sample, options)
        if header is not None and not options.header and find_known_header(sample, options) is None:
            number = sample[header].number
            logger.warning(
                "%s: took row %d for a header; --noheader undoes that", table.name, number
            )
        self._top = [next(self._rows).cells for _ in range(0 if header is None else header + 1)]
        titles, body = self._top[-1] if self._top else [], sample[len(self._top) :]
        self._width = (
            (len(titles) or table.width)
            if table.width
            else max((len(x.cells) for x in sample), default=0)
        )
        names = fields_of(_padded(titles, self._width))
        whole = [fields_of(row.cells) for row in body if not table.is_ragged(row)]
        self._is_ragged = table.is_ragged
        self._layout = Layout(table.name, names, whole, options, is_table=True)
        self._is_workbook = table.width is None
        own = table.delimiter if table.delimiter in (",", ";", "|", "\t") else ","
        self._delimiter = {".tsv": "\t", ".csv": "," if own == "\t" else own}.get(suffix, own)

    def items(self) -> Iterator[Item]:
        return map(self._item, self._rows)

    def write(self, augmented: Augmented, output: Output) -> None:
        writer = csv.writer(output.stream, delimiter=self._delimiter)
        # The columns that are added come after all others.
        keys = [self._layout.mark_key, *[self._layout.score_key] * output.scores]
        added = iter(range(self._width, self._width + 2))
        places = [next(added) if key is None else key for key in keys]
        blanks = [""] * keys.count(None)

        def marked(cells: list[str], *marks: str) -> list[str]:
            row = {
                **fields_of(_padded(cells, self._width) + blanks),
                **dict(zip(places, marks, strict=False)),
            }
            return list(row.values())

        if self._top:
            *titles, header = map(self._kept, self._top)
            writer.writerows([*titles, marked(header[: self._width], SOURCE_MARK, SCORE_MARK)])
        for item, new in augmented:
            cells = self._kept(item.record)
            if not output.new_only:
                writer.writerow(cells + blanks)
            for example in new:
                row = marked(cells, as_spreadsheet_text(item.text), str(example.short_score))
                for key, cell in self._layout.reworded(fields_of(item.record), example).items():
                    row[key] = as_spreadsheet_text(cell)
                writer.writerow(row)

    def _item(self, row: Row) -> Item:
        cells, mark = _padded(row.cells, self._width), self._layout.mark_key
        # An earlier run left a ragged row as it was, so its last cell is under the mark's title.
        is_still_ragged = len(cells) > self._width and mark is not None and cells[mark].strip()
        if is_still_ragged or self._is_ragged(row) or not is_blank(cells[self._width :]):
            return Item(row.number, cells, fault=f"with more than {self._width} cells")
        if self._top and row.cells == self._top[-1]:
            return Item(row.number, cells, fault="repeating the header")
        return self._layout.item(row.number, cells[: self._width], fields_of(cells))

    def _kept(self, cells: list[str]) -> list[str]:
        """A workbook knew which of its cells were text, and a CSV file cannot say."""
        if not self._is_workbook:
            return cells
        return [x if as_number(x) is not None else as_spreadsheet_text(x) for x in cells]


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))
