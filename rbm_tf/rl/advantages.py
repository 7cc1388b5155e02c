"""From rewards to what multiplies each word's gradient."""

import abc
from collections.abc import Callable

import tensorflow as tf

from rbm_tf.rl.rescaling import rescale_rewards, rescale_values
from rbm_tf.search.rollouts import Episodes

Weighted = tuple[tf.Tensor, dict[str, tf.Tensor]]  # [rows, width], and figures to show


class Advantage(abc.ABC):
    samples = 1  # of each source
    rollouts = 0  # of each prefix

    @abc.abstractmethod
    def __call__(self, episodes: Episodes, step: tf.Tensor) -> Weighted:
        """The weights are zero on padding."""


class Ranks(Advantage):
    """Equations 8 and 9. `delta1` gives δ1 for a step."""

    def __init__(self, rollouts: int, delta1: Callable[[tf.Tensor], tf.Tensor], delta2: float):
        self.rollouts, self._delta1, self._delta2 = rollouts, delta1, delta2

    def __call__(self, episodes: Episodes, step: tf.Tensor) -> Weighted:
        delta1 = self._delta1(step)
        rewards = rescale_rewards(episodes.rewards, delta1)
        values = rescale_values(episodes.values, episodes.actions.mask, rewards, self._delta2)
        return values, {"delta1": delta1}


class MovingBaseline(Advantage):
    """Q less the moving average of section 4.3, b_m = λ·mean Q_m-1 + (1 − λ)·b_m-1."""

    def __init__(self, rollouts: int, baseline: tf.Variable, rate: float):
        self.rollouts, self._baseline, self._rate = rollouts, baseline, rate

    def __call__(self, episodes: Episodes, step: tf.Tensor) -> Weighted:
        baseline = self._baseline.read_value()
        mean = episodes.actions.mean(episodes.values)
        self._baseline.assign(baseline + self._rate * (mean - baseline))
        values = tf.where(episodes.actions.mask, episodes.values - baseline, 0.0)
        return values, {"baseline": baseline}


class LeaveOneOut(Advantage):
    """Each sample's reward less the mean of its source's other samples (Kool et al., 2019).

    That has no bias, and how easy a source is drops out of it.
    """

    def __init__(self, samples: int):
        self.samples = samples

    def __call__(self, episodes: Episodes, step: tf.Tensor) -> Weighted:
        rewards = tf.reshape(episodes.rewards, [-1, self.samples])
        others = (tf.reduce_sum(rewards, axis=1, keepdims=True) - rewards) / (self.samples - 1)
        advantages = tf.reshape(rewards - others, [-1, 1])
        shown = {"advantage_size": tf.reduce_mean(tf.abs(advantages))}
        return tf.where(episodes.actions.mask, advantages, 0.0), shown
