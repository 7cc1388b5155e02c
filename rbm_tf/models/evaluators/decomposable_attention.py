"""The decomposable-attention model of Parikh et al. (2016): the paper's evaluator (section 2.3)."""

from typing import ClassVar, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from rbm_tf.config.settings import EvaluatorConfig
from rbm_tf.models.evaluators.evaluator import Evaluator
from rbm_tf.models.layers.building import DTYPE, dense, layer_seed
from rbm_tf.ops import random
from rbm_tf.ops.log_space import LOG_ZERO
from rbm_tf.ops.packing import Packing
from rbm_tf.text.sequences import Sequences


class Sentences(NamedTuple):
    """All that the evaluator computes from one side alone. Position 0 is the NULL token."""

    vectors: tf.Tensor  # [batch, 1 + width, size] e(x)
    keys: tf.Tensor  # [batch, 1 + width, size] F(e(x))
    mask: tf.Tensor  # [batch, 1 + width]
    ids: tf.Tensor  # [batch, 1 + width]


class FeedForward(keras.layers.Layer):
    """Two ReLU layers, with dropout before each: Parikh's F, G and H."""

    def __init__(self, name: str, inputs: int, config: EvaluatorConfig, seed: int):
        super().__init__(name=name, dtype=DTYPE)
        self.dropout_rate = config.dropout
        self.first = dense(f"{name}_1", inputs, config.hidden_size, seed, "relu")
        self.second = dense(f"{name}_2", config.hidden_size, config.hidden_size, seed, "relu")
        self.built = True

    def call(self, inputs: tf.Tensor, dropout_keys: tf.Tensor | None) -> tf.Tensor:
        """[rows, size] from `inputs` [rows, input size] and `dropout_keys` [rows]."""
        for layer in (self.first, self.second):
            inputs = layer(random.dropout(inputs, self.dropout_rate, dropout_keys, layer.name))
        return inputs


