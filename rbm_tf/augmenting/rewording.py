"""Asks the model for the paraphrases of examples."""

import dataclasses
from collections.abc import Callable
from typing import TYPE_CHECKING

from rbm_tf.augmenting.entities import Entities
from rbm_tf.augmenting.job import Job
from rbm_tf.config.settings import MAX_CANDIDATES

if TYPE_CHECKING:
    from rbm_tf.inference.paraphraser import Paraphraser, Paraphrases

# Beyond the `n` that are wanted, since some will be dropped.
_SPARE_PARAPHRASES = 2

# An example's paraphrases depend on no other example.
Reword = Callable[[list[Entities]], list["Paraphrases"]]


def rewording(paraphraser: "Paraphraser", job: Job) -> Reword:
    options = dataclasses.asdict(job.options)
    options["n"] = min(job.options.n + _SPARE_PARAPHRASES, MAX_CANDIDATES)
    if (job.swap_entities or job.check) and not job.options.sample:
        options["seed"] = 0  # It has a use here, so the search must not warn that it is idle.

    def reword(sources: list[Entities]) -> list["Paraphrases"]:
        keep = [[*source.phrases, *job.keep] for source in sources]
        return paraphraser.paraphrase([source.plain for source in sources], keep=keep, **options)

    return reword


def remembering(reword: Reword) -> Reword:
    """The same, but no example is reworded twice."""
    answers: dict[tuple[str, ...], Paraphrases] = {}

    def recall(sources: list[Entities]) -> list["Paraphrases"]:
        keys = [(source.plain, *source.phrases) for source in sources]
        if new := {key: x for key, x in zip(keys, sources, strict=True) if key not in answers}:
            answers.update(zip(new, reword(list(new.values())), strict=True))
        return [answers[key] for key in keys]

    return recall
