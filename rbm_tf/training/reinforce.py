"""Fine-tunes the generator by policy gradient (Algorithm 1)."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from rbm_tf.data.batches import Batch
from rbm_tf.data.pairs import Pair
from rbm_tf.data.splits import Splits
from rbm_tf.models.building import named_weights
from rbm_tf.ops import random
from rbm_tf.ops.compilation import compiled, needs_static_shapes
from rbm_tf.rl.losses import policy_gradient_loss
from rbm_tf.rl.rescaling import rescale_rewards, rescale_values
from rbm_tf.rl.rewards import ConstantReward, NovelReward, Reward
from rbm_tf.search.rollouts import Episodes, roll_out
from rbm_tf.search.teacher_forcing import teacher_force
from rbm_tf.storage.model import Model, new_generator
from rbm_tf.text.tokenizer import Tokens
from rbm_tf.text.vocabulary import Sequences
from rbm_tf.training.examples import paraphrases
from rbm_tf.training.generator_stage import SAMPLE_ROWS, GeneratorStage, mean_over_words
from rbm_tf.training.heatmaps import value_map
from rbm_tf.training.learner import Metrics
from rbm_tf.training.replicas import Gradient
from rbm_tf.training.summaries import Summaries


class Reinforce(GeneratorStage):
    name = "reinforce"
    reward_is_fixed = True

    def __init__(self, model: Model, splits: Splits, reward: Reward, sentences: Sequence[str] = ()):
        """`sentences` are non-parallel: they have no reference, and so no ground-truth term."""
        self._settings = model.config.reinforce
        train = paraphrases(splits.train, self._settings.both_directions)
        train += [Pair(sentence, "", 0) for sentence in sentences]
        super().__init__(model, self._settings, train, paraphrases(splits.validation))
        self._reward = reward
        if self._settings.wanted_change:
            self._reward = NovelReward(reward, self.vocabulary, self._settings.wanted_change)
        self._anchor = None
        if self._settings.anchor_weight:
            self._anchor = new_generator(model.config, self.vocabulary).network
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
        source, reference = self.encode_pairs(batch)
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
            at_first = teacher_force(self._anchor, self._anchor.encode(source), actions).log_probs
        with tf.GradientTape() as tape:
            # No dropout: the distribution that is differentiated is the one that was sampled.
            encoded = self.generator.encode(source)
            sampled = teacher_force(self.generator, encoded, actions)
            if at_first is not None:
                drift = sampled.log_probs - at_first
                values -= self._settings.anchor_weight * drift
                shown["drift"] = mean_over_words(drift, actions)
            losses = {"policy_loss": policy_gradient_loss(sampled.log_probs, values)}
            if self._settings.ground_truth_weight:
                log_probs = teacher_force(self.generator, encoded, reference).log_probs
                reward = self._settings.ground_truth_weight * has_reference[:, None]
                losses["ground_truth_loss"] = policy_gradient_loss(log_probs, reward)
            loss = tf.add_n(list(losses.values()))
        shown |= {
            **losses,
            "entropy": -mean_over_words(sampled.log_probs, actions),
            "copy_switch": mean_over_words(tf.sigmoid(-sampled.switch), actions),
        }
        return self.gradient(loss, tape, tf.size(has_reference), shown)

    def validate(self) -> dict[str, float]:
        """Adds Equation 2, the mean reward of samples, drawn with the same numbers every time."""
        statistics = self.over_validation(self._sample)
        means = {name: float(values.mean()) for name, values in statistics.items()}
        return {**means, **super().validate()}

    def illustrate(self, summaries: Summaries, step: int) -> None:
        super().illustrate(summaries, step)
        batch = self.first_validation_pairs(SAMPLE_ROWS)
        episodes = self._explain(batch)
        sentences = self.words_of(episodes.actions, batch.source)
        values = [
            q[: len(words)] for q, words in zip(episodes.values.numpy(), sentences, strict=True)
        ]
        summaries.images("q_values", [value_map(sentences, values)], step)

    def _roll_out(self, batch: Batch, keys: tf.Tensor, rollouts: int) -> Episodes:
        source = self.vocabulary.encode_source(batch.source)
        score = self._reward.prepare(batch.source, batch.target)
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
        mean = mean_over_words(episodes.values, episodes.actions)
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
        copy = self.vocabulary.encode_target(source, source, self.max_length)
        is_copy = tf.reduce_all(self._padded(episodes.actions) == self._padded(copy), axis=1)
        return {
            "reward": episodes.rewards,
            "sample_length": tf.cast(episodes.actions.word_counts, tf.float32),
            "sample_copy_rate": 100 * tf.cast(is_copy, tf.float32),
        }

    def _padded(self, sequences: Sequences) -> tf.Tensor:
        return tf.pad(sequences.ids, [[0, 0], [0, self.max_length - tf.shape(sequences.ids)[1]]])
