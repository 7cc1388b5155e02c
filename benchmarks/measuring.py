"""Runs a measurement in a process of its own, so that its peak memory is its own."""

import json
import subprocess
import sys
from typing import Any

Result = dict[str, Any]


def measure(python: str, module: str, function: str, **arguments: Any) -> Result:
    process = subprocess.run(
        [python, "-m", f"benchmarks.{module}", function],
        input=json.dumps(arguments),
        capture_output=True,
        text=True,
    )
    if process.returncode:
        sys.exit(f"{module}.{function} failed:\n{process.stderr}")
    return dict(json.loads(process.stdout.splitlines()[-1]))


def median_turn(turns: list[Result]) -> Result:
    ordered = sorted(turns, key=lambda result: result["seconds"])
    times = " ".join(f"{1000 * turn['seconds']:.1f}" for turn in turns)
    return ordered[len(ordered) // 2] | {"each turn's ms": times}
