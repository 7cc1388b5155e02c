"""The projection to the vocabulary, worked out in full only for the words that stand a chance.

A search scores the most frequent words, the source's own, and the others that a low-rank estimate
puts first (Shim et al., 2017). So any word can be written, and a row's list is its own.
"""

import functools
from collections.abc import Callable

import numpy as np
import tensorflow as tf

from rbm_tf.models.generators.distributions import Distribution, Softmax, best_but
from rbm_tf.ops.int8 import Int8Matrix, Int8Table
from rbm_tf.ops.log_space import LOG_ZERO
from rbm_tf.ops.softmax_top_k import softmax_top_k
from rbm_tf.text.sequences import PAD

# Tokenizers number their pieces by frequency, or nearly.
FREQUENT_SHARE = 1 / 8
_RANK_SHARE = 1 / 6
_ESTIMATED_WORDS = 64
# Below this there is little to save.
_SMALLEST_VOCABULARY = 8192

# Logits [rows, columns], and the ids [rows, others] of the last columns, where not their places.
Listing = tuple[tf.Tensor, tf.Tensor | None]


class Projection:
    """Scores every word."""

    def __init__(self, vectors: np.ndarray, bias: np.ndarray):
        """`vectors` is [words, size], and `bias` [words] is LOG_ZERO for PAD.

        `vectors` is rescaled where it lies, since a copy would be the peak of loading's memory.
        """
        # Flan-T5 has huge features with tiny weights, which would take up a row's whole range.
        sizes = np.sqrt(np.einsum("wk,wk->k", vectors, vectors)) + 1e-20
        balance = np.clip(sizes / np.median(sizes), 1e-3, 1)
        vectors /= balance
        self._balance = tf.constant(balance, tf.float32)
        self._whole = Int8Matrix.of(vectors.T, bias)

    def logits(self, features: tf.Tensor) -> tf.Tensor:
        """[rows, words] from [rows, size]."""
        return self._whole(features * self._balance)

    def own_words(self, source_ids: tf.Tensor) -> tf.Tensor:
        """[batch, width] what `__call__` needs of the sources."""
        return source_ids

    def __call__(self, features: tf.Tensor, own_words: tf.Tensor) -> Distribution:
        """`features` is [rows, size], and `own_words` has a row for each."""
        whole, listed = (
            functools.partial(self.logits, features),
            functools.partial(self._listed, features, own_words),
        )
        return _Listed(self._whole.bias.shape[1], whole, listed)

    def _listed(self, features: tf.Tensor, own_words: tf.Tensor) -> Listing:
        return self.logits(features), None


class Shortlist(Projection):
    def __init__(self, vectors: np.ndarray, bias: np.ndarray, table: Int8Table):
        """`table` holds the same `vectors`."""
        super().__init__(vectors, bias)
        count = self._frequent_count = int(FREQUENT_SHARE * len(vectors))
        self._table, self._bias = table, tf.constant(bias)
        self._frequent = Int8Matrix.of(vectors[:count].T, bias[:count])
        # The first of these stands for all the frequent words, and is never picked.
        rare, mean = vectors[count - 1 :], vectors[count - 1 :].mean(axis=0, dtype=np.float64)
        _, directions = np.linalg.eigh(rare.T @ rare / len(rare) - np.outer(mean, mean))
        basis = directions[:, -int(_RANK_SHARE * len(mean)) :].astype(np.float32)
        self._narrow = Int8Matrix.of(basis)
        self._estimate = Int8Matrix.of((rare @ basis - mean @ basis).T, bias[count - 1 :])

    def own_words(self, source_ids: tf.Tensor) -> tf.Tensor:
        """Each source's rare ids, once each, and then PAD."""
        ids = tf.sort(source_ids, direction="DESCENDING")
        is_new = (ids >= self._frequent_count) & (ids != tf.pad(ids, [[0, 0], [1, 0]])[:, :-1])
        ids = tf.sort(tf.where(is_new, ids, PAD), direction="DESCENDING")
        return ids[:, : 1 + tf.reduce_max(tf.math.count_nonzero(ids, axis=1, dtype=tf.int32))]

    def _listed(self, features: tf.Tensor, own_words: tf.Tensor) -> Listing:
        first, balanced = self._frequent_count - 1, features * self._balance
        columns = tf.pad(tf.maximum(own_words - first, 0), [[0, 0], [1, 0]])
        rows = tf.broadcast_to(tf.range(tf.shape(columns)[0])[:, None], tf.shape(columns))
        estimates = tf.tensor_scatter_nd_update(
            self._estimate(self._narrow(balanced)),
            tf.stack([rows, columns], axis=2),
            tf.fill(tf.shape(columns), 2 * LOG_ZERO),
        )
        ids = tf.concat([first + softmax_top_k(estimates, _ESTIMATED_WORDS)[1], own_words], axis=1)
        logits = self._table.products(features, ids) + tf.gather(self._bias, ids)
        return tf.concat([self._frequent(balanced), logits], axis=1), ids


class _Listed(Distribution):
    """Only `top_k` keeps to the list. A draw is from the whole vocabulary."""

    def __init__(self, size: int, whole: Callable[[], tf.Tensor], listed: Callable[[], Listing]):
        self._size, self._whole, self._listed = size, whole, listed

    @property
    def size(self) -> int:
        return self._size

    def log_probs(self) -> tf.Tensor:
        return Softmax(self._whole()).log_probs()

    def sample(self, rows: tf.Tensor, uniforms: tf.Tensor) -> tf.Tensor:
        return Softmax(self._whole()).sample(rows, uniforms)

    def top_k(self, count: tf.Tensor | int, banned: int | None) -> tuple[tf.Tensor, tf.Tensor]:
        logits, others = self._listed()
        log_probs, ids = softmax_top_k(logits, tf.minimum(count + 1, tf.shape(logits)[1]))
        if others is not None:
            places = ids - (tf.shape(logits)[1] - tf.shape(others)[1])
            ids = tf.where(places < 0, ids, tf.gather(others, tf.maximum(places, 0), batch_dims=1))
        return best_but(log_probs, ids, count, banned)


def projection(
    vectors: np.ndarray, bias: np.ndarray, table: Int8Table | None, shortlists: bool
) -> Projection:
    """`table` is `vectors` in int8, if that has been made already."""
    if shortlists and len(vectors) >= _SMALLEST_VOCABULARY:
        return Shortlist(vectors, bias, table or Int8Table.of(vectors))
    return Projection(vectors, bias)
