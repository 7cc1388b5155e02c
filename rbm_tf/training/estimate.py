"""How long a run will take, from the products that it needs and this machine's speed at them."""

import math
import time

import tensorflow as tf

from rbm_tf.config.settings import Part, StageName
from rbm_tf.data.pairs import Pair
from rbm_tf.models.model import Model
from rbm_tf.rl.schedules import Alternation
from rbm_tf.text.tokenizer import to_tensor, tokenize
from rbm_tf.training.planning.examples import labelled, paraphrases, to_train_on
from rbm_tf.training.planning.plan import Plan

# The share of a step that goes to its products, with attention, norms and the like for the rest.
_SHARE_IN_PRODUCTS = 0.6
_PAIRS_MEASURED = 256


def estimate(plan: Plan, model: Model) -> str:
    """One line, for the stages that are still to run."""
    costs, speed = _Costs(plan, model), _SHARE_IN_PRODUCTS * _multiplications_per_second()
    shares, total, most = [], 0.0, 0.0
    for name in plan.stages:
        settings = getattr(plan.config, name)
        steps, multiplications = costs.of_stage(name)
        budget = settings.minutes or math.inf
        minutes = min(multiplications / speed / 60, budget)
        shares.append(f"{name} {minutes:.0f} for {steps:,} steps")
        total, most = total + minutes, most + budget
    limit = f"; the stages' budgets come to {most:.0f}" * math.isfinite(most)
    return f"Estimate: about {total:.0f} minutes from the start ({', '.join(shares)}){limit}"


class _Costs:
    """In multiplications."""

    def __init__(self, plan: Plan, model: Model):
        self._plan, self._model = plan, model
        pairs = plan.splits.validation[:_PAIRS_MEASURED]
        text = tokenize(to_tensor([pair.source for pair in pairs]), 512, unit=plan.config.tokens)
        # A word is a little over one piece, and a sentence has marks at its ends.
        self._length = 1.1 * float(tf.reduce_mean(tf.cast(text.lengths, tf.float32))) + 2

    def of_stage(self, name: StageName) -> tuple[int, float]:
        """The stage's steps, and their cost with that of validating."""
        config, splits = self._plan.config, self._plan.splits
        settings = getattr(config, name)
        choose = labelled if name == "fit_evaluator" else paraphrases
        unpaired = [Pair(text, "", 0) for text in self._plan.sentences if name == "reinforce"]
        steps = settings.total_steps(len(to_train_on(choose(splits.train), settings, 0, unpaired)))
        if name == "fit_evaluator":
            each, checking = self._learning("evaluator"), self._reading("evaluator")
        else:
            each = self._learning("generator") if name == "pretrain" else self._reinforcing()
            checking = (1 + config.decode.beam_size) * self._reading("generator")
        validations = 1 + math.ceil(steps / settings.validate_every)
        checked = validations * min(settings.validation_examples, len(choose(splits.validation)))
        cost = steps * settings.batch_size * each + checked * checking
        return steps, cost + (self._ranking(steps) if name == "reinforce" else 0)

    def _reinforcing(self) -> float:
        """For one source."""
        settings, writing = self._plan.config.reinforce, self._reading("generator")
        is_judged = self._plan.reward_kind in ("evaluator", "irl")
        sampling = writing + (self._reading("evaluator") if is_judged else 0)
        learning = self._learning("generator")
        sample = sampling + learning + (writing if settings.anchor_weight else 0)
        reference = learning if settings.ground_truth_weight else 0
        if settings.advantage == "leave_one_out":
            # The samples share the encoder's work.
            return 0.8 * settings.samples * sample + reference
        # About half of the rollouts are distinct.
        return sample + reference + 0.5 * settings.rollouts * self._length * sampling

    def _ranking(self, generator_steps: int) -> float:
        if self._plan.reward_kind != "irl":
            return 0
        irl = self._plan.config.reinforce.irl
        turns = Alternation(irl.first_evaluator_steps, irl.evaluator_steps, irl.generator_steps)
        pairs = irl.batch_size * turns.evaluator_steps_before(generator_steps - 1)
        return pairs * (self._reading("generator") + 2 * self._learning("evaluator"))

    def _reading(self, part: Part) -> float:
        """One pair's forward pass. A generator has each side pass through half of its layers."""
        network = self._model.network(part)
        for_a_token = network.products if self._model.base(part) else network.count_params()
        return for_a_token * self._length * (2 if part == "evaluator" else 1)

    def _learning(self, part: Part) -> float:
        """A frozen weight needs no gradient, which saves one pass of the three."""
        settings = getattr(self._plan.config, part)
        is_frozen = settings.pretrained and settings.fine_tuning == "adapter"
        return (2 if is_frozen else 3) * self._reading(part)


def _multiplications_per_second(size: int = 768) -> float:
    matrix, times = tf.ones([size, size]), []
    for _ in range(8):
        started = time.perf_counter()
        tf.matmul(matrix, matrix).numpy()
        times.append(time.perf_counter() - started)
    return size**3 / min(times)
