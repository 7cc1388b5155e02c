"""Reads what a Python program holds, a DataFrame or a list of dicts, as a table."""

from collections.abc import Iterable, Mapping
from typing import Any

from rbm_tf.data.reading.json_records import as_cell
from rbm_tf.data.reading.table import Row, Table
from rbm_tf.errors import RbmError


def is_frame(data: object) -> bool:
    """Whether it is a pandas DataFrame, told without importing pandas."""
    return hasattr(data, "columns") and hasattr(data, "itertuples")


def frame_table(name: str, frame: Any) -> Table:
    """Rows are numbered by position, from 0. The index is no column."""
    return _table(name, frame.columns, frame.itertuples(index=False, name=None))


def records_table(name: str, records: list[Any]) -> Table:
    """A column for each key that any record has."""
    for number, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise RbmError(f"{name}[{number}]: expected a dict, as the first is: {record!r}")
    keys = list({key: None for record in records for key in record})
    return _table(name, keys, (map(record.get, keys) for record in records))


def _table(name: str, keys: Iterable[Any], rows: Iterable[Iterable[Any]]) -> Table:
    cells = (Row(number, list(map(as_cell, row))) for number, row in enumerate(rows))
    return Table(name, cells, list(map(str, keys)))
