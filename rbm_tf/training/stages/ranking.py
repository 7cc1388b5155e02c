"""Teaches the evaluator to rank references above samples (lines 5 to 8 of Algorithm 2)."""

from collections.abc import Sequence

import tensorflow as tf

from rbm_tf.data.batches import Batch
from rbm_tf.data.pairs import Pair
from rbm_tf.models.model import Model
from rbm_tf.ops import random
from rbm_tf.ops.compilation import compiled
from rbm_tf.rl import schedules
from rbm_tf.rl.curriculum import curriculum_weights, edit_distances
from rbm_tf.rl.losses import margin_loss
from rbm_tf.rl.rouge import as_hashes, rouge_l
from rbm_tf.search.rollouts import sample_once
from rbm_tf.text.codecs.codec import Candidates
from rbm_tf.text.sequences import Sequences
from rbm_tf.training.engine.learner import Learner, Metrics
from rbm_tf.training.engine.replicas import Gradient


class Ranking(Learner):
    name = "ranking"
    part = "evaluator"

    def __init__(self, model: Model, train: Sequence[Pair], steps: int):
        self._settings = model.config.reinforce.irl
        super().__init__(model, self._settings, train)
        self.total_steps = steps
        self._evaluator = model.require_evaluator()

    def update(self, batch: Batch, keys: tf.Tensor, step: tf.Tensor) -> Metrics:
        settings, weights, shown = self._settings, tf.ones_like(batch.labels), {}
        if settings.curriculum:
            delta3 = schedules.linear(
                settings.delta3, settings.final_delta3, step, self.total_steps
            )
            weights = curriculum_weights(edit_distances(batch.source, batch.target), delta3, keys)
            shown["delta3"] = delta3
        return shown | self.descend(self._sample_and_learn, batch, weights, keys)

    def _sample_and_learn(self, batch: Batch, weights: tf.Tensor, keys: tf.Tensor) -> Gradient:
        return compiled(self._learn)(*self._contest(batch, keys), weights, keys)

    def outcomes(self, batch: Batch, keys: tf.Tensor) -> Metrics:
        """[batch] 100 where the reference beats a sample, and 50 in a tie."""
        source, reference, sample, _ = self._contest(batch, keys)
        of_reference, of_sample = self._logits(source, reference, sample, None)
        return {"reference_wins": 50 * (1 + tf.sign(of_reference - of_sample))}

    def _contest(
        self, batch: Batch, keys: tf.Tensor
    ) -> tuple[Sequences, Sequences, Sequences, tf.Tensor]:
        """X, Y and a sample Ŷ in the evaluator's ids, and the slack ζ = ROUGE-L(Ŷ, Y) [batch]."""
        codec, generator = self.model.require_generator()
        ids = sample_once(
            generator,
            self.model.encode_source(batch.source),
            random.fold(keys, "sample"),
            self.model.config.generator.max_target_length,
        )
        sample = Candidates(codec, batch.source, tf.range(tf.size(keys)), ids)
        source, reference = map(self._evaluator.encode, (batch.source, batch.target))
        slack = rouge_l(as_hashes(sample), as_hashes(batch.target))
        return source, reference, self._evaluator.encode(sample), slack

    def _learn(
        self,
        source: Sequences,
        reference: Sequences,
        sample: Sequences,
        slack: tf.Tensor,
        weights: tf.Tensor,
        keys: tf.Tensor,
    ) -> Gradient:
        with tf.GradientTape() as tape:
            logits = self._logits(source, reference, sample, keys)
            of_reference, of_sample = map(tf.sigmoid, logits)
            loss = margin_loss(of_reference, of_sample, slack, weights)
            # The margin alone saturates the sigmoid, after which nothing has a gradient and most
            # rewards are tied at 1.
            loss += self._settings.logit_penalty * tf.reduce_mean(weights * tf.square(logits))
        shown = {
            "reference_reward": tf.reduce_mean(of_reference),
            "sample_reward": tf.reduce_mean(of_sample),
        }
        return self.gradient(loss, tape, tf.size(weights), shown)

    def _logits(
        self, source: Sequences, reference: Sequences, sample: Sequences, keys: tf.Tensor | None
    ) -> list[tf.Tensor]:
        """Both rivals get the same dropout, so that only their words tell them apart."""
        network = self._evaluator.network
        read = network.read(source, keys)
        rival_keys = None if keys is None else random.fold(keys, "second")
        return [network.match(read, network.read(x, rival_keys), keys) for x in (reference, sample)]
