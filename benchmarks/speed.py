"""Measures rbm_tf and its baselines in one run, and prints the tables of docs/speed.md.

  python -m benchmarks.speed --model_dir=runs/benchmark --peers=runs/peers/bin/python

Each measurement has a process of its own, so that its peak memory is its own. Linux only.
"""

import functools
import os
import random
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from absl import app, flags

from benchmarks.measuring import Result, measure
from benchmarks.timing import median_seconds
from rbm_tf.data.prepared import read_splits
from rbm_tf.storage.model_directory import ModelDirectory

MODEL_DIR = flags.DEFINE_string("model_dir", None, "A model with an evaluator.", required=True)
PEERS = flags.DEFINE_string("peers", None, "The Python that has the peers installed.")
TABLES = flags.DEFINE_list("tables", "rollouts,scaling,pretraining", "What to measure.")
REPEATS = flags.DEFINE_integer("repeats", 5, "Timed batches; slow measurements take fewer.", 1)

Row = tuple[str, Result]


class Benchmark:
    """Each method yields a table's rows. The others are set against the first."""

    def __init__(self, model_dir: str, peers: str | None, repeats: int):
        self._peers, self._repeats = peers, repeats
        self._ours = functools.partial(measure, sys.executable, "ours", model_dir=model_dir)
        splits = read_splits(ModelDirectory(model_dir).data)
        self._pairs = [list(pair[:2]) for pair in splits.train if pair.is_paraphrase][:20_000]
        self._texts = [pair.source for pair in splits.validation if pair.is_paraphrase]

    def rollouts(self) -> Iterator[Row]:
        timed = functools.partial(self._ours, "q_values", batches=self._batches(80, self._repeats))
        for method in ("textbook", "xla", "reference", "native"):
            yield method, timed(method=method)

    def scaling(self) -> Iterator[Row]:
        timed = functools.partial(self._ours, "q_values", method="native", count_flops=False)
        batches = self._batches(80, min(self._repeats, 3))
        yield "the paper's sizes", timed(batches=batches)
        yield "batch 800", timed(batches=self._batches(800, len(batches)))
        yield "N = 40", timed(batches=batches, rollouts=40)
        yield "vocabulary 50,000", timed(batches=batches, vocabulary_size=50_000)
        long = [[" ".join(group) for group in zip(*self._batches(80, 10), strict=True)]]
        yield "64 words in", timed(batches=long * len(batches), max_length=64)
        yield "64 words in and out", timed(batches=long, max_length=64, never_end=True)
        steps = self._repeats
        yield "a whole training step", self._ours("reinforcement", pairs=self._pairs, steps=steps)

    def pretraining(self) -> Iterator[Row]:
        from rbm_tf.text.tokenizer import split_words

        sizes = {"batch_size": 128, "steps": 12, "windows": min(self._repeats, 5)}
        cut = [" ".join(words[:20]) for words, _ in split_words([*np.ravel(self._pairs)])]
        tokenized = list(zip(cut[::2], cut[1::2], strict=True))
        yield "OpenNMT-py", self._peer("opennmt_copy", "pretraining", pairs=tokenized, **sizes)
        yield "rbm_tf", self._ours("pretraining", pairs=self._pairs, **sizes)

    def _peer(self, module: str, function: str, **arguments: Any) -> Result:
        if not self._peers:
            raise app.UsageError("this table needs --peers; `make benchmark` sets that up")
        return measure(self._peers, f"peers.{module}", function, **arguments)

    def _batches(self, size: int, count: int) -> list[list[str]]:
        rng = random.Random(1)
        return [rng.sample(self._texts, size) for _ in range(count)]


def _matmul_peak() -> float:
    """FLOP/s of NumPy's float32 product of two large matrices."""
    size = 3072
    matrix = np.random.default_rng(0).random((size, size), np.float32)
    return 2 * size**3 / median_seconds(lambda _: matrix @ matrix, range(5))


def _print_table(rows: Iterator[Row], peak: float) -> None:
    print("| | ms | Speed against the first row | Share of matmul peak | Peak MB | |")
    print("|---|--:|--:|--:|--:|---|")
    baseline = None
    for name, result in rows:
        seconds, flops, megabytes = (
            result.pop(key, 0) for key in ("seconds", "flops", "megabytes")
        )
        baseline = baseline or seconds
        share = f"{flops / seconds / peak:.0%}" if flops else ""
        notes = ", ".join(
            f"{k} {round(v, 3) if isinstance(v, float) else v}" for k, v in result.items()
        )
        print(
            f"| {name} | {1000 * seconds:,.1f} | {baseline / seconds:.3g}× | {share}"
            f" | {megabytes:,.0f} | {notes} |",
            flush=True,
        )


def main(_: list[str]) -> None:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    benchmark = Benchmark(MODEL_DIR.value, PEERS.value, REPEATS.value)
    peak = _matmul_peak()
    print(f"Matmul peak: {peak / 1e9:.0f} GFLOP/s on {len(os.sched_getaffinity(0))} cores")
    for table in TABLES.value:
        print(f"\n## {table}\n")
        _print_table(getattr(benchmark, table)(), peak)


if __name__ == "__main__":
    app.run(main)
