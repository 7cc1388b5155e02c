"""What the LSTM generators share: word embeddings, the projection, and teacher forcing."""

import abc
from typing import ClassVar, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from rbm_tf.config.settings import GeneratorConfig
from rbm_tf.models.generators.distributions import CopyMixture, Distribution, Softmax
from rbm_tf.models.generators.generator import DecoderState, Encoded, Forced, Generator
from rbm_tf.models.layers.building import DTYPE, dense, layer_seed
from rbm_tf.ops import random
from rbm_tf.ops.log_space import LOG_ZERO, masked_logsumexp, mix
from rbm_tf.ops.packing import Packing
from rbm_tf.text.sequences import PAD, START, UNKNOWN, Sequences

# Keras's default is so small that the first hundreds of steps only scale it up.
_EMBEDDING_DEVIATION = 0.3


class Step(NamedTuple):
    """What the recurrent core computes for the next word."""

    features: tf.Tensor  # [rows, size] the input of `project`
    log_attention: tf.Tensor | None = None  # [rows, source width], if it attends
    switch: tf.Tensor | None = None  # [rows] the logit of generating, if it can copy


class RecurrentGenerator(Generator):
    """Has one embedding for both sides. An architecture adds `encode` and `advance`."""

    attends: ClassVar[bool] = False
    copies: ClassVar[bool] = False

    def __init__(self, config: GeneratorConfig, vocabulary_size: int, seed: int):
        super().__init__()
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
    def advance(
        self,
        encoded: Encoded,
        sentences: tf.Tensor | None,
        previous_word: tf.Tensor,
        state: DecoderState,
    ) -> tuple[Step, DecoderState]:
        """`step` from `previous_word` [rows, size]. With no `sentences`, row i is sentence i."""

    def step(
        self, encoded: Encoded, sentences: tf.Tensor, previous: tf.Tensor, state: DecoderState
    ) -> tuple[Distribution, DecoderState]:
        (features, log_attention, switch), state = self.advance(
            encoded, sentences, self.embed(previous), state
        )
        if switch is None:
            return Softmax(self.project(features)), state
        copying = switch, log_attention, tf.gather(encoded.source.ids, sentences)
        return CopyMixture(self.project, self.vocabulary_size, features, *copying), state

    def teacher_force(
        self, encoded: Encoded, target: Sequences, dropout_keys: tf.Tensor | None = None
    ) -> Forced:
        words = Packing(target.mask)
        embedding_keys = projection_keys = None
        if dropout_keys is not None:
            width = tf.shape(target.ids)[1]
            embedding_keys = random.split(random.fold(dropout_keys, "target"), width)
            projection_keys = words.pack(embedding_keys)
        previous = tf.pad(target.ids, [[0, 0], [1, 0]], constant_values=START)[:, :-1]
        features, log_attention, switch = self._unroll(
            encoded, self.embed(previous, embedding_keys)
        )

        # The projection is most of the work, so it sees all real words at once and no padding.
        logits = self.project(words.pack(features, time_major=True), projection_keys)
        ids = words.pack(target.ids)
        is_known = ids < self.vocabulary_size
        # A generator that cannot copy learns UNK for a word that it lacks.
        log_probs = -tf.nn.sparse_softmax_cross_entropy_with_logits(
            tf.where(is_known, ids, UNKNOWN), logits
        )
        if switch is not None:
            in_source = tf.gather(encoded.source.ids, words.rows) == ids[:, None]
            copied = masked_logsumexp(words.pack(log_attention, time_major=True), in_source)
            generated = tf.where(is_known, log_probs, LOG_ZERO)
            log_probs = mix(words.pack(switch, time_major=True), generated, copied)
        return Forced(
            tf.squeeze(words.unpack(log_probs[:, None]), 2),
            None if log_attention is None else tf.exp(tf.transpose(log_attention, [1, 0, 2])),
            None if switch is None else tf.sigmoid(-tf.transpose(switch)),
        )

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
        return self.to_vocabulary.product(bias, self._read_out(features))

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

    def _unroll(self, encoded: Encoded, previous_words: tf.Tensor) -> Step:
        """Each step for `previous_words` [batch, width, size]; a field is [width, batch, ...]."""
        width = tf.shape(previous_words)[1]
        inputs = tf.TensorArray(tf.float32, width).unstack(tf.transpose(previous_words, [1, 0, 2]))

        def one_more(
            position: tf.Tensor, state: DecoderState, arrays: list[tf.TensorArray]
        ) -> tuple[tf.Tensor, DecoderState, list[tf.TensorArray]]:
            step, state = self.advance(encoded, None, inputs.read(position), state)
            arrays = [array.write(position, x) for array, x in zip(arrays, step, strict=False)]
            return position + 1, state, arrays

        fields = [tf.TensorArray(tf.float32, width) for _ in range(1 + self.attends + self.copies)]
        _, _, fields = tf.while_loop(
            lambda position, *_: position < width,
            one_more,
            (0, encoded.initial_state, fields),
            maximum_iterations=width,
        )
        return Step(*(field.stack() for field in fields))
