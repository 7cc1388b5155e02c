"""Rewards. Each prepares once for a batch of sources, then scores any number of candidates."""

import abc
import contextlib
import inspect
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
import tensorflow as tf

from rbm_tf.errors import RbmError, function_name
from rbm_tf.models.model import EvaluatorPart
from rbm_tf.ops.loops import gather_rows
from rbm_tf.rl.copies import is_near_copy
from rbm_tf.rl.rouge import as_hashes, rouge_2
from rbm_tf.text.codecs.codec import Candidates
from rbm_tf.text.tokenizer import Tokens

RewardFunction = Callable[..., Sequence[float]]
Judge = Callable[[Candidates], tf.Tensor]  # to rewards [rows]


class Reward(abc.ABC):
    """R(X, Ŷ), on text."""

    @abc.abstractmethod
    def prepare(self, source: Tokens, reference: Tokens) -> Judge:
        """Does the work that depends on the sources alone. A source may have an empty reference."""


class EvaluatorReward(Reward):
    """R = M_φ(X, Ŷ)."""

    def __init__(self, evaluator: EvaluatorPart):
        self._evaluator = evaluator

    def prepare(self, source: Tokens, reference: Tokens) -> Judge:
        return self._evaluator.prepare(source)


class RougeReward(Reward):
    """R = ROUGE-2(Ŷ, Y), the reward of RL-ROUGE."""

    def prepare(self, source: Tokens, reference: Tokens) -> Judge:
        wanted = as_hashes(reference)
        return lambda found: rouge_2(as_hashes(found), gather_rows(wanted, found.sentences))


class ConstantReward(Reward):
    """R = 0.5: a control, which leaves only what reinforcement does besides following a reward."""

    def prepare(self, source: Tokens, reference: Tokens) -> Judge:
        return lambda found: tf.fill(tf.shape(found.sentences), 0.5)


class NovelReward(Reward):
    """R·min(1, (1 − ROUGE-2(Ŷ, X)) / `enough`): a copy earns nothing, however well it matches."""

    def __init__(self, reward: Reward, enough: float):
        self._reward, self._enough = reward, enough

    def prepare(self, source: Tokens, reference: Tokens) -> Judge:
        meaning = self._reward.prepare(source, reference)
        overlap = RougeReward().prepare(source, source)
        return lambda found: _less(
            meaning(found), tf.nn.relu(1 - (1 - overlap(found)) / self._enough)
        )


class NoCopyReward(Reward):
    """R, or nothing for a copy, a near-copy or an empty sample."""

    def __init__(self, reward: Reward, threshold: float):
        self._reward, self._threshold = reward, threshold

    def prepare(self, source: Tokens, reference: Tokens) -> Judge:
        judge = self._reward.prepare(source, reference)
        return lambda found: _less(
            judge(found),
            tf.cast(is_near_copy(found, self._threshold) | (found.lengths == 0), tf.float32),
        )


def _less(rewards: tf.Tensor, share: tf.Tensor) -> tf.Tensor:
    """`rewards` less a `share` of them. A plain product would raise a negative reward."""
    return rewards - tf.abs(rewards) * share


class FunctionReward(Reward):
    """A user's `function(sources, candidates)`, which sees text as `rbm decode` would print it.

    Use it in a `with` block, which explains a failure of the function.
    """

    def __init__(self, function: RewardFunction):
        self._function = function
        self._takes_references = False
        with contextlib.suppress(ValueError):  # A built-in function may have no signature.
            self._takes_references = "references" in inspect.signature(function).parameters
        self._failure: Exception | None = None

    def prepare(self, source: Tokens, reference: Tokens) -> Judge:
        def score(found: Candidates) -> tf.Tensor:
            inputs = [found.texts, *gather_rows([source.texts, reference.texts], found.sentences)]
            rewards = tf.numpy_function(self._call, inputs, tf.float32)
            return tf.debugging.check_numerics(tf.ensure_shape(rewards, [None]), "reward")

        return score

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        """Raises the function's own exception, as a cause, in place of the graph's error."""
        if error is not None and self._failure is not None:
            cause = f"{type(self._failure).__name__}: {' '.join(str(self._failure).split())}"
            name = function_name(self._function)
            raise RbmError(f"the reward {name} failed: {cause}") from self._failure

    def _call(self, *columns: np.ndarray) -> np.ndarray:
        candidates, sources, references = ([text.decode() for text in x] for x in columns)
        optional = {"references": references} if self._takes_references else {}
        try:
            answer = self._function(sources, candidates, **optional)
            rewards = np.asarray(answer, np.float32)
            if rewards.shape != (len(columns[0]),):
                raise ValueError(
                    f"it must return a list of {len(candidates)} numbers, one for each candidate,"
                    f" and returned shape {rewards.shape}"
                )
            if not np.isfinite(rewards).all():
                raise ValueError("it returned a value that is not a finite number")
            return rewards
        except Exception as failure:
            # TensorFlow would keep only the exception's text. NaN stops the step instead.
            self._failure = failure
            return np.full(len(columns[0]), np.nan, np.float32)
