"""The Transformer's block in int8. Words lie end to end, [words, size], and are never padded."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from rbm_tf.models.layers.linear import Linear
from rbm_tf.models.layers.transformer import Attention, Block
from rbm_tf.ops import history
from rbm_tf.ops.history import History, Offsets
from rbm_tf.ops.int8 import Int8Matrix


class Places(NamedTuple):
    """Where words stand in a history, and how much of it they see. Each field is [words]."""

    owners: tf.Tensor
    positions: tf.Tensor
    visible: tf.Tensor

    @classmethod
    def seeing_all(cls, owners: tf.Tensor, positions: tf.Tensor) -> "Places":
        return cls(owners, positions, tf.fill(tf.shape(owners), tf.int32.max))


def quantized(*layers: Linear, scale: float = 1.0) -> Int8Matrix:
    """The layers side by side, as one product."""
    kernels, biases = zip(*(layer.merged() for layer in layers), strict=True)
    return Int8Matrix.of(scale * np.concatenate(kernels, axis=1), scale * np.concatenate(biases))


class Int8Attention:
    def __init__(self, attention: Attention, offset_biases: tf.Tensor | None = None):
        """`offset_biases` are those of `Offsets`."""
        self._size = attention.heads * attention.head_size
        self._query = quantized(attention.query, scale=attention.scale)
        self._entry = quantized(attention.key, attention.value)
        self._output = quantized(attention.output)
        biases = tf.zeros([1, attention.heads]) if offset_biases is None else offset_biases
        self._offsets = Offsets(biases, tf.constant(attention.offset_table(), tf.float32))

    def empty(self, batch: tf.Tensor) -> History:
        return history.empty(batch, self._size)

    def read(self, inputs: tf.Tensor, counts: tf.Tensor, past: History | None = None) -> History:
        """`past`, if any, and then `counts` [batch] of the words `inputs` for each of its rows."""
        return history.extend(past or self.empty(tf.size(counts)), self._entry(inputs), counts)

    def __call__(self, inputs: tf.Tensor, read: History, places: Places) -> tf.Tensor:
        return self._output(history.attend(self._query(inputs), read, *places, self._offsets))


class Int8Block:
    def __init__(self, block: Block, offset_biases: tf.Tensor | None = None):
        self.attention = Int8Attention(block.attention, offset_biases)
        self.cross_attention = (
            Int8Attention(block.cross_attention) if block.cross_attention else None
        )
        layers = block.feed_forward
        self._first, self._second = quantized(layers.first), quantized(layers.second)
        self._gate, self._function = layers.gate and quantized(layers.gate), layers.function
        self._residuals = block.residuals

    def encode(
        self, states: tf.Tensor, counts: tf.Tensor, places: Places, wanted: tf.Tensor | None = None
    ) -> tf.Tensor:
        """Sentences of `counts` [batch] words. With `wanted`, only those words are worked out."""
        inputs = self._residuals[0].enter(states)
        read = self.attention.read(inputs, counts)
        if wanted is not None:
            states, inputs = tf.gather(states, wanted), tf.gather(inputs, wanted)
            places = Places(*(tf.gather(field, wanted) for field in places))
        states = self._residuals[0].leave(states, self.attention(inputs, read, places), None)
        return self._feed_forward(states)

    def decode(
        self,
        states: tf.Tensor,
        counts: tf.Tensor,
        past: History,
        places: Places,
        memory: History,
        memory_places: Places,
    ) -> tuple[tf.Tensor, History]:
        """The new states, and `past` with `counts` [batch] more words in each row."""
        assert self.cross_attention is not None
        own, cross, _ = self._residuals
        inputs = own.enter(states)
        past = self.attention.read(inputs, counts, past)
        states = own.leave(states, self.attention(inputs, past, places), None)
        outputs = self.cross_attention(cross.enter(states), memory, memory_places)
        return self._feed_forward(cross.leave(states, outputs, None)), past

    def _feed_forward(self, states: tf.Tensor) -> tf.Tensor:
        inputs = self._residuals[-1].enter(states)
        hidden = self._first(inputs, activation=self._function)
        outputs = self._second(hidden if self._gate is None else hidden * self._gate(inputs))
        return self._residuals[-1].leave(states, outputs, None)
