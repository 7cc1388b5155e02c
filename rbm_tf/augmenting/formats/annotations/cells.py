"""Lists and structures that a cell spells as text."""

import ast
import contextlib
import json
import re
from typing import Any

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# NumPy prints no commas, so Python would read its strings as one.
_NUMPY = re.compile(rf"\[\s*(?:{_QUOTED}|-?\d++)(?:\s+(?:{_QUOTED}|-?\d++))+\s*\]")
# 3:7:city,11:14:time
_RANGES = re.compile(r"\d{1,18}:\d{1,18}:[^\W\d][^,\s]*(?:,\d{1,18}:\d{1,18}:[^,\s]+)*")


def parsed(cell: Any) -> Any:
    """What a cell holds as JSON, as Python or NumPy prints it, or as ranges; or else the cell."""
    text = cell.strip() if isinstance(cell, str) else ""
    if _RANGES.fullmatch(text):
        ranges = (part.split(":", 2) for part in text.split(","))
        return [[int(start), int(end), kind] for start, end, kind in ranges]
    if _NUMPY.fullmatch(text):
        text = "[" + ",".join(re.findall(rf"{_QUOTED}|-?\d+", text)) + "]"
    for parse in (json.loads, ast.literal_eval) if text.startswith(("[", "{", "(")) else ():
        with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            if isinstance(value := parse(text), list | dict | tuple):
                return json.loads(json.dumps(value))
    return cell


def as_list(cell: Any) -> list[Any]:
    """A list, or the words of a text."""
    value = parsed(cell)
    return value if isinstance(value, list) else value.split() if isinstance(value, str) else []


def spelled_like(cell: Any, value: Any) -> Any:
    """`value`, in the form that `cell` has."""
    if not isinstance(cell, str) or isinstance(value, str):
        return value
    if _RANGES.fullmatch(cell.strip()):
        return ",".join(":".join(map(str, entity)) for entity in value)
    if _NUMPY.fullmatch(cell.strip()):
        return "[" + " ".join(map(repr, value)) + "]"
    if isinstance(value, list) and isinstance(parsed(cell), str):
        return " ".join(map(str, value))
    return json.dumps(value, ensure_ascii=False)
