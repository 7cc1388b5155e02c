"""Rewards. Each prepares once for a batch of sources, then scores any number of candidates."""

import abc
import contextlib
import inspect
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
import tensorflow as tf

from rbm_tf.errors import RbmError, function_name
from rbm_tf.models.decomposable_attention import DecomposableAttention
from rbm_tf.ops.compilation import compiled, needs_static_shapes
from rbm_tf.rl.rouge import rouge_2
from rbm_tf.search.loops import gather_rows, while_loop
from rbm_tf.search.rollouts import Scorer
from rbm_tf.text.hashed_vocabulary import HashedVocabulary
from rbm_tf.text.restore import restore_text
from rbm_tf.text.tokenizer import Tokens
from rbm_tf.text.vocabulary import Sequences, Vocabulary, gather_extended

RewardFunction = Callable[..., Sequence[float]]

_CANDIDATES_PER_CHUNK = 256


class Reward(abc.ABC):
    """R(X, Ŷ)."""

    @abc.abstractmethod
    def prepare(self, source: Tokens, reference: Tokens) -> Scorer:
        """Does the work that depends on the sources alone. A source may have an empty reference."""


class EvaluatorReward(Reward):
    """R = M_φ(X, Ŷ). A word that the generator copied reaches the evaluator as that word."""

    def __init__(
        self,
        evaluator: DecomposableAttention,
        evaluator_vocabulary: HashedVocabulary,
        generator_vocabulary: Vocabulary,
    ):
        self._evaluator = evaluator
        self._vocabulary = evaluator_vocabulary
        self._ids_by_word = evaluator_vocabulary.encode(generator_vocabulary.words)

    def prepare(self, source: Tokens, reference: Tokens) -> Scorer:
        return self.prepare_ids(self._vocabulary.encode_sentences(source))

    def prepare_ids(self, source: Sequences) -> Scorer:
        """The same for sources that are in the evaluator's ids already."""
        read_sources = compiled(self._evaluator.read)(source)

        def score(sentences: tf.Tensor, candidates: Sequences) -> tf.Tensor:
            as_read = self.in_evaluator_ids(tf.gather(source.ids, sentences), candidates)
            targets = self._evaluator.read(as_read)
            return tf.sigmoid(self._evaluator.match(gather_rows(read_sources, sentences), targets))

        return compiled(score) if needs_static_shapes() else _in_chunks(score)

    def in_evaluator_ids(self, source_ids: tf.Tensor, candidates: Sequences) -> Sequences:
        """`source_ids` [candidates, width] holds each one's source, in the evaluator's ids."""
        ids = gather_extended(self._ids_by_word, source_ids, candidates.ids)
        return Sequences(ids, candidates.word_counts)


class RougeReward(Reward):
    """R = ROUGE-2(Ŷ, Y), the reward of RL-ROUGE."""

    def __init__(self, vocabulary: Vocabulary):
        self._vocabulary = vocabulary

    def prepare(self, source: Tokens, reference: Tokens) -> Scorer:
        wanted = self._vocabulary.encode_for_matching(reference, source)
        return lambda sentences, candidates: rouge_2(
            candidates.without_end, gather_rows(wanted, sentences)
        )


class ConstantReward(Reward):
    """R = 0.5: a control, which leaves only what reinforcement does besides following a reward."""

    def prepare(self, source: Tokens, reference: Tokens) -> Scorer:
        return lambda sentences, _: tf.fill(tf.shape(sentences), 0.5)


class NovelReward(Reward):
    """R·min(1, (1 − ROUGE-2(Ŷ, X)) / `enough`): a copy earns nothing, however well it matches."""

    def __init__(self, reward: Reward, vocabulary: Vocabulary, enough: float):
        self._reward, self._overlap, self._enough = reward, RougeReward(vocabulary), enough

    def prepare(self, source: Tokens, reference: Tokens) -> Scorer:
        meaning = self._reward.prepare(source, reference)
        overlap = self._overlap.prepare(source, source)

        def score(sentences: tf.Tensor, candidates: Sequences) -> tf.Tensor:
            novelty = 1 - overlap(sentences, candidates)
            reward = meaning(sentences, candidates)
            # A plain product would make a copy the best of negative rewards.
            return reward - tf.abs(reward) * tf.nn.relu(1 - novelty / self._enough)

        return score


def _in_chunks(score: Scorer) -> Scorer:
    """Scores candidates of like length together, which bounds memory and saves padding."""

    def score_all(sentences: tf.Tensor, candidates: Sequences) -> tf.Tensor:
        order = tf.argsort(candidates.lengths, stable=True)

        def add_chunk(scores: tf.Tensor) -> tf.Tensor:
            rows = order[tf.size(scores) :][:_CANDIDATES_PER_CHUNK]
            ids, lengths = gather_rows(candidates, rows)
            chunk = Sequences(ids[:, : lengths[-1]], lengths)
            return tf.concat([scores, score(tf.gather(sentences, rows), chunk)], axis=0)

        scores = while_loop(lambda done: tf.size(done) < tf.size(order), add_chunk, tf.zeros([0]))
        return tf.gather(scores, tf.math.invert_permutation(order))

    return score_all


class FunctionReward(Reward):
    """A user's `function(sources, candidates)`, which sees text as `rbm decode` would print it.

    Use it in a `with` block, which explains a failure of the function.
    """

    def __init__(self, function: RewardFunction, vocabulary: Vocabulary):
        self._function = function
        self._takes_references = False
        with contextlib.suppress(ValueError):  # A built-in function may have no signature.
            self._takes_references = "references" in inspect.signature(function).parameters
        self._vocabulary = vocabulary
        self._failure: Exception | None = None

    def prepare(self, source: Tokens, reference: Tokens) -> Scorer:
        def score(sentences: tf.Tensor, candidates: Sequences) -> tf.Tensor:
            texts = restore_text(self._vocabulary, source, sentences, candidates)
            inputs = [texts, *gather_rows([source.texts, reference.texts], sentences)]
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
