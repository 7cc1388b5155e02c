"""What the training loop needs from a stage."""

import abc
import itertools
from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np
import tensorflow as tf

from rbm_tf.config.settings import Part, StageConfig, StageName
from rbm_tf.data.batches import Batch
from rbm_tf.data.pairs import Pair
from rbm_tf.models.model import Model
from rbm_tf.training.engine.learner import Learner, Metrics
from rbm_tf.training.engine.summaries import Summaries


class Stage(Learner):
    """A learner with a length, and with validation to pick its best weights."""

    name: ClassVar[StageName]
    companion: ClassVar[Part | None] = None  # a second network, whose latest weights are kept
    select_by: str  # a validation score, or "last"

    def __init__(
        self,
        model: Model,
        settings: StageConfig,
        train: Sequence[Pair],
        validation: Sequence[Pair],
        max_lengths: tuple[int, int] | None = None,
    ):
        super().__init__(model, settings, train, max_lengths)
        self.settings = settings
        self.total_steps = settings.total_steps(len(train))
        self.length = self.total_steps  # the companion's steps included
        self.validation = self.batches(_subset(validation, settings.validation_examples))
        self._validation_batches = list(self.validation.for_validation())

    @abc.abstractmethod
    def validate(self) -> dict[str, float]:
        """Scores on the validation pairs, `select_by` among them."""

    @abc.abstractmethod
    def illustrate(self, summaries: Summaries, step: int) -> None:
        """Shows what the network now does with a few validation pairs."""

    def validates_after(self, steps: int) -> bool:
        return steps % self.settings.validate_every == 0

    def over_validation(self, function: Callable[[Batch], Metrics]) -> dict[str, np.ndarray]:
        """Joins the [batch] results of `function` over all validation pairs."""
        results = [function(batch) for batch in self._validation_batches]
        return {name: np.concatenate([result[name] for result in results]) for name in results[0]}

    def first_validation_pairs(self, count: int) -> Batch:
        return self.validation.take(
            tf.range(min(count, len(self.validation.pairs)), dtype=tf.int64)
        )


def _subset(pairs: Sequence[Pair], limit: int) -> list[Pair]:
    """About `limit` pairs with each kind among them: shuffled, as a file may be sorted, but
    always the same."""
    shuffled = [pairs[index] for index in np.random.default_rng(0).permutation(len(pairs))]
    chosen = shuffled[:limit]
    other_kind = (p for p in shuffled if p.is_paraphrase != chosen[0].is_paraphrase)
    if all(pair.is_paraphrase == chosen[0].is_paraphrase for pair in chosen):
        chosen += itertools.islice(other_kind, 1)
    return chosen
