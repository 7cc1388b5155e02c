"""What search and training need from a generator, whatever its architecture."""

import abc
from typing import NamedTuple

import keras
import tensorflow as tf

from rbm_tf.models.generators.distributions import Distribution
from rbm_tf.models.layers.building import DTYPE
from rbm_tf.text.sequences import START, Sequences

DecoderState = tuple[tf.Tensor, ...]  # each [rows, ...]


class Encoded(NamedTuple):
    """A batch of sources, read once."""

    source: Sequences
    memory: tuple[tf.Tensor, ...]  # each [batch, ...]: what every step may look at
    initial_state: DecoderState  # one row for each sentence


class Forced(NamedTuple):
    """What the generator thought at each position of a target."""

    log_probs: tf.Tensor  # [batch, width] log p(y_t | Y_1:t-1, X), zero on padding
    attention: tf.Tensor | None = None  # [batch, width, source width], if it attends
    copying: tf.Tensor | None = None  # [batch, width] the probability of copying, if it can


class Generator(keras.layers.Layer, abc.ABC):
    """G_θ. Wherever a method takes `dropout_keys` [batch], None turns dropout off."""

    def __init__(self) -> None:
        super().__init__(name="generator", dtype=DTYPE)

    @abc.abstractmethod
    def encode(self, source: Sequences, dropout_keys: tf.Tensor | None = None) -> Encoded:
        """Reads the sources."""

    @abc.abstractmethod
    def step(
        self, encoded: Encoded, sentences: tf.Tensor, previous: tf.Tensor, state: DecoderState
    ) -> tuple[Distribution, DecoderState]:
        """Advances every row by one word.

        Args:
            encoded: the sources, never tiled.
            sentences: [rows] each row's index into them.
            previous: [rows] the id that each row wrote last, or START.
            state: after the ids before that one.
        """

    def teacher_force(
        self, encoded: Encoded, target: Sequences, dropout_keys: tf.Tensor | None = None
    ) -> Forced:
        """Scores each sentence's whole `target`, as `step` would a word at a time.

        This takes those very steps, with no dropout. An architecture can do it faster.
        """
        batch, width = tf.unstack(tf.shape(target.ids), 2)
        words = tf.pad(target.ids, [[0, 0], [1, 0]], constant_values=START)

        def one_more(
            position: tf.Tensor, state: DecoderState, found: tf.TensorArray
        ) -> tuple[tf.Tensor, DecoderState, tf.TensorArray]:
            previous, word = (tf.gather(words, position + x, axis=1) for x in (0, 1))
            following, state = self.step(encoded, tf.range(batch), previous, state)
            chosen = tf.where(tf.range(following.size) == word[:, None], following.log_probs(), 0.0)
            return position + 1, state, found.write(position, tf.reduce_sum(chosen, axis=1))

        start = 0, self.start(encoded), tf.TensorArray(tf.float32, width)
        *_, found = tf.while_loop(
            lambda at, *_: at < width, one_more, start, maximum_iterations=width
        )
        return Forced(tf.where(target.mask, tf.transpose(found.stack()), 0.0))

    def start(self, encoded: Encoded) -> DecoderState:
        """The state before the first `step`, with a row for each sentence."""
        return encoded.initial_state

    def encode_pair(
        self, source: Sequences, target: Sequences, dropout_keys: tf.Tensor | None = None
    ) -> tuple[Encoded, tf.Tensor | None]:
        """`encode` for a known target, and what seeing the target cost, [batch] nats, if it did."""
        return self.encode(source, dropout_keys), None

    def encode_at_random(self, source: Sequences, keys: tf.Tensor) -> Encoded:
        """`encode`, with any latent variable drawn from its prior by `keys` [batch]."""
        return self.encode(source)
