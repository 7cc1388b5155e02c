"""Pre-trains the generator on references, with teacher forcing (Equation 1)."""

import tensorflow as tf

from rbm_tf.data.batches import Batch
from rbm_tf.data.splits import Splits
from rbm_tf.ops.compilation import compiled
from rbm_tf.rl.losses import likelihood_loss
from rbm_tf.search.teacher_forcing import teacher_force
from rbm_tf.storage.model import Model
from rbm_tf.text.vocabulary import Sequences
from rbm_tf.training.examples import paraphrases
from rbm_tf.training.generator_stage import GeneratorStage, mean_over_words
from rbm_tf.training.stage import Metrics


class Pretrain(GeneratorStage):
    name = "pretrain"
    objective = "loss"
    higher_is_better = False

    def __init__(self, model: Model, splits: Splits):
        settings = model.config.pretrain
        train = paraphrases(splits.train, settings.both_directions)
        super().__init__(model, settings, train, paraphrases(splits.validation))

    def update(self, batch: Batch, keys: tf.Tensor) -> Metrics:
        return compiled(self._learn)(*self.encode_pairs(batch), keys)

    def _learn(self, source: Sequences, target: Sequences, keys: tf.Tensor) -> Metrics:
        with tf.GradientTape() as tape:
            encoded = self.generator.encode(source, keys)
            forced = teacher_force(self.generator, encoded, target, keys)
            loss = likelihood_loss(forced.log_probs, target.lengths)
        return {
            **self.optimizer.minimize(loss, tape),
            "copy_switch": mean_over_words(tf.sigmoid(-forced.switch), target),
        }
