"""Fine-tunes the generator by policy gradient (Algorithm 1)."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from rbm_tf.data.batches import Batch
from rbm_tf.data.pairs import Pair
from rbm_tf.data.splits import Splits
from rbm_tf.models.architectures import copy_of_generator
from rbm_tf.models.generators.generator import Encoded
from rbm_tf.models.layers.building import named_weights
from rbm_tf.models.model import Model
from rbm_tf.ops import random
from rbm_tf.ops.compilation import compiled, needs_static_shapes
from rbm_tf.ops.loops import gather_rows
from rbm_tf.rl.advantages import Advantage, LeaveOneOut, MovingBaseline, Ranks
from rbm_tf.rl.losses import policy_gradient_loss
from rbm_tf.rl.rewards import ConstantReward, NoCopyReward, NovelReward, Reward
from rbm_tf.search.rollouts import Episodes, roll_out
from rbm_tf.text.codecs.codec import Candidates
from rbm_tf.text.sequences import Sequences
from rbm_tf.text.tokenizer import Tokens
from rbm_tf.training.engine.heatmaps import value_map
from rbm_tf.training.engine.learner import Metrics
from rbm_tf.training.engine.replicas import Gradient
from rbm_tf.training.engine.stage import Stage
from rbm_tf.training.engine.summaries import Summaries
from rbm_tf.training.planning.examples import paraphrases, to_train_on
from rbm_tf.training.stages.monitor import SAMPLE_ROWS, GeneratorMonitor


class Reinforce(Stage):
    name = "reinforce"
    part = "generator"
    reward_is_fixed = True

    def __init__(self, model: Model, splits: Splits, reward: Reward, sentences: Sequence[str] = ()):
        """`sentences` are non-parallel: they have no reference, and so no ground-truth term."""
        self._settings = settings = model.config.reinforce
        unpaired = [Pair(sentence, "", 0) for sentence in sentences]
        train = to_train_on(paraphrases(splits.train), settings, model.config.seed, unpaired)
        super().__init__(model, settings, train, paraphrases(splits.validation))
        self._codec, self._generator = generator = model.require_generator()
        self._max_length = model.config.generator.max_target_length
        self._reward = self._shaped(reward)
        self._baseline = tf.Variable(0.0, trainable=False)
        self._advantage = self._choose_advantage()
        self._anchor = (
            copy_of_generator(model.config, generator) if settings.anchor_weight else None
        )
        self.select_by = settings.select_by
        if self.select_by == "auto":
            shows_progress = self.reward_is_fixed and not isinstance(reward, ConstantReward)
            self.select_by = "reward" if shows_progress else "bleu2"
        self._monitor = GeneratorMonitor(self)
        self._sample = self.graph(lambda x: self._statistics(x.source, self._fixed_episodes(x, 0)))
        self._explain = self.graph(lambda x: self._fixed_episodes(x, self._advantage.rollouts))

    def update(self, batch: Batch, keys: tf.Tensor, step: tf.Tensor) -> Metrics:
        """Lines 6 to 13 of Algorithm 1, for a batch: sample and reward, rescale, then learn."""
        advantage = self._advantage

        def explore(share: Batch, keys: tf.Tensor) -> Episodes:
            found = self._roll_out(share, keys, advantage.rollouts, advantage.samples)
            return found.with_width(self._max_length)

        episodes = self.replicas.map(explore, batch, keys)
        if not needs_static_shapes():
            episodes = episodes.with_width(tf.reduce_max(episodes.actions.lengths))
        values, metrics = advantage(episodes, step)
        reference = self.model.encode_pairs(batch.source, batch.target)
        is_tagged = self.model.config.generator.degrees
        source = self.model.encode_source(batch.source) if is_tagged else reference[0]
        rows = source, episodes.actions, values, reference, batch.labels
        metrics |= self.descend(compiled(self._learn), *rows)
        statistics = self._statistics(batch.source, episodes)
        return metrics | {name: tf.reduce_mean(value) for name, value in statistics.items()}

    def _roll_out(self, batch: Batch, keys: tf.Tensor, rollouts: int, samples: int) -> Episodes:
        judge = self._reward.prepare(batch.source, batch.target)

        def score(sentences: tf.Tensor, outputs: Sequences) -> tf.Tensor:
            return judge(Candidates(self._codec, batch.source, sentences, outputs))

        source = self.model.encode_source(batch.source)
        return roll_out(self._generator, source, score, keys, rollouts, self._max_length, samples)

    def _learn(
        self,
        source: Sequences,
        actions: Sequences,
        values: tf.Tensor,
        reference: tuple[Sequences, Sequences],
        has_reference: tf.Tensor,
    ) -> Gradient:
        """Equation 3, with the KL anchor and the ground truth's term.

        `reference` is a pair, whose source may ask for another degree of change than `source`.
        """
        shown, at_first = {}, None
        if self._anchor:
            encoded = self._for_each_sample(self._anchor.encode(source), actions)
            at_first = self._anchor.teacher_force(encoded, actions).log_probs
        with tf.GradientTape() as tape:
            # No dropout: the distribution that is differentiated is the one that was sampled.
            encoded = self._generator.encode(source)
            sampled = self._generator.teacher_force(
                self._for_each_sample(encoded, actions), actions
            )
            if at_first is not None:
                drift = sampled.log_probs - at_first
                values -= self._settings.anchor_weight * drift
                shown["drift"] = actions.mean(drift)
            losses = {"policy_loss": policy_gradient_loss(sampled.log_probs, values)}
            if self._settings.ground_truth_weight:
                if self.model.config.generator.degrees:
                    encoded = self._generator.encode(reference[0])
                log_probs = self._generator.teacher_force(encoded, reference[1]).log_probs
                reward = self._settings.ground_truth_weight * has_reference[:, None]
                losses["ground_truth_loss"] = policy_gradient_loss(log_probs, reward)
            loss = tf.add_n(list(losses.values()))
        shown |= {**losses, "entropy": -actions.mean(sampled.log_probs)}
        if sampled.copying is not None:
            shown["copy_switch"] = actions.mean(sampled.copying)
        return self.gradient(loss, tape, tf.size(has_reference), shown)

    def delta1(self, step: tf.Tensor) -> tf.Tensor:
        """The δ1 of Equation 8 at that step."""
        return tf.constant(self._settings.delta1)

    @property
    def variables(self) -> dict[str, Any]:
        # By the time of a resume, the generator that the anchor copied has moved on.
        anchor = named_weights(self._anchor) if self._anchor else {}
        own = {f"anchor/{name}": weight for name, weight in anchor.items()}
        return super().variables | own | {"baseline": self._baseline}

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
        summaries.images("q_values", [value_map(sentences, episodes.values.numpy())], step)

    def validation_keys(self, batch: Batch) -> tf.Tensor:
        return random.fold(random.fold(self.model.config.seed, "validation"), batch.rows)

    def _shaped(self, reward: Reward) -> Reward:
        if self._settings.wanted_change:
            reward = NovelReward(reward, self._settings.wanted_change)
        if self._settings.advantage == "leave_one_out":
            reward = NoCopyReward(reward, self._settings.near_copy)
        return reward

    def _choose_advantage(self) -> Advantage:
        settings = self._settings
        if settings.advantage == "leave_one_out":
            return LeaveOneOut(settings.samples)
        if settings.rescale:
            return Ranks(settings.rollouts, self.delta1, settings.delta2)
        return MovingBaseline(settings.rollouts, self._baseline, settings.baseline_rate)

    def _for_each_sample(self, encoded: Encoded, actions: Sequences) -> Encoded:
        if self._advantage.samples == 1:
            return encoded
        return gather_rows(encoded, _sources_of(actions, encoded.source))

    def _fixed_episodes(self, batch: Batch, rollouts: int) -> Episodes:
        return self._roll_out(batch, self.validation_keys(batch), rollouts, samples=1)

    def _statistics(self, source: Tokens, episodes: Episodes) -> Metrics:
        """[rows] figures for each sampled sentence."""
        copies = self._codec.encode_target(source, source, self._max_length)
        copies = gather_rows(copies, _sources_of(episodes.actions, copies))
        written, copy = (x.with_width(self._max_length).ids for x in (episodes.actions, copies))
        return {
            "reward": episodes.rewards,
            "sample_length": tf.cast(episodes.actions.word_counts, tf.float32),
            "sample_copy_rate": 100 * tf.cast(tf.reduce_all(written == copy, axis=1), tf.float32),
        }


def _sources_of(samples: Sequences, sources: Sequences) -> tf.Tensor:
    """[rows] each sample's index among the sources, which all have as many."""
    rows = tf.size(samples.lengths)
    return tf.range(rows) // (rows // tf.size(sources.lengths))
