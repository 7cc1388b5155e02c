"""Runs a model's graphs on Python's lists, in batches of like length."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from rbm_tf.inference.answers import Paraphrase, Paraphrases
from rbm_tf.inference.module import ROWS_AT_ONCE, ServingModule
from rbm_tf.inference.options import Options
from rbm_tf.inference.request import Answers
from rbm_tf.models.model import Model
from rbm_tf.ops.backend import Backend
from rbm_tf.progress import in_chunks
from rbm_tf.text.tokenizer import to_tensor

Result = TypeVar("Result")

# One call's small ops and strings leave cores idle, which a second call's products fill.
_CALLS_AT_ONCE = 2

logger = logging.getLogger(__name__)


class Runner:
    def __init__(self, model: Model, backend: Backend, warn_of_cuts: bool = True):
        self._module = ServingModule(model, backend)
        self._warn_of_cuts = warn_of_cuts

    def paraphrase(
        self, texts: list[str], phrases: list[str], options: Options
    ) -> list[Paraphrases]:
        """`phrases` has those to keep for each text, one on each line."""
        self._module.model.require_generator()

        def answer(chunk: list[int]) -> Answers:
            text, kept = (to_tensor([column[i] for i in chunk]) for column in (texts, phrases))
            return self._module.answer(text, options, kept)

        rows = int(
            self._module.candidate_count(
                int(options.n), bool(options.sample), int(options.beam_size or 0)
            )
        )
        results = [Paraphrases() for _ in texts]
        for chunk, answers in _map_by_size(answer, list(map(len, texts)), ROWS_AT_ONCE // rows):
            by_row = zip(chunk, *(field.numpy().tolist() for field in answers), strict=True)
            for index, paraphrases, scores, count, reason, truncated in by_row:
                found = results[index]
                found.extend(map(Paraphrase, map(bytes.decode, paraphrases[:count]), scores))
                found.reason, found.truncated = reason.decode() or None, truncated
        sizes = self._module.model.config.generator
        self._report_cuts(
            sum(found.truncated for found in results),
            f"reads {sizes.max_source_length} tokens and writes {sizes.max_target_length}",
        )
        return results

    def score(self, *sides: list[str]) -> list[float]:
        self._module.model.require_evaluator()
        results = [0.0] * len(sides[0])
        truncated = 0
        for chunk, (scores, cut) in _map_by_size(
            lambda chunk: self._module.score(*(to_tensor([x[i] for i in chunk]) for x in sides)),
            [len(source) + len(target) for source, target in zip(*sides, strict=True)],
            ROWS_AT_ONCE // 2,
        ):
            for index, score in zip(chunk, scores.numpy().tolist(), strict=True):
                results[index] = score
            truncated += cut.numpy().sum()
        limit = self._module.model.config.evaluator.max_length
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
