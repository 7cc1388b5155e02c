"""An LSTM that can take one step or read whole sentences.

Keras's own may pick cuDNN, which neither XLA nor a CPU server can run, and it multiplies its
inputs one position at a time where one large product is much faster.
"""

import keras
import numpy as np
import tensorflow as tf

from rbm_tf.models.layers.building import DTYPE, layer_seed
from rbm_tf.ops.int8 import Int8Matrix
from rbm_tf.ops.lstm import lstm_gates
from rbm_tf.ops.packing import Packing
from rbm_tf.ops.product import add_product

State = tuple[tf.Tensor, tf.Tensor]  # the cell and the hidden state, each [rows, size]


class Lstm(keras.layers.Layer):
    """The same weights and equations as `keras.layers.LSTM`."""

    def __init__(self, name: str, inputs: int, size: int, seed: int):
        super().__init__(name=name, dtype=DTYPE)
        self.size = size
        self._int8: tuple[Int8Matrix, Int8Matrix] | None = None
        self._seed = layer_seed(seed, name)
        self.build((None, inputs))

    def build(self, input_shape: tuple[None, int]) -> None:
        gates = 4 * self.size
        self.kernel = self.add_weight(
            (input_shape[-1], gates), keras.initializers.GlorotUniform(self._seed), name="kernel"
        )
        self.recurrent_kernel = self.add_weight(
            (self.size, gates),
            keras.initializers.Orthogonal(seed=self._seed + 1),
            name="recurrent_kernel",
        )
        self.bias = self.add_weight((gates,), "zeros", name="bias")
        # The forget gate starts open, so that gradients reach the first words.
        self.bias.assign(np.repeat([0.0, 1.0, 0.0, 0.0], self.size))

    def step(self, inputs: tf.Tensor, state: State, more_gates: tf.Tensor | None = None) -> State:
        """Reads `inputs` [rows, input size]. `more_gates` [rows, 4 × size] is the share of an
        input that is the same at every step, and so was multiplied once."""
        gates = self._from_inputs(inputs)
        return self._advance(gates if more_gates is None else gates + more_gates, state)

    def unroll(
        self, inputs: tf.Tensor, lengths: tf.Tensor, start: State | None = None
    ) -> tuple[tf.Tensor, State]:
        """Reads `inputs` [batch, width, input size] from `start`, or from a zero state.

        Returns:
            The hidden states [batch, width, size], meaningless on padding, and the state after
            each sentence's own last word.
        """
        batch, width = tf.shape(inputs)[0], tf.shape(inputs)[1]
        words = Packing(tf.sequence_mask(lengths, width))
        from_inputs = words.unpack(self._from_inputs(words.pack(inputs)))
        zeros = tf.zeros([batch, self.size])
        cells, hiddens = tf.scan(
            lambda state, gates: self._advance(gates, state),
            tf.transpose(from_inputs, [1, 0, 2]),
            start or (zeros, zeros),
        )
        last = tf.stack([lengths - 1, tf.range(batch)], axis=1)
        final = tf.gather_nd(cells, last), tf.gather_nd(hiddens, last)
        return tf.transpose(hiddens, [1, 0, 2]), final

    def quantize_products(self) -> None:
        """From now on they are in int8, and deaf to any change of the weights."""
        self._int8 = self._int8 or (
            Int8Matrix.of(self.kernel.numpy(), self.bias.numpy()),
            Int8Matrix.of(self.recurrent_kernel.numpy()),
        )

    def _from_inputs(self, inputs: tf.Tensor) -> tf.Tensor:
        if self._int8:
            return self._int8[0](inputs)
        return add_product(self.bias, inputs, self.kernel)

    def _advance(self, from_inputs: tf.Tensor, state: State) -> State:
        cell, hidden = state
        if self._int8:
            return lstm_gates(self._int8[1](hidden, from_inputs), cell)
        return lstm_gates(add_product(from_inputs, hidden, self.recurrent_kernel), cell)
