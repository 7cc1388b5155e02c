"""Attention, and the block that BART, T5, BERT, RoBERTa and DeBERTa are all stacks of.

Words lie end to end, [words, size], and are padded only inside attention.
"""

import dataclasses
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from rbm_tf.models.layers.linear import FeedForward, Linear, Norm
from rbm_tf.ops import random
from rbm_tf.ops.compilation import needs_static_shapes
from rbm_tf.ops.log_space import LOG_ZERO
from rbm_tf.ops.packing import Layout

KeysValues = tuple[tf.Tensor, tf.Tensor]  # each [batch, heads, keys, head size]


class View(NamedTuple):
    """How words attend."""

    layout: Layout  # between [words, size] and [batch, queries, size]
    bias: tf.Tensor  # broadcasts to [batch, heads, queries, keys]; LOG_ZERO hides a key


class Past(NamedTuple):
    """A block's cached keys and values, and the position of the word that joins them."""

    cache: KeysValues
    position: tf.Tensor  # []

    def joined(self, new: KeysValues) -> KeysValues:
        """The cache grows, but under XLA it has its full length from the start."""
        if needs_static_shapes():
            is_here = (tf.range(tf.shape(self.cache[0])[2]) == self.position)[:, None]
            return tf.where(is_here, new[0], self.cache[0]), tf.where(
                is_here, new[1], self.cache[1]
            )
        return tf.concat([self.cache[0], new[0]], 2), tf.concat([self.cache[1], new[1]], 2)


def hiding(visible: tf.Tensor) -> tf.Tensor:
    """The bias that hides the keys where `visible` is false."""
    return tf.where(visible, 0.0, LOG_ZERO)


@dataclasses.dataclass(eq=False)
class Attention:
    """softmax(scale·Q·Kᵀ + bias)·V for each head."""

    query: Linear
    key: Linear
    value: Linear
    output: Linear
    heads: int
    head_size: int
    scale: float

    def read(self, inputs: tf.Tensor, layout: Layout) -> KeysValues:
        """What can be attended to in `inputs` [words, size]."""
        keys, values = (self._by_head(layout.unpack(x(inputs))) for x in (self.key, self.value))
        return keys, values

    def __call__(
        self, inputs: tf.Tensor, read: KeysValues, view: View
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The outputs [words, size], and the weights [batch, heads, queries, keys]."""
        keys, values = read
        queries = self._by_head(view.layout.unpack(self.query(inputs)))
        weights = tf.nn.softmax(self.scale * self._scores(queries, keys) + view.bias)
        mixed = tf.transpose(tf.matmul(weights, values), [0, 2, 1, 3])
        shape = [tf.shape(mixed)[0], tf.shape(mixed)[1], self.heads * self.head_size]
        return self.output(view.layout.pack(tf.reshape(mixed, shape))), weights

    def offset_table(self) -> np.ndarray:
        """The `vectors` of `history.Offsets`, for queries that are scaled already."""
        return np.zeros((0, 2 * self.heads * self.head_size))

    def _scores(self, queries: tf.Tensor, keys: tf.Tensor) -> tf.Tensor:
        """[batch, heads, queries, keys], before scaling."""
        return tf.matmul(queries, keys, transpose_b=True)

    def _by_head(self, padded: tf.Tensor) -> tf.Tensor:
        """[batch, heads, width, head size] from [batch, width, size]."""
        shape = [tf.shape(padded)[0], tf.shape(padded)[1], self.heads, self.head_size]
        return tf.transpose(tf.reshape(padded, shape), [0, 2, 1, 3])


@dataclasses.dataclass(eq=False)
class Residual:
    """The way round a sublayer: norm(x + f(x)), or with `norm_first` x + f(norm(x))."""

    name: str
    norm: Norm
    dropout: float
    norm_first: bool = False

    def enter(self, inputs: tf.Tensor) -> tf.Tensor:
        return self.norm(inputs) if self.norm_first else inputs

    def leave(self, inputs: tf.Tensor, outputs: tf.Tensor, keys: tf.Tensor | None) -> tf.Tensor:
        total = inputs + random.dropout(outputs, self.dropout, keys, self.name)
        return total if self.norm_first else self.norm(total)


@dataclasses.dataclass(eq=False)
class Block:
    """Self-attention, in a decoder attention to the source, and a feed-forward layer.

    Everywhere `states` is [words, size], and `keys` is [words] for dropout, or None for none.
    """

    attention: Attention
    feed_forward: FeedForward
    residuals: list[Residual]  # one for each sublayer, in order
    cross_attention: Attention | None = None

    def encode(self, states: tf.Tensor, view: View, keys: tf.Tensor | None) -> tf.Tensor:
        return self._feed_forward(self._attend(states, view, None, keys)[0], keys)

    def decode(
        self,
        states: tf.Tensor,
        view: View,
        past: Past | None,
        memory: KeysValues,
        memory_view: View,
        keys: tf.Tensor | None,
    ) -> tuple[tf.Tensor, KeysValues, tf.Tensor]:
        """The new states, the new cache, and the weights of the attention to `memory`."""
        assert self.cross_attention is not None
        states, cache = self._attend(states, view, past, keys)
        residual = self.residuals[1]
        outputs, weights = self.cross_attention(residual.enter(states), memory, memory_view)
        return self._feed_forward(residual.leave(states, outputs, keys), keys), cache, weights

    def _attend(
        self, states: tf.Tensor, view: View, past: Past | None, keys: tf.Tensor | None
    ) -> tuple[tf.Tensor, KeysValues]:
        residual = self.residuals[0]
        inputs = residual.enter(states)
        read = self.attention.read(inputs, view.layout)
        read = read if past is None else past.joined(read)
        return residual.leave(states, self.attention(inputs, read, view)[0], keys), read

    def _feed_forward(self, states: tf.Tensor, keys: tf.Tensor | None) -> tf.Tensor:
        residual = self.residuals[-1]
        return residual.leave(states, self.feed_forward(residual.enter(states)), keys)
