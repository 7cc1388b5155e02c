"""Tells a file's format from its content."""

import io
import re
from collections.abc import Iterator

from rbm_tf.augmenting.formats import snips_yaml, yaml_nodes
from rbm_tf.augmenting.formats.columns import find_known_header
from rbm_tf.augmenting.formats.conll import Conll
from rbm_tf.augmenting.formats.dataset import Format
from rbm_tf.augmenting.formats.fasttext import FastText
from rbm_tf.augmenting.formats.json_documents import json_format
from rbm_tf.augmenting.formats.rasa import RasaYaml
from rbm_tf.augmenting.formats.rasa_markdown import RasaMarkdown
from rbm_tf.augmenting.formats.tables import TableFormat
from rbm_tf.augmenting.formats.tagged_lines import TaggedLines
from rbm_tf.data.reading.delimited import OneColumnError, read_delimited
from rbm_tf.data.reading.document import newline_of
from rbm_tf.data.reading.json_records import looks_like_json, open_json
from rbm_tf.data.reading.lines import Pace, decode, first_lines, whole_lines
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.streams import ZIP_MAGIC, Source, suffix_of
from rbm_tf.data.reading.table import SAMPLE_ROWS
from rbm_tf.data.reading.workbook import read_workbook
from rbm_tf.errors import RbmError

# The lines that open Rasa's and Snips' examples.
YAML_EXAMPLES = re.compile(r"""^["']?(?:nlu|utterances)["']?: *(?:[#\[&].*)?$""", re.MULTILINE)


def file_format(source: Source, options: ReadOptions, suffix: str) -> Format:
    """`suffix` is the output's, which may pick a like format."""
    name = source.name
    if source.head.startswith(ZIP_MAGIC):
        options.applied.update(("sheet", "header"))
        return TableFormat(read_workbook(source, options, find_known_header), options, suffix)
    pace = Pace()
    start, pieces = first_lines(decode(source, options.encoding, pace), SAMPLE_ROWS)
    if not "".join(start).strip():
        raise RbmError(f"{name}: has no examples")
    if found := _of_a_tool(name, [x.rstrip("\n") for x in start], pieces, options):
        found.newline = newline_of(source)
        return found
    if options.delimiter is None and looks_like_json(name, start[:10]):
        return json_format(name, open_json(name, pieces, pace=pace), options, suffix)
    options.applied.update(("delimiter", "quoting", "header"))
    try:
        table = read_delimited(name, whole_lines(name, pieces), options, find_known_header)
    except OneColumnError:
        raise RbmError(
            f"{name}: the first rows have one column, and an example needs a text and a label;"
            " pass --delimiter, or paraphrase plain lines with rbm decode"
        ) from None
    return TableFormat(table, options, suffix)


def yaml_format(name: str, content: str) -> Format:
    documents = yaml_nodes.documents(name, content)
    if any(map(snips_yaml.is_intent, documents)):
        return snips_yaml.SnipsYaml(content, documents)
    return RasaYaml(name, content, documents)


def whole_text(pieces: Iterator[str]) -> str:
    """With an end to its last line."""
    return "".join(pieces).removesuffix("\n") + "\n"


def source_of(name: str, content: bytes) -> Source:
    return Source(name, content[:4096], io.BufferedReader(io.BytesIO(content)))


def _of_a_tool(
    name: str, start: list[str], pieces: Iterator[str], options: ReadOptions
) -> Format | None:
    """The formats whose text is kept as it is."""
    if suffix_of(name) in RasaYaml.suffixes or any(map(YAML_EXAMPLES.match, start)):
        return yaml_format(name, whole_text(pieces))
    if options.columns or options.delimiter or options.header or looks_like_json(name, start[:10]):
        return None
    if RasaMarkdown.fits(start):
        return RasaMarkdown(whole_text(pieces))
    if FastText.fits(start):
        return FastText(whole_lines(name, pieces))
    for tagged in (Conll, TaggedLines):
        if tagged.fits(start):
            return tagged(name, whole_lines(name, pieces))
    return None
