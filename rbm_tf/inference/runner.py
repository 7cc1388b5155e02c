"""Runs a model's graphs on Python's lists, in batches of like length."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from rbm_tf.inference.answers import Paraphrase, Paraphrases
from rbm_tf.inference.graphs import Graphs
from rbm_tf.inference.options import Options
from rbm_tf.inference.request import Answers
from rbm_tf.models.model import lacking
from rbm_tf.progress import in_chunks
from rbm_tf.text.tokenizer import to_tensor

Result = TypeVar("Result")

# One call's small ops and strings leave cores idle, which a second call's products fill.
_CALLS_AT_ONCE = 2

logger = logging.getLogger(__name__)


class Runner:
    def __init__(self, graphs: Graphs, warn_of_cuts: bool = True):
        self._graphs = graphs
        self._warn_of_cuts = warn_of_cuts

    def paraphrase(
        self, texts: list[str], phrases: list[str], options: Options
    ) -> list[Paraphrases]:
        """`phrases` has those to keep for each text, one on each line."""
        if "generator" not in self._graphs.parts:
            raise lacking("generator")

        def answer(chunk: list[int]) -> Answers:
            text, kept = (to_tensor([column[i] for i in chunk]) for column in (texts, phrases))
            return self._graphs.answer(text, options, kept)

        rows = int(
            self._graphs.candidate_count(
                int(options.n), bool(options.sample), int(options.beam_size or 0)
            )
        )
        results = [Paraphrases() for _ in texts]
        at_once = max(self._graphs.rows_at_once // rows, 1)
        for chunk, answers in _map_by_size(answer, list(map(len, texts)), at_once):
            by_row = zip(chunk, *(field.numpy().tolist() for field in answers), strict=True)
            for index, paraphrases, scores, count, reason, truncated in by_row:
                found = results[index]
                found.extend(map(Paraphrase, map(bytes.decode, paraphrases[:count]), scores))
                found.reason, found.truncated = reason.decode() or None, truncated
        sizes = self._graphs.config.generator
        self._report_cuts(
            sum(found.truncated for found in results),
            f"reads {sizes.max_source_length} tokens and writes {sizes.max_target_length}",
        )
        return results

    def score(self, *sides: list[str]) -> list[float]:
        if "evaluator" not in self._graphs.parts:
            raise lacking("evaluator")
        results = [0.0] * len(sides[0])
        score, truncated = self._graphs.graph("score"), 0
        for chunk, (scores, cut) in _map_by_size(
            lambda chunk: score(*(to_tensor([x[i] for i in chunk]) for x in sides)),
            [len(source) + len(target) for source, target in zip(*sides, strict=True)],
            self._graphs.pairs_at_once,
        ):
            for index, found in zip(chunk, scores.numpy().tolist(), strict=True):
                results[index] = found
            truncated += cut.numpy().sum()
        limit = self._graphs.config.evaluator.max_length
        self._report_cuts(truncated, f"reads {limit} tokens")
        return results

    def _report_cuts(self, count: int, limits: str) -> None:
        if count and self._warn_of_cuts:
            logger.warning(
                "the model %s at most, which is too few for %d of the rows", limits, count
            )


def _map_by_size(
    work: Callable[[list[int]], Result], sizes: list[int], chunk_size: int
) -> list[tuple[list[int], Result]]:
    """`work` for indices in groups of like size, so that little is padding."""
    order = sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True)
    chunks = list(in_chunks(order, chunk_size))
    if len(chunks) == 1:
        return [(order, work(order))]
    with ThreadPoolExecutor(_CALLS_AT_ONCE) as pool:
        return list(zip(chunks, pool.map(work, chunks), strict=True))
