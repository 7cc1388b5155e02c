"""The stored form of a split: TSV that a person can read and that gives back any text exactly.

Directories that earlier versions wrote must stay readable, so these rules never change:

- UTF-8, a line feed after each row, and the header `source`, `target`, `label`.
- The label is `1`, `0` or `unlabelled`.
- A sentence that starts, spaces aside, with one of `= + - @`, a tab or a carriage return gets one
  more space in front, so that a spreadsheet does not take it for a formula.
- A cell is then put in quotes, with its own doubled, if it is empty, has white space at either
  end, or holds a quote, a tab or a line break.
"""

import re
from collections.abc import Iterable
from typing import BinaryIO

from rbm_tf.data.pairs import Pair

HEADER = b"source\ttarget\tlabel\n"

_LABELS = {b"1": 1, b"0": 0, b"unlabelled": None}
_LABEL_WORDS = {label: word for word, label in _LABELS.items()}
_FORMULA = re.compile(r" *[-=+@\t\r]")
_SPECIAL = re.compile(r'["\t\r\n]')
# What no rule above applies to, as nearly every sentence.
_PLAIN = re.compile(r'[^-=+@"\s][^"\t\r\n]*+(?<!\s)')
_CELL = rb'("(?:[^"]++|"")*+"|[^"\t\r\n]++)\t'
_ROW = re.compile(_CELL * 2 + rb"(1|0|unlabelled)\n")


def dump(pairs: Iterable[Pair], stream: BinaryIO) -> None:
    """Writes one split."""
    stream.write(HEADER)
    for source, target, label in pairs:
        stream.write(b"%s\t%s\t%s\n" % (_encode(source), _encode(target), _LABEL_WORDS[label]))


def load(content: bytes) -> list[Pair] | None:
    """The pairs that `dump` wrote, or None if `dump` would not have written this."""
    if not content.startswith(HEADER):
        return None
    pairs, position = [], len(HEADER)
    while position < len(content):
        row = _ROW.match(content, position)
        if row is None:
            return None
        source, target = _decode(row[1]), _decode(row[2])
        if source is None or target is None:
            return None
        pairs.append(Pair(source, target, _LABELS[row[3]]))
        position = row.end()
    return pairs


def encode_cell(text: str) -> str:
    """`text` as a TSV cell that a spreadsheet shows as text."""
    text = as_spreadsheet_text(text)
    if not text or text != text.strip() or _SPECIAL.search(text):
        text = '"' + text.replace('"', '""') + '"'
    return text


def as_spreadsheet_text(text: str) -> str:
    """`text`, after a space if it could be taken for a formula."""
    return " " + text if _FORMULA.match(text) else text


def _encode(text: str) -> bytes:
    return (text if _PLAIN.fullmatch(text) else encode_cell(text)).encode("utf-8", "surrogatepass")


def _decode(cell: bytes) -> str | None:
    try:
        text = cell.decode(errors="surrogatepass")
    except UnicodeDecodeError:
        return None
    if text.startswith('"'):
        text = text[1:-1].replace('""', '"')
    if _FORMULA.match(text):
        text = text.removeprefix(" ")
    return text if _encode(text) == cell else None
