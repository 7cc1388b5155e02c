"""Opens a pair file of any format as a table."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from rbm_tf.data.reading.aligned import aligned_files, read_aligned
from rbm_tf.data.reading.delimited import read_delimited
from rbm_tf.data.reading.json_records import looks_like_json, read_json
from rbm_tf.data.reading.lines import Pace, decode, first_lines, whole_lines
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.streams import ZIP_MAGIC, open_source
from rbm_tf.data.reading.table import Table
from rbm_tf.data.reading.workbook import read_workbook


@contextlib.contextmanager
def open_table(
    path: str | Path, options: ReadOptions, name_other_sheets: bool = True
) -> Iterator[Table]:
    """Goes by the content rather than the extension, which is often wrong and stdin lacks."""
    if sides := aligned_files(path, options):
        yield read_aligned(*sides, options)
        return
    with open_source(path) as source:
        if source.head.startswith(ZIP_MAGIC):
            options.applied.add("sheet")
            yield read_workbook(source, options, name_others=name_other_sheets)
            return
        options.applied.add("encoding")
        pace = Pace()
        start, pieces = first_lines(decode(source, options.encoding, pace), 10)
        if options.delimiter is None and looks_like_json(source.name, start):
            yield read_json(source.name, pieces, pace)
        else:
            options.applied.update(("delimiter", "quoting"))
            yield read_delimited(source.name, whole_lines(source.name, pieces), options)
