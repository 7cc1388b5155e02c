"""Pre-trains the generator on references, with teacher forcing (Equation 1)."""

import functools

import tensorflow as tf

from rbm_tf.data.batches import Batch
from rbm_tf.data.splits import Splits
from rbm_tf.models.model import Model
from rbm_tf.ops.compilation import compiled
from rbm_tf.rl import schedules
from rbm_tf.rl.losses import likelihood_loss
from rbm_tf.text.sequences import Sequences
from rbm_tf.training.engine.learner import Metrics
from rbm_tf.training.engine.replicas import Gradient
from rbm_tf.training.engine.stage import Stage
from rbm_tf.training.engine.summaries import Summaries
from rbm_tf.training.planning.examples import paraphrases, to_train_on
from rbm_tf.training.stages.monitor import GeneratorMonitor


class Pretrain(Stage):
    name = "pretrain"
    part = "generator"

    def __init__(self, model: Model, splits: Splits):
        settings = model.config.pretrain
        train = to_train_on(paraphrases(splits.train), settings, model.config.seed)
        super().__init__(model, settings, train, paraphrases(splits.validation))
        self._generator, self.monitor = model.require_generator().network, GeneratorMonitor(self)
        self.select_by = settings.select_by
        self._annealing_steps = round(settings.kl_annealing * self.total_steps)

    def update(self, batch: Batch, keys: tf.Tensor, step: tf.Tensor) -> Metrics:
        kl_weight = schedules.linear(0.0, 1.0, step + 1, self._annealing_steps + 1)
        learn = functools.partial(compiled(self._learn), kl_weight)
        return self.descend(learn, *self.model.encode_pairs(batch.source, batch.target), keys)

    def _learn(
        self, kl_weight: tf.Tensor, source: Sequences, target: Sequences, keys: tf.Tensor
    ) -> Gradient:
        shown = {}
        with tf.GradientTape() as tape:
            encoded, divergence = self._generator.encode_pair(source, target, keys)
            forced = self._generator.teacher_force(encoded, target, keys)
            loss = likelihood_loss(forced.log_probs, target.lengths)
            if divergence is not None:
                loss += kl_weight * likelihood_loss(-divergence, target.lengths)
                shown = {"kl_divergence": tf.reduce_mean(divergence), "kl_weight": kl_weight}
        if forced.copying is not None:
            shown["copy_switch"] = target.mean(forced.copying)
        return self.gradient(loss, tape, tf.reduce_sum(target.lengths), shown)

    def validate(self) -> dict[str, float]:
        return self.monitor.validate()

    def illustrate(self, summaries: Summaries, step: int) -> None:
        self.monitor.illustrate(summaries, step)
