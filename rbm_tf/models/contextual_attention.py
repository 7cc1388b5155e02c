"""An evaluator that sees word order and single changed words, which the paper's nearly cannot."""

import tensorflow as tf

from rbm_tf.config import EvaluatorConfig
from rbm_tf.models.building import dense
from rbm_tf.models.decomposable_attention import DecomposableAttention
from rbm_tf.models.packing import Packing
from rbm_tf.ops import random


class ContextualAttention(DecomposableAttention):
    """Decomposable attention with three changes, the last two after Chen et al. (2017).

    Each word is read with its two neighbours. A word is compared with what it attends to by their
    difference and product too. And the comparisons are pooled by their maximum beside their sum,
    so that one mismatch counts in a sentence of any length.
    """

    compared_parts = 4
    pooled_parts = 2

    def _build_context(self, config: EvaluatorConfig, seed: int) -> None:
        self.dropout_rate = config.dropout
        self.context = dense("context", 3 * config.hidden_size, config.hidden_size, seed, "relu")

    def _in_context(
        self, vectors: tf.Tensor, words: Packing, dropout_keys: tf.Tensor | None
    ) -> tf.Tensor:
        padded = tf.pad(words.unpack(vectors), [[0, 0], [1, 1], [0, 0]])
        window = tf.concat([words.pack(padded[:, :-2]), vectors, words.pack(padded[:, 2:])], 1)
        window = random.dropout(window, self.dropout_rate, dropout_keys, "context")
        return vectors + self.context(window)

    def _to_compare(self, own: tf.Tensor, aligned: tf.Tensor) -> list[tf.Tensor]:
        return [own, aligned, own - aligned, own * aligned]

    def _pool(self, compared: tf.Tensor, words: Packing) -> tf.Tensor:
        # What is pooled comes from a ReLU, so the padding's zeros never win.
        largest = tf.reduce_max(words.unpack(compared), axis=1)
        return tf.concat([words.sum_by_row(compared), largest], axis=1)