class DecomposableAttention(Evaluator):
    """M_φ(X, Y) = σ(H(Σ_i G([e(x_i), x̄_i]), Σ_j G([e(y_j), ȳ_j])))."""

    compared_parts: ClassVar[int] = 2  # what `_to_compare` lists
    facts: ClassVar[int] = 0  # what `_facts` lists
    pooled_parts: ClassVar[int] = 1  # how much `_pool` widens

    def __init__(self, config: EvaluatorConfig, vocabulary_size: int, vector_size: int, seed: int):
        super().__init__()
        self.null_id = vocabulary_size
        self.vector_size = vector_size
        self.position_scale = config.position_scale
        size = config.hidden_size
        # Random vectors of about unit length; `set_word_vectors` replaces those of known words.
        initializer = keras.initializers.RandomNormal(
            0, vector_size**-0.5, layer_seed(seed, "word_vectors")
        )
        self.word_vectors = keras.layers.Embedding(
            vocabulary_size + 1, vector_size, initializer, name="word_vectors", dtype=DTYPE
        )
        self.word_vectors.build()
        self.word_vectors.trainable = config.vectors == "learned"
        self.projection = dense("projection", vector_size, size, seed, bias=False)
        self.attend = FeedForward("attend", size, config, seed)
        self.compare = FeedForward("compare", self.compared_parts * size + self.facts, config, seed)
        self.aggregate = FeedForward("aggregate", 2 * self.pooled_parts * size, config, seed)
        self.decide = dense("decide", size, 1, seed)
        self._build_context(config, seed)
        self.built = True

    def set_word_vectors(self, vectors: np.ndarray) -> None:
        """Gives the first ids the unit-length `vectors` [words, vector size]."""
        rest = self.word_vectors.embeddings.numpy()[len(vectors) :]
        rest = rest / np.linalg.norm(rest, axis=1, keepdims=True)
        self.word_vectors.embeddings.assign(np.concatenate([vectors, rest]))

    def read(self, sentences: Sequences, dropout_keys: tf.Tensor | None = None) -> Sentences:
        ids = tf.pad(sentences.ids, [[0, 0], [1, 0]], constant_values=self.null_id)
        mask = tf.sequence_mask(sentences.lengths + 1, tf.shape(ids)[1])
        words = Packing(mask)
        positions = positional_encodings(tf.shape(ids)[1], self.vector_size) * self.position_scale
        bare = self.word_vectors(words.pack(ids))
        vectors = bare + tf.gather(positions, words.columns)
        # At this scale a word attends softly to its own twin from the very first step.
        vectors = self.projection(vectors) * (0.5 * self.vector_size**0.5)
        word_keys = words.keys(dropout_keys, "read")
        vectors = self._in_context(vectors, words, word_keys)
        keys = self._keys(self.attend(vectors, word_keys), bare)
        return Sentences(words.unpack(vectors), words.unpack(keys), mask, ids)

    def match(
        self, source: Sentences, target: Sentences, dropout_keys: tf.Tensor | None = None
    ) -> tf.Tensor:
        """Attends, compares and aggregates, to a logit [batch]."""
        affinity = tf.matmul(source.keys, target.keys, transpose_b=True)
        pooled = [
            self._compare(source, target, affinity, dropout_keys, "source"),
            self._compare(
                target, source, tf.transpose(affinity, [0, 2, 1]), dropout_keys, "target"
            ),
        ]
        return tf.squeeze(self.decide(self.aggregate(tf.concat(pooled, 1), dropout_keys)), 1)

    def _compare(
        self,
        side: Sentences,
        other: Sentences,
        affinity: tf.Tensor,
        dropout_keys: tf.Tensor | None,
        name: str,
    ) -> tf.Tensor:
        """Σ_i G([e(x_i), x̄_i]) [batch, size], from `affinity` [batch, side, other]."""
        attention = tf.nn.softmax(tf.where(other.mask[:, None, :], affinity, LOG_ZERO))
        words = Packing(side.mask)
        own, aligned = map(words.pack, (side.vectors, tf.matmul(attention, other.vectors)))
        facts = map(words.pack, self._facts(side, other, attention))
        inputs = tf.concat([*self._to_compare(own, aligned), *facts], axis=1)
        return self._pool(self.compare(inputs, words.keys(dropout_keys, name)), words)

    def _build_context(self, config: EvaluatorConfig, seed: int) -> None:
        """Builds what `_in_context` needs."""

    def _in_context(
        self, vectors: tf.Tensor, words: Packing, dropout_keys: tf.Tensor | None
    ) -> tf.Tensor:
        """[words, size] from the same; `dropout_keys` is [words]."""
        return vectors

    def _keys(self, learned: tf.Tensor, bare: tf.Tensor) -> tf.Tensor:
        """What words are aligned by, from F's output and their own vectors; each [words, size]."""
        return learned

    def _facts(self, side: Sentences, other: Sentences, attention: tf.Tensor) -> list[tf.Tensor]:
        """G's further inputs, each [batch, side, 1]. `attention` is [batch, side, other]."""
        return []

    def _to_compare(self, own: tf.Tensor, aligned: tf.Tensor) -> list[tf.Tensor]:
        """G's inputs. Everything is [words, size]."""
        return [own, aligned]

    def _pool(self, compared: tf.Tensor, words: Packing) -> tf.Tensor:
        """A row for each sentence from `compared` [words, size]."""
        return words.sum_by_row(compared)


def positional_encodings(length: tf.Tensor | int, size: int) -> tf.Tensor:
    """The sinusoids of Vaswani et al. (2017), [length, size], each scaled to unit length."""
    dimensions = tf.range(size)
    rates = 10000.0 ** (-tf.cast(dimensions // 2 * 2, tf.float32) / size)
    angles = tf.cast(tf.range(length), tf.float32)[:, None] * rates
    return tf.math.l2_normalize(tf.where(dimensions % 2 == 0, tf.sin(angles), tf.cos(angles)), 1)
