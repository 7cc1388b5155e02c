"""Fine-tunes the generator by policy gradient (Algorithm 1)."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from rbm_tf.data.batches import Batch
from rbm_tf.data.pairs import Pair
from rbm_tf.data.splits import Splits
from rbm_tf.models.architectures import new_generator
from rbm_tf.models.layers.building import named_weights
from rbm_tf.models.model import Model
from rbm_tf.ops import random
from rbm_tf.ops.compilation import compiled, needs_static_shapes
from rbm_tf.rl.losses import policy_gradient_loss
from rbm_tf.rl.rescaling import rescale_rewards, rescale_values
from rbm_tf.rl.rewards import ConstantReward, NovelReward, Reward
from rbm_tf.search.rollouts import Episodes, roll_out
from rbm_tf.text.codecs.codec import Candidates
from rbm_tf.text.codecs.vocabulary import Vocabulary
from rbm_tf.text.sequences import Sequences
from rbm_tf.text.tokenizer import Tokens
from rbm_tf.training.engine.heatmaps import value_map
from rbm_tf.training.engine.learner import Metrics
from rbm_tf.training.engine.replicas import Gradient
from rbm_tf.training.engine.stage import Stage
from rbm_tf.training.engine.summaries import Summaries
from rbm_tf.training.planning.examples import paraphrases
from rbm_tf.training.stages.monitor import SAMPLE_ROWS, GeneratorMonitor


class Reinforce(Stage):
    name = "reinforce"
    part = "generator"
    reward_is_fixed = True

    def __init__(self, model: Model, splits: Splits, reward: Reward, sentences: Sequence[str] = ()):
        """`sentences` are non-parallel: they have no reference, and so no ground-truth term."""
        self._settings = model.config.reinforce
        train = paraphrases(splits.train, self._settings.both_directions)
        train += [Pair(sentence, "", 0) for sentence in sentences]
        super().__init__(model, self._settings, train, paraphrases(splits.validation))
        self.codec, self.generator = model.require_generator()
        self.max_length = model.config.generator.max_target_length
        self._monitor, self._reward = GeneratorMonitor(self), reward
        if self._settings.wanted_change:
            self._reward = NovelReward(reward, self._settings.wanted_change)
        self._anchor = None
        if self._settings.anchor_weight:
            assert isinstance(self.codec, Vocabulary)
            self._anchor = new_generator(model.config, self.codec).network
            self._anchor.set_weights(self.generator.get_weights())
        self._baseline = tf.Variable(0.0, trainable=False)
        self.select_by = self._settings.select_by
        if self.select_by == "auto":
            shows_progress = self.reward_is_fixed and not isinstance(reward, ConstantReward)
            self.select_by = "reward" if shows_progress else "bleu2"
        self._sample = self.graph(self._sample_statistics)
        self._explain = self.graph(
            lambda batch: self._fixed_episodes(batch, self._settings.rollouts)
        )

    @property
    def variables(self) -> dict[str, Any]:
        # By the time of a resume, the generator that the anchor copied has moved on.
        anchor = named_weights(self._anchor) if self._anchor else {}
        own = {f"anchor/{name}": weight for name, weight in anchor.items()}
        return super().variables | own | {"baseline": self._baseline}

    def delta1(self, step: tf.Tensor) -> tf.Tensor:
        """The δ1 of Equation 8 at that step."""
        return tf.constant(self._settings.delta1)

    def update(self, batch: Batch, keys: tf.Tensor, step: tf.Tensor) -> Metrics:
        """Lines 6 to 13 of Algorithm 1, for a batch of sentences."""
        source, reference = self.model.encode_pairs(batch.source, batch.target)
        episodes = self.replicas.map(self._full_width_episodes, batch, keys)
        if not needs_static_shapes():
            episodes = episodes.with_width(tf.reduce_max(episodes.actions.lengths))
        values, metrics = self._advantages(episodes, step)
        rows = source, episodes.actions, values, reference, batch.labels
        metrics |= self.descend(compiled(self._learn), *rows)
        statistics = self._statistics(batch.source, episodes)
        return metrics | {name: tf.reduce_mean(value) for name, value in statistics.items()}

    def _learn(
        self,
        source: Sequences,
        actions: Sequences,
        values: tf.Tensor,
        reference: Sequences,
        has_reference: tf.Tensor,
    ) -> Gradient:
        shown, at_first = {}, None
        if self._anchor:
            at_first = self._anchor.teacher_force(self._anchor.encode(source), actions).log_probs
        with tf.GradientTape() as tape:
            # No dropout: the distribution that is differentiated is the one that was sampled.
            encoded = self.generator.encode(source)
            sampled = self.generator.teacher_force(encoded, actions)
            if at_first is not None:
                drift = sampled.log_probs - at_first
                values -= self._settings.anchor_weight * drift
                shown["drift"] = actions.mean(drift)
            losses = {"policy_loss": policy_gradient_loss(sampled.log_probs, values)}
            if self._settings.ground_truth_weight:
                log_probs = self.generator.teacher_force(encoded, reference).log_probs
                reward = self._settings.ground_truth_weight * has_reference[:, None]
                losses["ground_truth_loss"] = policy_gradient_loss(log_probs, reward)
            loss = tf.add_n(list(losses.values()))
        shown |= {**losses, "entropy": -actions.mean(sampled.log_probs)}
        if sampled.copying is not None:
            shown["copy_switch"] = actions.mean(sampled.copying)
        return self.gradient(loss, tape, tf.size(has_reference), shown)

    def validate(self) -> dict[str, float]:
        """Adds Equation 2, the mean reward of samples, drawn with the same numbers every time."""
        statistics = self.over_validation(self._sample)
        means = {name: float(values.mean()) for name, values in statistics.items()}
        return {**means, **self._monitor.validate()}

    def illustrate(self, summaries: Summaries, step: int) -> None:
        self._monitor.illustrate(summaries, step)
        batch = self.first_validation_pairs(SAMPLE_ROWS)
        episodes = self._explain(batch)
        sentences = self._monitor.labels(episodes.actions, batch.source)
        values = [
            q[: len(words)] for q, words in zip(episodes.values.numpy(), sentences, strict=True)
        ]
        summaries.images("q_values", [value_map(sentences, values)], step)

    def _roll_out(self, batch: Batch, keys: tf.Tensor, rollouts: int) -> Episodes:
        source = self.codec.encode_source(batch.source)
        judge = self._reward.prepare(batch.source, batch.target)

        def score(sentences: tf.Tensor, outputs: Sequences) -> tf.Tensor:
            return judge(Candidates(self.codec, batch.source, sentences, outputs))

        return roll_out(self.generator, source, score, keys, rollouts, self.max_length)

    def _full_width_episodes(self, batch: Batch, keys: tf.Tensor) -> Episodes:
        return self._roll_out(batch, keys, self._settings.rollouts).with_width(self.max_length)

    def _advantages(self, episodes: Episodes, step: tf.Tensor) -> tuple[tf.Tensor, Metrics]:
        """What multiplies each word's gradient, [batch, width]: Equation 9, or Q less the moving
        average of section 4.3, b_m = λ·mean Q_m-1 + (1 − λ)·b_m-1."""
        settings, mask = self._settings, episodes.actions.mask
        if settings.rescale:
            delta1 = self.delta1(step)
            rewards = rescale_rewards(episodes.rewards, delta1)
            values = rescale_values(episodes.values, mask, rewards, settings.delta2)
            return values, {"delta1": delta1}
        baseline = self._baseline.read_value()
        mean = episodes.actions.mean(episodes.values)
        self._baseline.assign(baseline + settings.baseline_rate * (mean - baseline))
        return tf.where(mask, episodes.values - baseline, 0.0), {"baseline": baseline}

    def validation_keys(self, batch: Batch) -> tf.Tensor:
        return random.fold(random.fold(self.model.config.seed, "validation"), batch.rows)

    def _fixed_episodes(self, batch: Batch, rollouts: int) -> Episodes:
        return self._roll_out(batch, self.validation_keys(batch), rollouts)

    def _sample_statistics(self, batch: Batch) -> Metrics:
        return self._statistics(batch.source, self._fixed_episodes(batch, rollouts=0))

    def _statistics(self, source: Tokens, episodes: Episodes) -> Metrics:
        """[batch] figures for each sampled sentence."""
        copy = self.codec.encode_target(source, source, self.max_length)
        is_copy = tf.reduce_all(self._padded(episodes.actions) == self._padded(copy), axis=1)
        return {
            "reward": episodes.rewards,
            "sample_length": tf.cast(episodes.actions.word_counts, tf.float32),
            "sample_copy_rate": 100 * tf.cast(is_copy, tf.float32),
        }

    def _padded(self, sequences: Sequences) -> tf.Tensor:
        return tf.pad(sequences.ids, [[0, 0], [0, self.max_length - tf.shape(sequences.ids)[1]]])
