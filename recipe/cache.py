"""Remembers what large models have said, since each answer takes up to a second."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from rbm_tf.files import write_text

Answer = TypeVar("Answer")


def remembered(
    path: Path, keys: Sequence[str], compute: Callable[[list[str]], Sequence[Answer]]
) -> list[Answer]:
    """The answer for each key. `compute` gets those that the JSON file lacks, each once."""

    def read() -> dict[str, Answer]:
        return json.loads(path.read_bytes()) if path.exists() else {}

    known = read()
    if new := [key for key in dict.fromkeys(keys) if key not in known]:
        computed = dict(zip(new, compute(new), strict=True))
        known = read() | computed  # Another process may have written meanwhile.
        write_text(path, json.dumps(known))
    return [known[key] for key in keys]
