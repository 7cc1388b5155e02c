"""Labelled examples that a program holds: a list of records, or a pandas DataFrame."""

import itertools
import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rbm_tf.augmenting.formats.dataset import SCORE_MARK, SOURCE_MARK, Augmented, Dataset, Item
from rbm_tf.augmenting.formats.json_records import marks_of
from rbm_tf.augmenting.formats.layout import Layout, names_in
from rbm_tf.data.reading.options import DEFAULT_OPTIONS, ReadOptions
from rbm_tf.data.reading.records import is_frame
from rbm_tf.data.reading.table import SAMPLE_ROWS
from rbm_tf.errors import RbmError


class RecordsDataset(Dataset):
    """`write` leaves in `result` a new list or DataFrame. What was passed is never changed.

    A record is a dict, a tuple or a list. A new dict or row has `augmented_from`. Tuples and lists
    keep their length, unless `scores` adds an element to each, which is None in the old ones.
    """

    def __init__(
        self,
        data: Any,
        reading: ReadOptions = DEFAULT_OPTIONS,
        *,
        new_only: bool = False,
        scores: bool = False,
    ):
        self._new_only, self._scores = new_only, scores
        self._frame = data if is_frame(data) else None
        self.name = "the records" if self._frame is None else "the DataFrame"
        self.result: Any = None
        if self._frame is not None:
            self._records = list(data.itertuples(index=False, name=None))
        elif isinstance(data, Iterable) and not isinstance(data, str | bytes | Mapping):
            self._records = list(data)
        else:
            raise RbmError(f"expected a list of records or a DataFrame, not {type(data).__name__}")
        if not self._records:
            raise RbmError(f"{self.name}: has no examples")
        for number, record in enumerate(self._records, 1):
            if not isinstance(record, Mapping | tuple | list):
                raise RbmError(
                    f"{self.name}: row {number}: expected a dict or a tuple with a text and a"
                    f" label, not {type(record).__name__}"
                )
        sample = list(map(_plain_fields, self._records[:SAMPLE_ROWS]))
        titles = getattr(self._records[0], "_fields", ()) if self._frame is None else data.columns
        names = {**names_in(sample), **dict(enumerate(map(str, titles)))}
        self._layout = Layout(self.name, names, sample, reading)

    def items(self) -> Iterator[Item]:
        for index, record in enumerate(self._records):
            yield self._layout.item(index + 1, index, _plain_fields(record))

    def write(self, augmented: Augmented) -> None:
        # For each row of the result: its source's place, what differs from that, and its marks.
        rows: list[tuple[int, dict[Any, Any], dict[str, Any]]] = []
        for item, new in augmented:
            rows += [(item.record, {}, {})] * (not self._new_only)
            own = _fields(self._records[item.record])
            for example in new:
                changed = self._layout.reworded(_plain_fields(own), example)
                changed = {key: _typed_like(own[key], x) for key, x in changed.items()}
                rows.append((item.record, changed, marks_of(item, example, self._scores)))
        if self._frame is None:
            self.result = list(itertools.starmap(self._record, rows))
        else:
            self.result = self._data_frame(rows)

    def _record(self, index: int, changed: dict[Any, Any], marks: dict[str, Any]) -> Any:
        source = self._records[index]
        if isinstance(source, Mapping):
            return {**source, **changed, **marks}
        values = list({**_fields(source), **changed}.values())
        if self._scores:
            values.append(marks.get(SCORE_MARK))
        elif hasattr(source, "_make"):
            return source._make(values)
        return values if isinstance(source, list) else tuple(values)

    def _data_frame(self, rows: list[tuple[int, dict[Any, Any], dict[str, Any]]]) -> Any:
        pandas: Any = sys.modules["pandas"]
        assert self._frame is not None
        frame = self._frame.iloc[[index for index, _, _ in rows]].copy()
        for place in {place for _, changed, _ in rows for place in changed}:
            values = [changed.get(place, self._records[i][place]) for i, changed, _ in rows]
            dtype = _widened(pandas, frame.dtypes.iloc[place], values)
            frame.isetitem(place, pandas.Series(values, frame.index, dtype))
        for mark in [SOURCE_MARK, *[SCORE_MARK] * self._scores]:
            old = list(frame[mark]) if mark in frame else [None] * len(rows)
            values = [marks.get(mark, x) for x, (_, _, marks) in zip(old, rows, strict=True)]
            frame[mark] = pandas.Series(values, dtype=float if mark == SCORE_MARK else None).array
        # An index that means something is repeated, like any other column.
        is_plain = isinstance(self._frame.index, pandas.RangeIndex)
        return frame.reset_index(drop=True) if is_plain else frame


def _widened(pandas: Any, dtype: Any, values: list[Any]) -> Any:
    if isinstance(dtype, pandas.CategoricalDtype):
        new = pandas.Index(values).dropna().unique().difference(dtype.categories, sort=False)
        dtype = pandas.CategoricalDtype(dtype.categories.append(new), dtype.ordered)
    return dtype


def _fields(record: Any) -> dict[Any, Any]:
    return dict(record) if isinstance(record, Mapping) else dict(enumerate(record))


def _plain_fields(record: Any) -> dict[Any, Any]:
    return {key: _plain(value) for key, value in _fields(record).items()}


def _plain(value: Any) -> Any:
    """As JSON would hold it."""
    return (
        value
        if type(value) is str
        else json.loads(json.dumps(value, default=_as_json, skipkeys=True))
    )


def _as_json(value: Any) -> Any:
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _typed_like(old: Any, new: Any) -> Any:
    """Tuples and arrays became lists on the way."""
    if not isinstance(new, list):
        return new
    if len(old) and isinstance(old[0], tuple):
        new = [tuple(part) if isinstance(part, list) else part for part in new]
    if hasattr(old, "dtype"):
        return sys.modules["numpy"].array(new, object if old.dtype == object else None)
    return tuple(new) if isinstance(old, tuple) else new
