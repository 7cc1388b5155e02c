"""The Python API for a trained model."""

import dataclasses
import logging
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from rbm_tf.config.plugins import named_modules
from rbm_tf.errors import RbmError
from rbm_tf.inference.module import ROWS_AT_ONCE, ServingModule
from rbm_tf.inference.options import Keep, Options, checked_texts, phrases_by_text
from rbm_tf.inference.request import Answers
from rbm_tf.models.model import Model
from rbm_tf.ops.backend import Backend
from rbm_tf.ops.backend_choice import resolve
from rbm_tf.progress import in_chunks
from rbm_tf.storage.model import load_model
from rbm_tf.storage.model_directory import BUNDLED, ModelDirectory
from rbm_tf.text.tokenizer import to_tensor

Result = TypeVar("Result")

# One call's small ops and strings leave cores idle, which a second call's products fill.
_CALLS_AT_ONCE = 2

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Paraphrase:
    """One rewording. `score` runs from 0 to 1, and higher is better."""

    text: str
    score: float


class Paraphrases(list[Paraphrase]):
    """One input's paraphrases, best first.

    Attributes:
        reason: why there are none, or None.
        truncated: whether the input or a paraphrase passed the model's length limit.
    """

    reason: str | None = None
    truncated: bool = False


class Paraphraser:
    """A trained model.

    >>> paraphraser = Paraphraser.load()
    >>> [best, *others] = paraphraser.paraphrase(["How far is Oslo from Lima?"])[0]
    """

    def __init__(self, model: Model, backend: Backend, *, warn_of_cuts: bool = True):
        """For the package's own use: call `load` or `rbm_tf.train`."""
        self._module = ServingModule(model, backend)
        self._warn_of_cuts = warn_of_cuts

    @classmethod
    def load(
        cls,
        model_dir: str | os.PathLike[str] | None = None,
        *,
        stage: str | None = None,
        backend: str = "auto",
        plugins: Iterable[str] = (),
    ) -> "Paraphraser":
        """Loads a model directory.

        Args:
            model_dir: what `rbm train` or `rbm_tf.train` wrote. By default, the bundled model.
            stage: take the generator as this stage left it, such as "pretrain".
            backend: "auto", "reference", "xla" or "native".
            plugins: the modules that the model's own networks, if it has any, may come from.
        """
        directory = ModelDirectory(BUNDLED if model_dir is None else model_dir)
        return cls(load_model(directory, stage, plugins=named_modules(plugins)), resolve(backend))

    def paraphrase(
        self,
        texts: Iterable[str],
        n: int = 3,
        *,
        keep: Keep = (),
        min_score: float | None = None,
        novelty: float | None = None,
        beam_size: int | None = None,
        sample: bool = False,
        temperature: float = 1.0,
        top_k: int = 0,
        seed: int = 0,
        avoid: Iterable[str] = (),
        length: str | None = None,
    ) -> list[Paraphrases]:
        """Up to `n` distinct paraphrases of each text. Batch-mates change no answer.

        Args:
            texts: sentences as people type them.
            n: the most paraphrases for one text.
            keep: phrases that must stay whole wherever they occur; or a list of them for each text.
            avoid: words or phrases that no paraphrase may hold, in any case.
            length: "shorter" or "longer", in words, than the text.
            min_score: leave out paraphrases that score below this. The model's own by default.
            novelty: from 0 to 1, how far to stray from the input. The model's own by default.
            beam_size: the model's own by default; widened as far as `n` needs.
            sample: draw at random rather than search. The settings below are for this.
            temperature: above 1 strays further, below 1 stays closer to the likeliest words.
            top_k: draw only from this many likeliest words; 0 for all.
            seed: the same seed and text give the same samples.
        """
        texts = checked_texts("texts", texts)
        options = Options(
            n,
            min_score,
            novelty,
            beam_size,
            sample,
            temperature,
            top_k,
            seed,
            checked_texts("avoid", avoid),
            length,
        )
        options.warn_of_idle()
        phrases = phrases_by_text(keep, texts)
        self._module.model.require_generator()

        def answer(chunk: list[int]) -> Answers:
            text, kept = (to_tensor([column[i] for i in chunk]) for column in (texts, phrases))
            return self._module.answer(text, options, kept)

        rows = int(self._module.candidate_count(int(n), bool(sample), int(beam_size or 0)))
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

    def score(self, sources: Iterable[str], targets: Iterable[str]) -> list[float]:
        """For each pair, the evaluator's probability that the two mean the same."""
        sides = checked_texts("sources", sources), checked_texts("targets", targets)
        if len(sides[0]) != len(sides[1]):
            raise RbmError(f"there are {len(sides[0])} sources but {len(sides[1])} targets")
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


def best_texts(paraphraser: Paraphraser, texts: Iterable[str]) -> list[str]:
    """The output that scores are taken on: the best paraphrase, or the input if there is none."""
    texts = list(texts)
    distinct = list(dict.fromkeys(texts))
    answers = dict(zip(distinct, paraphraser.paraphrase(distinct, n=1), strict=True))
    return [answers[text][0].text if answers[text] else text for text in texts]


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
