"""What search and training need from a generator, whatever its architecture."""

import abc
from typing import NamedTuple

import keras
import tensorflow as tf

from rbm_tf.text.vocabulary import Sequences

DecoderState = tuple[tf.Tensor, ...]  # each [rows, size]


class Encoded(NamedTuple):
    """A batch of sources, read once."""

    source: Sequences
    keys: tf.Tensor  # [batch, source width, attention size]
    values: tf.Tensor  # [batch, source width, context size]
    initial_state: DecoderState  # one row for each sentence


class Step(NamedTuple):
    """What a decoder step says about the next word."""

    features: tf.Tensor  # [rows, size] the input of `project`
    switch: tf.Tensor  # [rows] the logit of generating rather than copying
    log_attention: tf.Tensor  # [rows, source width]


class Generator(keras.layers.Layer, abc.ABC):
    """G_θ. Wherever a method takes `dropout_keys`, None turns dropout off."""

    @abc.abstractmethod
    def embed(self, ids: tf.Tensor, dropout_keys: tf.Tensor | None = None) -> tf.Tensor:
        """Vectors [..., size] for extended `ids` [...]; `dropout_keys` is [...]."""

    @abc.abstractmethod
    def encode(self, source: Sequences, dropout_keys: tf.Tensor | None = None) -> Encoded:
        """Reads the sources; `dropout_keys` is [batch]."""

    @abc.abstractmethod
    def step(
        self,
        encoded: Encoded,
        sentences: tf.Tensor | None,
        previous_word: tf.Tensor,
        state: DecoderState,
    ) -> tuple[Step, DecoderState]:
        """Advances every row by one word.

        Args:
            encoded: the sources, never tiled.
            sentences: [rows] each row's index into them, or None when row i is sentence i.
            previous_word: [rows, size] from `embed`.
            state: after the words before that one.
        """

    @abc.abstractmethod
    def project(self, features: tf.Tensor, dropout_keys: tf.Tensor | None = None) -> tf.Tensor:
        """Logits [rows, vocabulary], with PAD and START masked; `dropout_keys` is [rows]."""
