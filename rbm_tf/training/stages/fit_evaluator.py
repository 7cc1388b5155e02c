"""Trains the evaluator to tell paraphrases from other pairs (Equation 4)."""

import statistics

import numpy as np
import tensorflow as tf

from rbm_tf.data.batches import Batch
from rbm_tf.data.corruptions import hard_negatives
from rbm_tf.data.splits import Splits
from rbm_tf.evaluation.metrics.classification import classification_scores
from rbm_tf.models.model import Model
from rbm_tf.ops.compilation import compiled
from rbm_tf.rl.losses import matching_loss
from rbm_tf.text.sequences import Sequences
from rbm_tf.training.engine.learner import Metrics
from rbm_tf.training.engine.replicas import Gradient
from rbm_tf.training.engine.stage import Stage
from rbm_tf.training.engine.summaries import Summaries
from rbm_tf.training.planning.examples import labelled, to_train_on, within_budget

_SAMPLE_ROWS = 12


class FitEvaluator(Stage):
    name = "fit_evaluator"
    part = "evaluator"
    select_by = "auc"

    def __init__(self, model: Model, splits: Splits):
        settings, max_length = model.config.fit_evaluator, model.config.evaluator.max_length
        seed = model.config.seed
        given = within_budget(labelled(splits.train), settings, seed)
        made = hard_negatives(given, settings.hard_negatives, seed)
        train = to_train_on([*given, *made], settings, seed)
        validation = labelled(splits.validation)
        super().__init__(model, settings, train, validation, (max_length, max_length))
        self._evaluator = model.require_evaluator()
        share = statistics.fmean(pair.is_paraphrase for pair in train)
        self._positive_share = share if settings.balance_classes and 0 < share < 1 else 0.5
        self._judge = self.graph(self._judgements)
        made = hard_negatives(self.validation.pairs, min(settings.hard_negatives, 1), seed=0)
        made = [pair for pair in made if not pair.is_paraphrase]
        self._corrupted = list(self.batches(made).for_validation()) if made else []

    def update(self, batch: Batch, keys: tf.Tensor, step: tf.Tensor) -> Metrics:
        pairs = map(self._evaluator.encode, (batch.source, batch.target))
        return self.descend(compiled(self._learn), *pairs, batch.labels, keys)

    def _learn(
        self, source: Sequences, target: Sequences, labels: tf.Tensor, keys: tf.Tensor
    ) -> Gradient:
        with tf.GradientTape() as tape:
            logits = self._evaluator.network.logits(source, target, keys)
            loss = matching_loss(logits, labels, self._positive_share)
        is_right = (logits > 0) == (labels > 0)
        accuracy = 100 * tf.reduce_mean(tf.cast(is_right, tf.float32))
        return self.gradient(loss, tape, tf.size(labels), {"accuracy": accuracy})

    def validate(self) -> dict[str, float]:
        judged = self.over_validation(self._judge)
        loss = matching_loss(judged["logits"], judged["labels"], self._positive_share)
        probabilities = tf.sigmoid(judged["logits"]).numpy()
        scores = classification_scores(judged["labels"].astype(int), probabilities)
        if self._corrupted:
            logits = np.concatenate([self._judge(batch)["logits"] for batch in self._corrupted])
            scores["corruptions_accepted"] = 100 * float(np.mean(logits > 0))
        return {"loss": float(loss), **scores}

    def illustrate(self, summaries: Summaries, step: int) -> None:
        logits = self._judge(self.first_validation_pairs(_SAMPLE_ROWS))["logits"]
        rows = [
            (pair.source, pair.target, f"{int(pair.is_paraphrase)}, {score:.2f}")
            for pair, score in zip(self.validation.pairs, tf.sigmoid(logits).numpy(), strict=False)
        ]
        # A column for each figure would be so narrow that TensorBoard breaks it between digits.
        summaries.table("judgements", ("Source", "Target", "True label, score"), rows, step)

    def _judgements(self, batch: Batch) -> Metrics:
        pairs = map(self._evaluator.encode, (batch.source, batch.target))
        return {"logits": self._evaluator.network.logits(*pairs), "labels": batch.labels}
