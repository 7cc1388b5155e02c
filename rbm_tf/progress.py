"""Working through many items: a chunk at a time, with a bar on stderr."""

import itertools
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def in_chunks(items: Iterable[Item], size: int = 2048) -> Iterator[list[Item]]:
    """Enough items to batch well, and few enough that memory does not grow with the input."""
    iterator = iter(items)
    while chunk := list(itertools.islice(iterator, size)):
        yield chunk


def progress_bar(name: str, total: int, unit: str, initial: int = 0) -> tqdm:
    return tqdm(
        desc=name,
        total=total,
        initial=initial,
        unit=unit,
        dynamic_ncols=True,
        smoothing=0.02,
        # A log file gets a line now and then rather than ten a second.
        mininterval=0.2 if sys.stderr.isatty() else 30,
        maxinterval=60,
    )
