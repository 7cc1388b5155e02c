"""Builds layers at once, with seeded weights and names that stay the same in every process."""

import zlib

import keras
import tensorflow as tf

from rbm_tf.ops.int8 import PANEL, Int8Matrix
from rbm_tf.ops.product import add_product

# Every layer's own, so that a global Keras policy set for another model changes nothing here.
DTYPE = "float32"


class Dense(keras.layers.Dense):
    """Keras's layer and weights, with the backend's own product."""

    _int8: Int8Matrix | None = None

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        """[rows, units] from `inputs` [rows, input size]."""
        bias = self.bias if self.use_bias else tf.zeros([self.units])
        return self.activation(self.product(bias, inputs))

    def product(self, bias: tf.Tensor, inputs: tf.Tensor) -> tf.Tensor:
        """With `bias` [units] in the place of the layer's own, and no activation."""
        if self._int8 is None:
            return add_product(bias, inputs, self.kernel)
        return self._int8(inputs, tf.expand_dims(bias, 0))

    def quantize_products(self) -> None:
        """From now on they are in int8, and deaf to any change of the kernel."""
        if self._int8 is None and self.units >= PANEL:
            self._int8 = Int8Matrix.of(self.kernel.numpy())


def layer_seed(seed: int, name: str) -> int:
    """A seed for one layer, so that Keras's global random state is neither read nor changed."""
    return zlib.crc32(f"{seed}/{name}".encode()) % 2**31


def dense(
    name: str, inputs: int, units: int, seed: int, activation: str | None = None, bias: bool = True
) -> Dense:
    """A built layer."""
    initializer = keras.initializers.GlorotUniform(layer_seed(seed, name))
    layer = Dense(units, activation, bias, initializer, name=name, dtype=DTYPE)
    layer.build((None, inputs))
    return layer


def named_weights(layer: keras.layers.Layer) -> dict[str, keras.Variable]:
    """Every weight as `sublayer/weight`. These names are part of the model format."""
    named = {"/".join(weight.path.split("/")[-2:]): weight for weight in layer.weights}
    if len(named) != len(layer.weights):
        raise ValueError(f"two sublayers of {layer.name} have the same name")
    return named
