"""The position-wise layers of a pretrained Transformer. Each maps [words, size] to the like."""

import functools
from collections.abc import Callable

import numpy as np
import tensorflow as tf

from rbm_tf.errors import RbmError
from rbm_tf.models.pretrained.parameters import Parameters
from rbm_tf.ops.elementwise import gelu, normalize
from rbm_tf.ops.product import add_product

Activation = Callable[[tf.Tensor], tf.Tensor]

# α / r of Hu et al. (2022).
_ADAPTER_SCALE = 2.0
_ACTIVATIONS: dict[str, Activation] = {
    "gelu": gelu,
    "gelu_new": functools.partial(tf.nn.gelu, approximate=True),
    "gelu_pytorch_tanh": functools.partial(tf.nn.gelu, approximate=True),
    "relu": tf.nn.relu,
    "silu": tf.nn.silu,
    "swish": tf.nn.silu,
}


class Linear:
    """x·W + b, plus the low-rank adapter 2·x·A·B (Hu et al., 2022), whose B starts at zero."""

    def __init__(
        self, parameters: Parameters, name: str, inputs: int, units: int, bias: bool = True
    ):
        read = functools.partial(parameters.weights.read, f"{name}.weight", units, inputs)
        self._kernel = parameters.arranged(f"{name}.weight", lambda: read().T)
        self._bias = parameters.of_base(f"{name}.bias", units) if bias else None
        self._adapter = None
        if rank := parameters.adapter_rank:
            self._adapter = (
                parameters.new_kernel(f"{name}.adapter_a", inputs, rank),
                parameters.own(f"{name}.adapter_b", np.zeros((rank, units))),
            )
        parameters.products += inputs * units

    def __call__(self, inputs: tf.Tensor) -> tf.Tensor:
        bias = tf.zeros(self._kernel.shape[1:]) if self._bias is None else self._bias
        outputs = add_product(bias, inputs, self._kernel)
        if self._adapter is None:
            return outputs
        down, up = self._adapter
        narrow = add_product(tf.zeros(down.shape[1:]), inputs, down)
        return add_product(outputs, _ADAPTER_SCALE * narrow, up)


class Norm:
    """Layer normalisation; or, not `centred`, T5's, which has no mean and no bias."""

    def __init__(
        self, parameters: Parameters, name: str, size: int, epsilon: float, centred: bool = True
    ):
        self._epsilon = epsilon
        self._scale = parameters.of_base(f"{name}.weight", size)
        self._bias = parameters.of_base(f"{name}.bias", size) if centred else None

    def __call__(self, inputs: tf.Tensor) -> tf.Tensor:
        scaled = normalize(inputs, self._epsilon, centred=self._bias is not None) * self._scale
        return scaled if self._bias is None else tf.nn.bias_add(scaled, self._bias)


class FeedForward:
    """second(f(first(x))); with a `gate`, f(first(x)) is first multiplied by gate(x)."""

    def __init__(
        self, first: Linear, function: Activation, second: Linear, gate: Linear | None = None
    ):
        self._first, self._function, self._second, self._gate = first, function, second, gate

    def __call__(self, inputs: tf.Tensor) -> tf.Tensor:
        hidden = self._function(self._first(inputs))
        return self._second(hidden if self._gate is None else hidden * self._gate(inputs))


def activation(parameters: Parameters, name: str) -> Activation:
    if name not in _ACTIVATIONS:
        model = parameters.weights.base.pin.name
        raise RbmError(f"{model}: the activation {name} is not one of {', '.join(_ACTIVATIONS)}")
    return _ACTIVATIONS[name]
