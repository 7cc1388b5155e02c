"""What a decoder step says about the next word. Search knows nothing else of a network."""

import abc
from collections.abc import Callable

import tensorflow as tf

from rbm_tf.ops.compilation import needs_static_shapes
from rbm_tf.ops.copy_scatter import copy_scatter
from rbm_tf.ops.log_space import LOG_ZERO
from rbm_tf.ops.loops import indices_where
from rbm_tf.ops.mixture_sampling import sample_categorical, sample_mixture
from rbm_tf.ops.mixture_top_k import mixture_top_k


class Distribution(abc.ABC):
    """One distribution over ids for each row."""

    @property
    @abc.abstractmethod
    def size(self) -> tf.Tensor | int:
        """The number of ids."""

    @abc.abstractmethod
    def log_probs(self) -> tf.Tensor:
        """[rows, size], about LOG_ZERO for an id that cannot be written."""

    @abc.abstractmethod
    def top_k(self, count: tf.Tensor | int, banned: int | None) -> tuple[tf.Tensor, tf.Tensor]:
        """The log-probabilities and the ids of the likeliest, each [rows, count], best first.

        `banned` is an id to make impossible, without renormalising the rest.
        """

    @abc.abstractmethod
    def sample(self, rows: tf.Tensor, uniforms: tf.Tensor) -> tf.Tensor:
        """An id [draws] for each of `rows` [draws], decided by `uniforms` [draws, 2]."""


def best_but(
    log_probs: tf.Tensor, ids: tf.Tensor, count: tf.Tensor | int, banned: int | None
) -> tuple[tf.Tensor, tf.Tensor]:
    """`Distribution.top_k`, from the likeliest few [rows, more than count] before the ban."""
    if banned is not None:
        log_probs = tf.where(ids == banned, LOG_ZERO, log_probs)
    log_probs, kept = tf.math.top_k(log_probs, count)
    return log_probs, tf.gather(ids, kept, batch_dims=1)


class Softmax(Distribution):
    def __init__(self, logits: tf.Tensor):
        """`logits` is [rows, ids]."""
        self.logits = logits

    @property
    def size(self) -> tf.Tensor:
        return tf.shape(self.logits)[1]

    def log_probs(self) -> tf.Tensor:
        return tf.nn.log_softmax(self.logits)

    def top_k(self, count: tf.Tensor | int, banned: int | None) -> tuple[tf.Tensor, tf.Tensor]:
        # One more than is asked for, so that the ban needs no pass over every id.
        log_probs, ids = tf.math.top_k(self.log_probs(), tf.minimum(count + 1, self.size))
        return best_but(log_probs, ids, count, banned)

    def sample(self, rows: tf.Tensor, uniforms: tf.Tensor) -> tf.Tensor:
        return sample_categorical(self.logits, rows, uniforms[:, 1])


class CopyMixture(Distribution):
    """The pointer-generator's: a softmax over the vocabulary, mixed with attention."""

    def __init__(
        self,
        project: Callable[[tf.Tensor], tf.Tensor],
        vocabulary_size: int,
        features: tf.Tensor,
        switch: tf.Tensor,
        log_attention: tf.Tensor,
        source_ids: tf.Tensor,
    ):
        """`project` gives logits for `features` [rows, size]; the rest are `copy_scatter`'s."""
        self._project, self._vocabulary_size, self._features = project, vocabulary_size, features
        self._switch, self._log_attention, self._source_ids = switch, log_attention, source_ids

    @property
    def size(self) -> tf.Tensor:
        return self._vocabulary_size + tf.shape(self._source_ids)[1]

    def log_probs(self) -> tf.Tensor:
        return copy_scatter(*self._parts())

    def top_k(self, count: tf.Tensor | int, banned: int | None) -> tuple[tf.Tensor, tf.Tensor]:
        return mixture_top_k(*self._parts(), count, banned)

    def sample(self, rows: tf.Tensor, uniforms: tf.Tensor) -> tf.Tensor:
        """The switch goes first, so a row that copies is never projected, except under XLA."""
        generates, chance = (
            uniforms[:, 0] < tf.gather(tf.sigmoid(self._switch), rows),
            uniforms[:, 1],
        )
        if needs_static_shapes():
            generated = sample_categorical(self._project(self._features), rows, chance)
            attended = sample_categorical(self._log_attention, rows, chance)
            copied = tf.gather_nd(self._source_ids, tf.stack([rows, attended], axis=1))
            return tf.where(generates, generated, copied)
        generating = indices_where(generates)
        projected, slots = tf.unique(tf.gather(rows, generating))
        logit_rows = tf.tensor_scatter_nd_update(-tf.ones_like(rows), generating[:, None], slots)
        logits = self._project(tf.gather(self._features, projected))
        return sample_mixture(
            logits, self._log_attention, self._source_ids, rows, logit_rows, chance
        )

    def _parts(self) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor, tf.Tensor]:
        return self._project(self._features), self._switch, self._log_attention, self._source_ids
