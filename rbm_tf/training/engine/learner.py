"""Trains one network on one objective, a step at a time."""

import abc
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

import tensorflow as tf

from rbm_tf.config.settings import OptimizerConfig, Part
from rbm_tf.data.batches import BATCH_SPEC, Batch, Batches
from rbm_tf.data.pairs import Pair
from rbm_tf.errors import RbmError
from rbm_tf.models.model import Model
from rbm_tf.ops import precision, random
from rbm_tf.ops.backend_choice import resolve
from rbm_tf.ops.compilation import graph_function
from rbm_tf.progress import in_chunks
from rbm_tf.training.engine.optimizer import Optimizer, learning_rate
from rbm_tf.training.engine.replicas import Gradient, Replicas

Metrics = dict[str, tf.Tensor]

logger = logging.getLogger(__name__)


class Learner(abc.ABC):
    """A step depends on the seed, the learner's name, the step's number and the weights alone."""

    name: ClassVar[str]
    part: ClassVar[Part]
    total_steps: int

    def __init__(
        self,
        model: Model,
        settings: OptimizerConfig,
        train: Sequence[Pair],
        max_lengths: tuple[int, int] | None = None,
    ):
        """`max_lengths` are those of a source and a target; by default, the generator's."""
        self.model = model
        self.backend = resolve(model.config.backend)
        sizes = model.config.generator
        self._max_lengths = max_lengths or (sizes.max_source_length, sizes.max_target_length)
        self._optimizer_settings = settings
        self.train = self.batches(train)
        if cut_count := self._cut_count():
            logger.warning(
                "%s: %d of %d training pairs are longer than the model's limits, and are cut",
                self.name,
                cut_count,
                len(train),
            )
        self.replicas = Replicas()
        if self.train.batch_size < self.replicas.count:
            raise RbmError(
                f"{self.name}: {self.replicas.count} replicas cannot share a batch of"
                f" {self.train.batch_size}; raise batch_size, or use fewer devices"
            )
        self.optimizer = Optimizer(model.network(self.part), settings)
        self.train_step = self.graph(self._keyed_step, tf.TensorSpec([], tf.int64))

    @abc.abstractmethod
    def update(self, batch: Batch, keys: tf.Tensor, step: tf.Tensor) -> Metrics:
        """Takes step `step`, counted from 0. `keys` [batch] are its only source of randomness."""

    def descend(self, gradient_of: Callable[..., Gradient], *rows: Any) -> Metrics:
        """One update by `gradient_of(*rows)`, with the rows shared among the replicas."""
        gradient = self.replicas.mean(gradient_of, *rows)
        return gradient.metrics | {"gradient_norm": self.optimizer.apply(gradient.values)}

    def gradient(
        self, loss: tf.Tensor, tape: tf.GradientTape, count: tf.Tensor, shown: Metrics
    ) -> Gradient:
        """For a `loss` that is a mean over `count` rows or words."""
        return Gradient(self.optimizer.gradients(loss, tape), {"loss": loss, **shown}, count)

    @property
    def variables(self) -> dict[str, Any]:
        """All that a checkpoint must hold, by name."""
        return self.optimizer.variables

    def steps(self, first: int) -> Iterator[dict[str, float]]:
        """Takes a step for each item that is asked for, from step `first` on."""
        batches = self.train.for_training(self.model.config.seed, first)
        for step, batch in enumerate(batches, first):
            started = time.monotonic()
            rate = learning_rate(self._optimizer_settings, step, self.total_steps)
            self.optimizer.set_learning_rate(rate)
            metrics = {name: float(x) for name, x in self.train_step(batch, step).items()}
            speed = self.train.batch_size / (time.monotonic() - started)
            yield {**metrics, "learning_rate": rate, "examples_per_second": speed}

    def batches(self, pairs: Sequence[Pair]) -> Batches:
        size, tokens = self._optimizer_settings.batch_size, self.model.config.tokens
        return Batches(pairs, size, self._max_lengths, tokens, full_width=self.backend == "xla")

    def graph(self, function: Callable[..., Any], *other_inputs: tf.TensorSpec) -> Any:
        """`function(batch, ...)` as a graph that is traced once, whatever the batch's shape."""
        return graph_function(function, [BATCH_SPEC, *other_inputs], self.backend)

    def _cut_count(self) -> int:
        """A pretrained network's limits count its own pieces, and not the batches' words."""
        if not self.model.base(self.part):
            return self.train.cut_count
        count, codec = 0, getattr(self.model, self.part).codec
        for rows in in_chunks(range(len(self.train.pairs))):
            source, target, *_ = self.train.take(tf.constant(rows, tf.int64))
            if self.part == "generator":
                ids = self.model.encode_pairs(source, target)[1]
                is_cut = ids.word_counts == ids.lengths
            else:
                is_cut = codec.truncates(target)
            count += int(tf.math.count_nonzero(is_cut | codec.truncates(source)))
        return count

    def _keyed_step(self, batch: Batch, step: tf.Tensor) -> Metrics:
        key = random.fold(random.fold(self.model.config.seed, self.name), step)
        with precision.use(self.model.config.precision):
            return self.update(batch, random.split(key, tf.size(batch.labels)), step)
