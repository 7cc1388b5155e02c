"""What the training loop needs from a stage."""

import abc
import itertools
import logging
import math
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from rbm_tf.config import StageConfig, StageName
from rbm_tf.data.batches import Batch, Batches
from rbm_tf.data.pairs import Pair
from rbm_tf.ops import random
from rbm_tf.ops.backend import resolve
from rbm_tf.ops.compilation import graph_function
from rbm_tf.storage.manifest import Part
from rbm_tf.storage.model import Model
from rbm_tf.training.optimizer import Optimizer
from rbm_tf.training.summaries import Summaries

Metrics = dict[str, tf.Tensor]

logger = logging.getLogger(__name__)


class Stage(abc.ABC):
    """One objective for one network."""

    name: ClassVar[StageName]
    part: ClassVar[Part]
    objective: ClassVar[str]  # the validation score that picks the best weights
    higher_is_better: ClassVar[bool] = True

    def __init__(
        self,
        model: Model,
        settings: StageConfig,
        train: Sequence[Pair],
        validation: Sequence[Pair],
        max_lengths: tuple[int, int],
    ):
        self.model = model
        self.settings = settings
        self.backend = resolve(model.config.backend)
        batching = settings.batch_size, max_lengths, self.backend == "xla"
        self.train = Batches(train, *batching)
        if self.train.cut_count:
            logger.warning(
                "%s: %d of %d training pairs are longer than the %s's limits, and are cut",
                self.name,
                self.train.cut_count,
                len(train),
                self.part,
            )
        self.validation = Batches(_subset(validation, settings.validation_examples), *batching)
        self.total_steps = settings.steps or math.ceil(settings.epochs * self.train.steps_per_epoch)
        self.optimizer = Optimizer(model.network(self.part), settings)
        validation_batches = self.validation.for_validation()
        self._validation_batches = list(validation_batches)
        self._batch_spec = validation_batches.element_spec
        self.train_step = self.graph(self._keyed_step, tf.TensorSpec([], tf.int64))

    @abc.abstractmethod
    def update(self, batch: Batch, keys: tf.Tensor) -> Metrics:
        """Takes one step. `keys` [batch] are its only source of randomness."""

    @abc.abstractmethod
    def validate(self) -> dict[str, float]:
        """Scores on the validation pairs, the objective among them."""

    @abc.abstractmethod
    def illustrate(self, summaries: Summaries, step: int) -> None:
        """Shows what the network now does with a few validation pairs."""

    def graph(self, function: Callable[..., Any], *other_inputs: tf.TensorSpec) -> Any:
        """`function(batch, ...)` as a graph that is traced once, whatever the batch's shape."""
        return graph_function(function, [self._batch_spec, *other_inputs], self.backend)

    def over_validation(self, function: Callable[[Batch], Metrics]) -> dict[str, np.ndarray]:
        """Joins the [batch] results of `function` over all validation pairs."""
        results = [function(batch) for batch in self._validation_batches]
        return {name: np.concatenate([result[name] for result in results]) for name in results[0]}

    def first_validation_pairs(self, count: int) -> Batch:
        return self.validation.take(
            tf.range(min(count, len(self.validation.pairs)), dtype=tf.int64)
        )

    def _keyed_step(self, batch: Batch, step: tf.Tensor) -> Metrics:
        key = random.fold(random.fold(self.model.config.seed, self.name), step)
        return self.update(batch, random.split(key, tf.size(batch.labels)))


def _subset(pairs: Sequence[Pair], limit: int) -> list[Pair]:
    """About `limit` pairs with each kind among them: shuffled, as a file may be sorted, but
    always the same."""
    shuffled = [pairs[index] for index in np.random.default_rng(0).permutation(len(pairs))]
    chosen = shuffled[:limit]
    other_kind = (p for p in shuffled if p.is_paraphrase != chosen[0].is_paraphrase)
    if all(pair.is_paraphrase == chosen[0].is_paraphrase for pair in chosen):
        chosen += itertools.islice(other_kind, 1)
    return chosen
