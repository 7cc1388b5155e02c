"""What changes over a stage. Schedules count steps, so a resumed run repeats an unbroken one."""

from typing import NamedTuple

import tensorflow as tf


def linear(first: float, last: float, step: tf.Tensor, steps: int) -> tf.Tensor:
    """`first` at step 0, and `last` from the last of `steps` steps on."""
    done = tf.minimum(tf.cast(step, tf.float32) / max(steps - 1, 1), 1.0)
    return first + (last - first) * done


class Alternation(NamedTuple):
    """Algorithm 2's rounds: the evaluator's steps, and then the generator's."""

    first_evaluator_steps: int  # in the first round, when the evaluator knows nothing
    evaluator_steps: int  # in each later round
    generator_steps: int

    def evaluator_steps_before(self, generator_step: int) -> int:
        """How many steps the evaluator has taken when the generator takes that one, from 0."""
        later_rounds = generator_step // self.generator_steps
        return self.first_evaluator_steps + later_rounds * self.evaluator_steps

    def steps_taken(self, steps: int) -> tuple[int, int]:
        """How many of the first `steps` steps are the evaluator's, and how many the generator's."""
        rounds, into_round = divmod(
            max(steps - self.first_evaluator_steps, 0), self.generator_steps + self.evaluator_steps
        )
        generator = rounds * self.generator_steps + min(into_round, self.generator_steps)
        return steps - generator, generator

    def is_generator_step(self, step: int) -> bool:
        """Whether `step`, counted from 0 over both networks, is the generator's."""
        return self.steps_taken(step + 1)[1] > self.steps_taken(step)[1]
