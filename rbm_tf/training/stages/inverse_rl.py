"""RbM-IRL (Algorithm 2): the evaluator and the generator learn in turn."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import tensorflow as tf

from rbm_tf.data.splits import Splits
from rbm_tf.models.model import Model
from rbm_tf.rl import schedules
from rbm_tf.rl.rewards import EvaluatorReward
from rbm_tf.training.planning.examples import paraphrases, to_train_on
from rbm_tf.training.stages.ranking import Ranking
from rbm_tf.training.stages.reinforce import Reinforce


class InverseRl(Reinforce):
    """The stage's own settings count the generator's steps, so every method gets the same."""

    companion = "evaluator"
    reward_is_fixed = False

    def __init__(self, model: Model, splits: Splits, sentences: Sequence[str] = ()):
        super().__init__(model, splits, EvaluatorReward(model.require_evaluator()), sentences)
        irl = self._settings.irl
        self._turns = schedules.Alternation(
            irl.first_evaluator_steps, irl.evaluator_steps, irl.generator_steps
        )
        evaluator_steps = self._turns.evaluator_steps_before(self.total_steps - 1)
        self.length = self.total_steps + evaluator_steps
        pairs = to_train_on(paraphrases(splits.train), self._settings, model.config.seed)
        self.ranking = Ranking(model, pairs, evaluator_steps)
        self._outcomes = self.graph(
            lambda batch: self.ranking.outcomes(batch, self.validation_keys(batch))
        )

    def steps(self, first: int) -> Iterator[dict[str, float]]:
        """Algorithm 2, lines 3 to 11. `first` counts the steps of both networks."""
        evaluator_taken, generator_taken = self._turns.steps_taken(first)
        evaluator, generator = self.ranking.steps(evaluator_taken), super().steps(generator_taken)
        for step in itertools.count(first):
            if self._turns.is_generator_step(step):
                yield next(generator)
            else:
                yield {f"evaluator_{name}": value for name, value in next(evaluator).items()}

    @property
    def variables(self) -> dict[str, Any]:
        theirs = {f"evaluator/{name}": value for name, value in self.ranking.variables.items()}
        return super().variables | theirs

    def delta1(self, step: tf.Tensor) -> tf.Tensor:
        settings = self._settings
        return schedules.linear(settings.delta1, settings.irl.final_delta1, step, self.total_steps)

    def validates_after(self, steps: int) -> bool:
        _, generator_taken = self._turns.steps_taken(steps)
        return self._turns.is_generator_step(steps - 1) and super().validates_after(generator_taken)

    def validate(self) -> dict[str, float]:
        outcomes = self.over_validation(self._outcomes)
        return super().validate() | {name: float(x.mean()) for name, x in outcomes.items()}
