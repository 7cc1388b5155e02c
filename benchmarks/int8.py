"""Measures int8 inference and its peers in one run, and prints its tables of docs/speed.md.

  python -m benchmarks.int8 --peers=runs/peers/bin/python

benchmarks/int8.mk makes the models and the data. Linux only.
"""

import functools
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from absl import app, flags

from benchmarks.measuring import Result, measure
from rbm_tf.data.prepared import read_splits
from rbm_tf.storage.model_directory import SHIPPED

FOLDER = flags.DEFINE_string("folder", "runs/int8", "Where the models are.")
QUORA = flags.DEFINE_string("quora", "runs/data/quora2", "Prepared Quora pairs.")
CORPUS = flags.DEFINE_string("corpus", "runs/best/data/writer-1", "The prepared synthetic corpus.")
PEERS = flags.DEFINE_string("peers", None, "The Python that has the peers.", required=True)
TURNS = flags.DEFINE_integer("turns", 3, "How often each side of a race runs.", 1)
TABLES = flags.DEFINE_list(
    "tables",
    "products,transformers,evaluator,pointer,cost,commands,shipped,latency",
    "What to measure.",
)

_TRANSFORMERS = ("bart-base", "flan-t5-small")
_SENTENCES, _SINGLES, _PAIRS = 512, 30, 2000
_SHAPES = [[4, 768, 3072], [128, 768, 3072], [128, 3072, 768], [512, 384, 384]]
_RBM = [sys.executable, "-m", "rbm_tf"]

Row = Sequence[object]
_ours = functools.partial(measure, sys.executable, "inference")


