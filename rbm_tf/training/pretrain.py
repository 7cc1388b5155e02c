"""Pre-trains the generator on references, with teacher forcing (Equation 1)."""

import functools

import tensorflow as tf

from rbm_tf.data.batches import Batch
from rbm_tf.data.splits import Splits
from rbm_tf.ops.compilation import compiled
from rbm_tf.rl import schedules
from rbm_tf.rl.losses import likelihood_loss
from rbm_tf.search.teacher_forcing import teacher_force
from rbm_tf.storage.model import Model
from rbm_tf.text.vocabulary import Sequences
from rbm_tf.training.examples import paraphrases
from rbm_tf.training.generator_stage import GeneratorStage, mean_over_words
from rbm_tf.training.learner import Metrics
from rbm_tf.training.replicas import Gradient


class Pretrain(GeneratorStage):
    name = "pretrain"

    def __init__(self, model: Model, splits: Splits):
        settings = model.config.pretrain
        train = paraphrases(splits.train, settings.both_directions)
        super().__init__(model, settings, train, paraphrases(splits.validation))
        self.select_by = settings.select_by
        self._annealing_steps = round(settings.kl_annealing * self.total_steps)

    def update(self, batch: Batch, keys: tf.Tensor, step: tf.Tensor) -> Metrics:
        kl_weight = schedules.linear(0.0, 1.0, step + 1, self._annealing_steps + 1)
        learn = functools.partial(compiled(self._learn), kl_weight)
        return self.descend(learn, *self.encode_pairs(batch), keys)

    def _learn(
        self, kl_weight: tf.Tensor, source: Sequences, target: Sequences, keys: tf.Tensor
    ) -> Gradient:
        shown = {}
        with tf.GradientTape() as tape:
            encoded, divergence = self.generator.encode_pair(source, target, keys)
            forced = teacher_force(self.generator, encoded, target, keys)
            loss = likelihood_loss(forced.log_probs, target.lengths)
            if divergence is not None:
                loss += kl_weight * likelihood_loss(-divergence, target.lengths)
                shown = {"kl_divergence": tf.reduce_mean(divergence), "kl_weight": kl_weight}
        if self.generator.copies:
            shown["copy_switch"] = mean_over_words(tf.sigmoid(-forced.switch), target)
        return self.gradient(loss, tape, tf.reduce_sum(target.lengths), shown)
