"""Labelled examples in CSV, TSV or a workbook, written back as delimited text."""

import ast
import contextlib
import csv
import json
import logging
from collections.abc import Iterator
from typing import Any, TextIO

from rbm_tf.augmenting.formats.columns import find_columns, find_header, find_known_header
from rbm_tf.augmenting.formats.dataset import SOURCE_MARK, Augmented, Item
from rbm_tf.augmenting.formats.output import TextDataset
from rbm_tf.data.reading.labels import as_number
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.table import NotText, Row, Table, is_blank, look_ahead
from rbm_tf.data.split_files import as_spreadsheet_text

logger = logging.getLogger(__name__)


class TableDataset(TextDataset):
    def __init__(self, table: Table, options: ReadOptions, delimiter: str):
        """`delimiter` is the output's."""
        sample, self._rows = look_ahead(table.rows)
        header = find_header(sample, options)
        if header is not None and not options.header and find_known_header(sample, options) is None:
            number = sample[header].number
            logger.warning(
                "%s: took row %d for a header; --noheader undoes that", table.name, number
            )
        self._top = [next(self._rows).cells for _ in range(0 if header is None else header + 1)]
        titles, body = self._top[-1] if self._top else [], sample[len(self._top) :]
        self._columns = find_columns(table.name, titles, body, options)
        self._width = (
            (len(titles) or table.width) if table.width else max(len(x.cells) for x in sample)
        )
        self._is_workbook, self._delimiter = table.width is None, delimiter

    def items(self) -> Iterator[Item]:
        return (self._item(row).checked() for row in self._rows)

    def write_to(self, stream: TextIO, augmented: Augmented) -> None:
        writer, columns = csv.writer(stream, delimiter=self._delimiter), self._columns
        if self._top:
            *titles, header = map(self._kept, self._top)
            writer.writerows([*titles, self._marked(header, SOURCE_MARK)])
        for item, new in augmented:
            cells = self._kept(item.record)
            writer.writerow(cells if item.is_marked else self._marked(cells, ""))
            for text, entities, _ in new:
                row = self._marked(cells, as_spreadsheet_text(item.text))
                row[columns.text] = as_spreadsheet_text(text)
                if columns.entities is not None and entities != item.entities:
                    row[columns.entities] = json.dumps(entities, ensure_ascii=False)
                writer.writerow(row)

    def _item(self, row: Row) -> Item:
        cells, columns = row.cells + [""] * (self._width - len(row.cells)), self._columns
        if not is_blank(cells[self._width :]):
            return Item(row.number, cells, fault=f"with more than {self._width} cells")
        if self._top and row.cells == self._top[-1]:
            return Item(row.number, cells, fault="repeating the header")
        text, entities = cells[columns.text], None
        if columns.entities is not None:
            entities = _parsed(cells[columns.entities])
        return Item(
            row.number,
            cells[: self._width],
            "" if isinstance(text, NotText) else text,
            cells[columns.label].strip(),
            entities,
            is_marked=columns.mark is not None and bool(cells[columns.mark].strip()),
        )

    def _kept(self, cells: list[str]) -> list[str]:
        """A workbook knew which of its cells were text, and a CSV file cannot say."""
        if not self._is_workbook:
            return cells
        return [x if as_number(x) is not None else as_spreadsheet_text(x) for x in cells]

    def _marked(self, cells: list[str], mark: str) -> list[str]:
        if (at := self._columns.mark) is not None:
            return [*cells[:at], mark, *cells[at + 1 :]]
        return [
            *cells[: self._width],
            *[""] * (self._width - len(cells)),
            mark,
            *cells[self._width :],
        ]


def _parsed(cell: str) -> Any:
    """Entities as JSON or as pandas prints them, or else the cell itself."""
    for parse in (json.loads, ast.literal_eval):
        with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return json.loads(json.dumps(parse(cell)))
    return cell
