"""Prints answers, each on one line."""

import json
import re

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def one_line(text: str) -> str:
    """`text` without the tabs, line breaks and escapes that would act on a terminal or a table."""
    return _CONTROL_CHARACTERS.sub(" ", text)


def print_json(record: dict[str, object]) -> None:
    """Prints one line, even for a reader that also ends lines at Unicode's separators."""
    line = json.dumps(record, ensure_ascii=False)
    print(_CONTROL_CHARACTERS.sub(lambda match: f"\\u{ord(match[0]):04x}", line))
