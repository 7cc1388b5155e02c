"""Opens a file of labelled examples, ready to be written in the output's format."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from rbm_tf.augmenting.formats.columns import find_known_header
from rbm_tf.augmenting.formats.dataset import Dataset, Writing
from rbm_tf.augmenting.formats.json_records import JsonDataset
from rbm_tf.augmenting.formats.output import TextDataset, check_file
from rbm_tf.augmenting.formats.rasa import RasaDataset
from rbm_tf.augmenting.formats.tables import TableDataset
from rbm_tf.data.reading.delimited import OneColumnError, read_delimited
from rbm_tf.data.reading.json_records import looks_like_json, open_json
from rbm_tf.data.reading.lines import decode, whole_lines
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.streams import ZIP_MAGIC, Source, open_source, suffix_of
from rbm_tf.data.reading.table import look_ahead
from rbm_tf.data.reading.workbook import read_workbook
from rbm_tf.errors import RbmError
from rbm_tf.files import write_fault

_TABLE, _JSON, _YAML = (".csv", ".tsv"), (".json", ".jsonl", ".ndjson"), (".yml", ".yaml")


@contextlib.contextmanager
def open_dataset(
    path: str | Path, writing: Writing | None, reading: ReadOptions
) -> Iterator[Dataset]:
    """The input's format is told by its content. The output's name may pick a like one.

    The output is checked here, and its parent folder is made. With no `writing`, the dataset can
    only be read.
    """
    with open_source(path) as source:
        if writing is None:
            yield _dataset(source, Path(), reading)
            return
        try:
            check_file(path, writing)
            dataset = _dataset(source, writing.output, reading)
            dataset.writing = writing
            yield dataset
        except OSError as error:
            raise write_fault(writing.output, error) from error


def _dataset(source: Source, output: Path, options: ReadOptions) -> TextDataset:
    name, suffix = source.name, suffix_of(output)

    def check_suffix(*fitting: str) -> None:
        if suffix in (*_TABLE, *_JSON, *_YAML, ".xlsx") and suffix not in fitting:
            raise RbmError(f"{output}: {name} can only be written as {' or '.join(fitting)}")

    if source.head.startswith(ZIP_MAGIC):
        table = read_workbook(source, options, find_known_header)
    else:
        first_lines, pieces = look_ahead(decode(source, options.encoding))
        if not "".join(first_lines).strip():
            raise RbmError(f"{name}: has no examples")
        if suffix_of(name) in _YAML or any(x.rstrip() == "nlu:" for x in first_lines):
            check_suffix(*_YAML)
            return RasaDataset(name, "".join(pieces))
        if options.delimiter is None and looks_like_json(name, first_lines[:10]):
            check_suffix(*_JSON)
            file = open_json(name, pieces)
            as_lines = suffix != ".json" if suffix in _JSON else file.is_lines
            return JsonDataset(name, file, options, as_lines)
        try:
            table = read_delimited(name, whole_lines(name, pieces), options, find_known_header)
        except OneColumnError:
            raise RbmError(
                f"{name}: the first rows have one column, and an example needs a text and a label;"
                " pass --delimiter, or paraphrase plain lines with rbm decode"
            ) from None
    check_suffix(*_TABLE)
    own = table.delimiter if table.delimiter in (",", ";", "|", "\t") else ","
    delimiter = {".tsv": "\t", ".csv": "," if own == "\t" else own}.get(suffix, own)
    return TableDataset(table, options, delimiter)
