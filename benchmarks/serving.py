"""Prints the latency and memory of an exported model under several callers at once.

  python -m benchmarks.serving serving/paraphraser/1 sentences.txt

Each caller sends one sentence, waits for the answer, and sends the next. Linux only.
"""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from absl import app, flags

from benchmarks.session_server import SessionServer
from benchmarks.timing import peak_megabytes

CALLERS = flags.DEFINE_list("callers", "1,8,32", "How many at once, fewest first.")
REQUESTS = flags.DEFINE_integer("requests", 600, "For each row of the table.", 1)


def main(arguments: list[str]) -> None:
    if len(arguments) != 3:
        raise app.UsageError("give a SavedModel and a file of sentences")
    server = SessionServer(arguments[1])
    lines = Path(arguments[2]).read_bytes().splitlines()
    texts = list(itertools.islice(itertools.cycle(lines), REQUESTS.value))

    def milliseconds(text: bytes) -> float:
        started = time.perf_counter()
        server.call("serving_default", text=[text])
        return 1000 * (time.perf_counter() - started)

    print(f"Loaded and warmed up in {peak_megabytes():,.0f} MB\n")
    print("| Callers | Median, ms | p99, ms | Requests a second | Against one caller | Peak MB |")
    print("|--:|--:|--:|--:|--:|--:|")
    first_rate = None
    for callers in map(int, CALLERS.value):
        started = time.perf_counter()
        with ThreadPoolExecutor(callers) as pool:
            median, p99 = np.percentile(list(pool.map(milliseconds, texts)), [50, 99])
        rate = len(texts) / (time.perf_counter() - started)
        first_rate = first_rate or rate
        figures = f"{median:,.0f} | {p99:,.0f} | {rate:.0f} | {rate / first_rate:.1f}×"
        print(f"| {callers} | {figures} | {peak_megabytes():,.0f} |", flush=True)


if __name__ == "__main__":
    app.run(main)