class Benchmark:
    """Each public method yields a table's heading, and then its rows."""

    def __init__(self, scratch: Path):
        self._scratch, self._models = scratch, Path(FOLDER.value)
        self._peer = functools.partial(measure, PEERS.value, "peers.same_weights")
        quora = list(read_splits(QUORA.value).validation)
        random.Random(1).shuffle(quora)
        self._pairs = [list(pair[:2]) for pair in quora[:_PAIRS]]
        self._sets = {
            "corpus": _references(read_splits(CORPUS.value).validation),
            "Quora": _references(quora),
        }
        self._texts = list(self._sets["Quora"])

    def products(self) -> Iterator[Row]:
        yield ["Library", *("×".join(map(str, shape)) for shape in _SHAPES)]
        for library in ("rbm_tf", "oneDNN", "XNNPACK", "FBGEMM"):
            seconds = _ours("products", library=library, shapes=_SHAPES)["each"]
            yield [library, *(f"{1000 * x:.2f}" for x in seconds)]

    def transformers(self) -> Iterator[Row]:
        yield ["Model", "System", "Bulk, s", "Speed", "One, ms", "Speed", "Words", "Note"]
        for name in _TRANSFORMERS:
            model, folder = str(self._models / name), str(self._scratch / name)
            self._peer("convert", model_dir=model, part="generator", folder=folder)
            work = {"texts": self._texts, "singles": _SINGLES}
            ours = functools.partial(_ours, "decoding", model_dir=model, **work)
            theirs = functools.partial(self._peer, "decoding", folder=folder, tag="3:", **work)
            size, peer, own = _race(theirs, ours, (16, 64))
            rows = {
                "CTranslate2": peer | {"note": f"{peer['version']}, batch {size}"},
                "CTranslate2, shortlist": theirs(batch_size=size, frequent_share=1 / 8),
                "rbm_tf": own,
                "rbm_tf, no shortlist": ours(shortlist=False),
            }
            if _has_vnni():
                with mock.patch.dict(os.environ, RBM_VNNI="0"):
                    rows["rbm_tf, no VNNI"] = ours()
            for system, x in rows.items():
                words = statistics.fmean(len(text.split()) for text in x["outputs"])
                yield [name, system, *_times(x, peer), f"{words:.1f}", x.get("note", "")]

    def evaluator(self) -> Iterator[Row]:
        yield ["System", "Seconds", "Speed", "Mean error", "Verdicts changed"]
        model, folder = str(self._models / _TRANSFORMERS[0]), str(self._scratch / "evaluator")
        self._peer("convert", model_dir=model, part="evaluator", folder=folder)
        ours = functools.partial(_ours, "scoring", model_dir=model, pairs=self._pairs)
        theirs = functools.partial(self._peer, "scoring", folder=folder, pairs=self._pairs)
        size, peer, own = _race(theirs, ours, (8, 32))
        exact = ours(precision="float32")
        rows = {f"ONNX Runtime {peer['version']}, batch {size}": peer, "rbm_tf": own}
        for system, x in (rows | {"rbm_tf, float32": exact}).items():
            scores, wanted = np.array(x["outputs"]), np.array(exact["outputs"])
            changed = np.mean((scores > 0.5) != (wanted > 0.5))
            yield [
                system,
                *_times(x, peer),
                f"{np.abs(scores - wanted).mean():.3f}",
                f"{changed:.1%}",
            ]

    def pointer(self) -> Iterator[Row]:
        from rbm_tf.text.tokenizer import join_words

        yield ["System", "Bulk, s", "Speed", "One, ms", "Speed"]
        work = {"model_dir": str(self._models / "pointer"), "singles": _SINGLES}
        ours = functools.partial(_ours, "decoding", texts=self._texts, **work)
        exact = ours(int8=False)
        length = round(statistics.fmean(len(x.split()) for x in join_words(exact["outputs"])))
        peer = functools.partial(
            measure, PEERS.value, "peers.t5_ctranslate2", "decoding", beam_size=4, length=length
        )
        theirs = functools.partial(peer, folder=str(self._scratch / "t5-small"))
        _, bulk, own = _race(functools.partial(theirs, batches=[self._texts]), ours, (16, 64))
        single = theirs(batches=[[x] for x in self._texts[:_SINGLES]], batch_size=1)
        baseline = bulk | {"single": single["seconds"]}
        rows = {f"CTranslate2, {length} tokens": baseline, "rbm_tf": own, "rbm_tf, float32": exact}
        yield from ([system, *_times(x, baseline)] for system, x in rows.items())

    def cost(self) -> Iterator[Row]:
        from rbm_tf import Paraphraser
        from rbm_tf.evaluation.metrics.generation import generation_scores
        from rbm_tf.text.tokenizer import join_words

        yield ["Model", "Sentences", "Precision", "Same answer", "Evaluator", "iBLEU", "Seconds"]
        judge = Paraphraser.load(self._models / _TRANSFORMERS[0])
        models = {x: str(self._models / x) for x in (*_TRANSFORMERS, "pointer")}
        for domain, references in self._sets.items():
            texts, wanted = list(references), [*map(join_words, references.values())]
            runs: dict[tuple[str, str], Result] = {("Copy", ""): {"outputs": texts, "seconds": 0}}
            for name, model in models.items():
                decode = functools.partial(
                    _ours, "decoding", model_dir=model, texts=texts, singles=0
                )
                runs |= {(name, "float32"): decode(int8=False), (name, "int8"): decode()}
            for (name, precision), run in runs.items():
                found, exact = run["outputs"], runs.get((name, "float32"), run)["outputs"]
                same = statistics.fmean(a == b for a, b in zip(found, exact, strict=True))
                score = statistics.fmean(judge.score(texts, found))
                ibleu = generation_scores(join_words(texts), join_words(found), wanted)["ibleu"]
                figures = f"{same:.0%}", f"{score:.3f}", f"{ibleu:.2f}", f"{run['seconds']:.1f}"
                yield [name, f"{len(texts)} {domain}", precision, *figures]

    def commands(self) -> Iterator[Row]:
        yield ["Command", "Seconds", "Against the import", "MB above it"]
        (many := self._scratch / "texts.txt").write_text("\n".join(self._texts), encoding="utf-8")
        run = functools.partial(_whole_process, self._scratch / "cache")
        importing = [sys.executable, "-c", "import tensorflow"]
        bart = [*_RBM, "decode", f"--model_dir={self._models / _TRANSFORMERS[0]}"]
        commands = {"bundled": [*_RBM, "decode", self._texts[0]], "bart": [*bart, self._texts[0]]}
        results = {f"{name}, first run": run(command) for name, command in commands.items()}
        commands["import"] = importing
        turns = [{x: run(commands[x]) for x in commands} for _ in range(2 * TURNS.value - 1)]
        results |= {name: _middle([turn[name] for turn in turns]) for name in commands}
        results[f"bart, {len(self._texts)} sentences"] = run([*bart, f"--input={many}"])
        idle = results["import"]
        for name, x in results.items():
            ratio, more = x["seconds"] / idle["seconds"], x["megabytes"] - idle["megabytes"]
            yield [name, f"{x['seconds']:.1f}", f"{ratio:.2f}×", f"{more:,.0f}"]

    def shipped(self) -> Iterator[Row]:
        yield ["Bundled model", "Bulk, s", "Speed", "One, ms", "Speed", "Same first answer"]
        work: dict[str, Any] = {"texts": self._texts, "singles": _SINGLES}
        subprocess.run([*_RBM, "export", f"--output_dir={self._scratch}/export"], check=True)
        rows = {
            x: _ours("as_shipped", model_dir="bundled", precision=x, **work)
            for x in ("float32", "int8")
        }
        rows["export"] = _ours("exported", folder=f"{self._scratch}/export/1", **work)
        exact = rows["float32"]
        for name, x in rows.items():
            same = np.mean(np.array(x["outputs"]) == np.array(exact["outputs"]))
            yield [name, *_times(x, exact), f"{same:.0%}"]

    def latency(self) -> Iterator[Row]:
        yield ["System", "One, ms", "Against CTranslate2", f"{_SINGLES} at once, ms each"]
        folder = str(self._scratch / "best")
        self._peer("convert", model_dir=str(SHIPPED["best"]), part="generator", folder=folder)
        work: dict[str, Any] = {"texts": self._texts[:_SINGLES], "singles": _SINGLES}
        peer = functools.partial(self._peer, "decoding", folder=folder, tag="3:", batch_size=16)
        sides = {"CTranslate2, beam 4": peer} | {
            name: functools.partial(_ours, "as_shipped", model_dir=name, precision="int8")
            for name in SHIPPED
        }
        turns = [{name: run(**work) for name, run in sides.items()} for _ in range(TURNS.value)]
        rows = {name: _middle([turn[name] for turn in turns]) for name in sides}
        baseline = rows["CTranslate2, beam 4"]["single"]
        for name, x in rows.items():
            one, each = x["single"], x["seconds"] / _SINGLES
            yield [name, f"{1000 * one:.0f}", f"{one / baseline:.2f}×", f"{1000 * each:.0f}"]


