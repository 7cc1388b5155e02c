"""The Python API for a trained model."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rbm_tf.config.plugins import named_modules
from rbm_tf.errors import RbmError
from rbm_tf.inference.answers import Paraphrases
from rbm_tf.inference.module import ServingModule
from rbm_tf.inference.options import Keep, Options, checked_texts, phrases_by_text
from rbm_tf.inference.processes import Delegate, Reference, open_runner, shared_runner
from rbm_tf.inference.runner import Runner
from rbm_tf.models.model import Model
from rbm_tf.ops.backend import Backend
from rbm_tf.storage.model_directory import ModelDirectory, is_shipped


class Paraphraser:
    """A trained model.

    >>> paraphraser = Paraphraser.load()
    >>> [best, *others] = paraphraser.paraphrase(["How far is Oslo from Lima?"])[0]
    """

    def __init__(self, model: Model, backend: Backend, *, warn_of_cuts: bool = True):
        """For the package's own use: call `load` or `rbm_tf.train`."""
        self._reference: Reference | None = None
        # By process. A forked one keeps its parent's too, since to free it would hang.
        self._runners: dict[int, Runner | Delegate] = {
            os.getpid(): Runner(ServingModule(model, backend), warn_of_cuts)
        }

    @classmethod
    def load(
        cls,
        model_dir: str | os.PathLike[str] | None = None,
        *,
        stage: str | None = None,
        backend: str = "auto",
        plugins: Iterable[str] = (),
        precision: str = "auto",
    ) -> "Paraphraser":
        """Loads a model directory.

        Args:
            model_dir: what `rbm train` or `rbm_tf.train` wrote, or "best" for the larger shipped
                model. By default, the bundled model.
            stage: take the generator as this stage left it, such as "pretrain".
            backend: "auto", "reference", "xla" or "native".
            plugins: the modules that the model's own networks, if it has any, may come from.
            precision: "int8" for speed, "float32" for exact answers, or "auto": the model's own.
        """
        path: Path | str = "bundled"
        if model_dir is not None:
            path = str(model_dir) if is_shipped(model_dir) else Path(model_dir)
        modules = frozenset(named_modules(plugins))
        return cls._open(Reference(path, stage, backend, modules, precision))

    @classmethod
    def _open(cls, reference: Reference) -> "Paraphraser":
        loaded, path = cls.__new__(cls), reference.model_dir
        loaded._runners = {os.getpid(): open_runner(reference)}
        if isinstance(path, Path):
            reference = reference._replace(model_dir=path.absolute())
        loaded._reference = reference
        return loaded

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
        return self._runner().paraphrase(texts, phrases, options)

    def score(self, sources: Iterable[str], targets: Iterable[str]) -> list[float]:
        """For each pair, the evaluator's probability that the two mean the same."""
        sides = checked_texts("sources", sources), checked_texts("targets", targets)
        if len(sides[0]) != len(sides[1]):
            raise RbmError(f"there are {len(sides[0])} sources but {len(sides[1])} targets")
        return self._runner().score(*sides)

    def _runner(self) -> Runner | Delegate:
        if os.getpid() not in self._runners:
            assert self._reference
            self._runners[os.getpid()] = shared_runner(self._reference)
        return self._runners[os.getpid()]

    def __getstate__(self) -> dict[str, Any]:
        """A copy holds no weights, and loads them when it is first used."""
        return vars(self) | {"_runners": {}}


def load_for_a_command(
    model_dir: str,
    plugins: Iterable[str],
    stage: str | None = None,
    backend: str = "auto",
    precision: str = "auto",
) -> Paraphraser:
    """`Paraphraser.load` through the user's cache, for a process that does nothing else."""
    path, modules = ModelDirectory(model_dir).path, frozenset(named_modules(plugins))
    return Paraphraser._open(Reference(path, stage, backend, modules, precision, True))


def best_texts(paraphraser: Paraphraser, texts: Iterable[str]) -> list[str]:
    """The output that scores are taken on: the best paraphrase, or the input if there is none."""
    texts = list(texts)
    distinct = list(dict.fromkeys(texts))
    answers = dict(zip(distinct, paraphraser.paraphrase(distinct, n=1), strict=True))
    return [answers[text][0].text if answers[text] else text for text in texts]
