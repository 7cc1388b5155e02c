"""What search and training need from a generator, whatever its architecture."""

import abc
from typing import ClassVar, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from rbm_tf.config import GeneratorConfig
from rbm_tf.models.building import DTYPE, dense, layer_seed
from rbm_tf.ops import random
from rbm_tf.ops.log_space import LOG_ZERO
from rbm_tf.ops.product import add_product
from rbm_tf.text.vocabulary import PAD, START, UNKNOWN, Sequences

DecoderState = tuple[tf.Tensor, ...]  # each [rows, size]

# Keras's default is so small that the first hundreds of steps only scale it up.
_EMBEDDING_DEVIATION = 0.3


class Encoded(NamedTuple):
    """A batch of sources, read once."""

    source: Sequences
    memory: tuple[tf.Tensor, ...]  # each [batch, ...]: what every step may look at
    initial_state: DecoderState  # one row for each sentence


class Step(NamedTuple):
    """What a decoder step says about the next word."""

    features: tf.Tensor  # [rows, size] the input of `project`
    switch: tf.Tensor  # [rows] the logit of generating rather than copying
    log_attention: tf.Tensor  # [rows, source width]


class Generator(keras.layers.Layer, abc.ABC):
    """G_θ, with one embedding for both sides. An architecture adds `encode` and `step`.

    Wherever a method takes `dropout_keys`, None turns dropout off.
    """

    attends: ClassVar[bool] = False
    copies: ClassVar[bool] = False

    def __init__(self, config: GeneratorConfig, vocabulary_size: int, seed: int):
        super().__init__(name="generator", dtype=DTYPE)
        self.vocabulary_size = vocabulary_size
        self.dropout_rate = config.dropout
        self.is_tied, size = config.tied_embedding, config.embedding_size
        initializer = keras.initializers.RandomNormal(
            0, _EMBEDDING_DEVIATION, layer_seed(seed, "embedding")
        )
        if not self.is_tied:
            self.embedding = keras.layers.Embedding(
                vocabulary_size, size, initializer, name="embedding", dtype=DTYPE
            )
            self.embedding.build()
        self.to_vocabulary = dense("to_vocabulary", config.output_size, vocabulary_size, seed)
        if self.is_tied:
            # A word's vector is its column of the projection, which has about unit length.
            self._tied_scale = _EMBEDDING_DEVIATION * size**0.5
            self.to_vocabulary.kernel.assign(initializer((size, vocabulary_size), DTYPE))
            self.to_vocabulary.kernel.assign(self.to_vocabulary.kernel / self._tied_scale)
            # Zipf's law, since ids go by frequency. Else the vectors bend to say what is rare.
            self.to_vocabulary.bias.assign(-np.log1p(np.arange(vocabulary_size)))

    def set_word_vectors(self, ids: list[int], vectors: np.ndarray) -> None:
        """Starts those words of a tied embedding from the unit-length `vectors` [ids, size]."""
        kernel = self.to_vocabulary.kernel.numpy()
        kernel[:, ids] = vectors.T
        self.to_vocabulary.kernel.assign(kernel)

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

    def encode_pair(
        self, source: Sequences, target: Sequences, dropout_keys: tf.Tensor | None = None
    ) -> tuple[Encoded, tf.Tensor | None]:
        """`encode` for a known target, and what seeing the target cost, [batch] nats, if it did."""
        return self.encode(source, dropout_keys), None

    def encode_at_random(self, source: Sequences, keys: tf.Tensor) -> Encoded:
        """`encode`, with any latent variable drawn from its prior by `keys` [batch]."""
        return self.encode(source)

    def embed(self, ids: tf.Tensor, dropout_keys: tf.Tensor | None = None) -> tf.Tensor:
        """Vectors [..., size] for extended `ids` [...]; `dropout_keys` is [...]."""
        ids = tf.where(ids < self.vocabulary_size, ids, UNKNOWN)
        vectors = self._tied_vectors(ids) if self.is_tied else self.embedding(ids)
        return random.dropout(vectors, self.dropout_rate, dropout_keys, "embedding")

    def project(self, features: tf.Tensor, dropout_keys: tf.Tensor | None = None) -> tf.Tensor:
        """Logits [rows, vocabulary], with PAD and START masked; `dropout_keys` is [rows]."""
        features = random.dropout(features, self.dropout_rate, dropout_keys, "features")
        # Masking the bias rather than the logits saves a pass over the largest tensor.
        mask = tf.reduce_sum(tf.one_hot([PAD, START], self.vocabulary_size, LOG_ZERO, 0.0), 0)
        bias = self.to_vocabulary.bias + mask
        return add_product(bias, self._read_out(features), self.to_vocabulary.kernel)

    def _tied_vectors(self, ids: tf.Tensor) -> tf.Tensor:
        """[..., size] from `ids` [...]."""
        kernel = self.to_vocabulary.kernel
        rows = tf.transpose(tf.gather(kernel, tf.reshape(ids, [-1]), axis=1)) * self._tied_scale
        vectors = tf.reshape(rows, tf.concat([tf.shape(ids), kernel.shape[:1]], axis=0))
        return tf.ensure_shape(vectors, ids.shape.concatenate(kernel.shape[:1]))

    def _read_out(self, features: tf.Tensor) -> tf.Tensor:
        """[rows, output size] from a step's features."""
        return features

    def _embed_sentences(self, sentences: Sequences, dropout_keys: tf.Tensor | None) -> tf.Tensor:
        """[batch, width, size]; `dropout_keys` is [batch]."""
        if dropout_keys is not None:
            dropout_keys = random.split(dropout_keys, tf.shape(sentences.ids)[1])
        return self.embed(sentences.ids, dropout_keys)


def never_copy(features: tf.Tensor) -> tf.Tensor:
    """A switch [rows] that always generates."""
    return tf.fill(tf.shape(features)[:1], -LOG_ZERO)


def step_without_attention(features: tf.Tensor, encoded: Encoded) -> Step:
    shape = tf.stack([tf.shape(features)[0], tf.shape(encoded.source.ids)[1]])
    return Step(features, never_copy(features), tf.zeros(shape))
