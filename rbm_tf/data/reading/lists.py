"""Reads several paraphrases out of one cell."""

import ast
import contextlib
import json
import re
import warnings

from rbm_tf.data.reading.json_records import as_cell
from rbm_tf.data.reading.table import NotText

_STRING = r"""(?:"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+')"""
_ITEM = re.compile(rf"{_STRING}|None|null|nan|NaN", re.DOTALL)
# As JSON or Python print a list, a tuple or a set, or as NumPy prints an array: with no commas.
_ITEMS = rf"\s*+(?:(?:{_ITEM.pattern})\s*+,?\s*+)"
_LIST = re.compile(rf"\[\s*+\]|\[{_ITEMS}++\]|\((?=.*,){_ITEMS}++\)|\{{{_ITEMS}++\}}", re.DOTALL)
_RECORDS = re.compile(r"""\[\s*+[{\[]\s*+["'].*[}\]]\s*+\]""", re.DOTALL)
# Surest first.
_SEPARATORS = ("|||", "||", "|", "\n", ";")


def items(cell: str, separator: str | None = None) -> list[str] | None:
    """The texts of a cell that holds a list, or None if it does not."""
    text = cell.strip()
    if text[:1] in "[({":
        if _LIST.fullmatch(text):
            return [_unquoted(item) for item in _ITEM.findall(text) if item[0] in "\"'"]
        if _RECORDS.fullmatch(text):
            return [NotText(cell)]
    if separator and not isinstance(cell, NotText):
        return cell.split(separator)
    return None


def holds_lists(cells: list[str]) -> bool:
    """Whether at least half the cells are lists."""
    return 0 < len(cells) <= 2 * sum(items(cell) is not None for cell in cells)


def find_separator(cells: list[str]) -> str | None:
    """What divides these cells, which their column's name says are lists."""
    for separator in _SEPARATORS:
        count = sum(separator in cell for cell in cells)
        # A sentence may have a semicolon of its own.
        if count and (separator != ";" or 2 * count >= len(cells)):
            return separator
    return None


def _unquoted(item: str) -> str:
    if "\\" not in item:
        return item[1:-1]
    # JSON first, which alone joins the two escapes of an emoji.
    for parse in (json.loads, ast.literal_eval):
        with contextlib.suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            return as_cell(parse(item))
    return NotText(item)