def _references(pairs: Any) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for pair in pairs:
        if pair.is_paraphrase:
            found.setdefault(pair.source, []).append(pair.target)
    return dict(list(found.items())[:_SENTENCES])


def _race(
    theirs: Callable[..., Result], ours: Callable[[], Result], batch_sizes: tuple[int, ...]
) -> tuple[int, Result, Result]:
    """The peer's best batch size, and each side's middle turn. They take turns, as a shared
    machine's speed drifts."""
    tries = {size: theirs(batch_size=size) for size in batch_sizes}
    size = min(tries, key=lambda size: tries[size]["seconds"])
    peer, own = [tries[size]], [ours()]
    for _ in range(TURNS.value - 1):
        peer.append(theirs(batch_size=size))
        own.append(ours())
    return size, _middle(peer), _middle(own)


def _middle(turns: list[Result]) -> Result:
    timed = (key for key in ("seconds", "single", "megabytes") if key in turns[0])
    return turns[0] | {key: statistics.median(turn[key] for turn in turns) for key in timed}


def _times(result: Result, baseline: Result) -> list[str]:
    cells = [f"{result['seconds']:.2f}", f"{baseline['seconds'] / result['seconds']:.2f}×"]
    if "single" in result:
        cells += [f"{1000 * result['single']:.0f}", f"{baseline['single'] / result['single']:.2f}×"]
    return cells


def _whole_process(cache: Path, command: list[str]) -> Result:
    """GNU time starts it, since a child of this large process would inherit its peak memory."""
    started = time.perf_counter()
    process = subprocess.run(
        ["time", "--format=%M", *command],
        env=os.environ | {"RBM_CACHE_DIR": str(cache)},
        capture_output=True,
        check=True,
    )
    kilobytes = int(process.stderr.splitlines()[-1])
    return {"seconds": time.perf_counter() - started, "megabytes": kilobytes / 1024}


def _has_vnni() -> bool:
    return bool(re.search(r"avx(512)?_vnni", Path("/proc/cpuinfo").read_text()))


def main(_: list[str]) -> None:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    print(f"{len(os.sched_getaffinity(0))} cores, {'with' if _has_vnni() else 'without'} VNNI")
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(Path(scratch))
        for table in TABLES.value:
            print(f"\n## {table}\n")
            for number, row in enumerate(getattr(benchmark, table)()):
                print("|", " | ".join(map(str, row)), "|", flush=True)
                if not number:
                    print("|---" * len(row) + "|")


if __name__ == "__main__":
    app.run(main)
