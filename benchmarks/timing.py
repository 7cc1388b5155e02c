"""What every measuring process does, ours or a peer's. It needs only the standard library."""

import json
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

Input = TypeVar("Input")


def median_seconds(work: Callable[[Input], object], inputs: Sequence[Input]) -> float:
    """The median time of `work` on each input, after a first call that is not counted."""
    work(inputs[0])
    times = []
    for item in inputs:
        started = time.perf_counter()
        work(item)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def bulk_and_single(
    work: Callable[[list[Input]], list[Any]], rows: list[Input], singles: int
) -> dict[str, Any]:
    """The time of one warm call on all `rows`, its outputs, and the median time of the first
    `singles` rows alone."""
    work(rows[:8])
    started = time.perf_counter()
    result = {"outputs": work(rows), "seconds": time.perf_counter() - started}
    if singles:
        result["single"] = median_seconds(lambda row: work([row]), rows[:singles])
    return result


def peak_megabytes() -> float:
    """This process's largest resident size so far. Unlike getrusage's, it is not inherited."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024


def serve(measurements: dict[str, Callable[..., dict[str, Any]]]) -> None:
    """Runs the measurement named on the command line, with arguments and results as JSON."""
    result = measurements[sys.argv[1]](**json.load(sys.stdin))
    print("\n" + json.dumps({"megabytes": peak_megabytes(), **result}))
