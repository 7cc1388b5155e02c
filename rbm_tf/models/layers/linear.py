"""The position-wise layers of a pretrained Transformer. Each maps [words, size] to the like."""

import dataclasses
import functools

import numpy as np
import tensorflow as tf

from rbm_tf.errors import RbmError
from rbm_tf.models.pretrained.parameters import Parameters, values_of
from rbm_tf.ops.elementwise import fused_norm, gelu, norm, tanh_gelu
from rbm_tf.ops.int8 import Activation
from rbm_tf.ops.product import add_product

# α / r of Hu et al. (2022).
_ADAPTER_SCALE = 2.0
_ACTIVATIONS: dict[str, Activation] = {
    "gelu": gelu,
    "gelu_new": tanh_gelu,
    "gelu_pytorch_tanh": tanh_gelu,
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
        self._kernel = parameters.matrix(f"{name}.weight", lambda: read().T)
        self._product = parameters.product(self._kernel)
        self._bias = parameters.of_base(f"{name}.bias", units) if bias else None
        self._units, self._adapter = units, None
        if rank := parameters.adapter_rank:
            self._adapter = (
                parameters.new_kernel(f"{name}.adapter_a", inputs, rank),
                parameters.own(f"{name}.adapter_b", np.zeros((rank, units))),
            )
        parameters.products += inputs * units

    def __call__(self, inputs: tf.Tensor) -> tf.Tensor:
        bias = tf.zeros([self._units]) if self._bias is None else self._bias
        outputs = self._product(bias, inputs)
        if self._adapter is None:
            return outputs
        down, up = self._adapter
        narrow = add_product(tf.zeros(down.shape[1:]), inputs, down)
        return add_product(outputs, _ADAPTER_SCALE * narrow, up)

    def merged(self) -> tuple[np.ndarray, np.ndarray]:
        """The kernel [inputs, units] with the adapter in it, and the bias."""
        kernel = values_of(self._kernel)
        if self._adapter is not None:
            down, up = map(values_of, self._adapter)
            kernel = kernel + _ADAPTER_SCALE * down @ up
        return kernel, np.zeros_like(kernel[0]) if self._bias is None else values_of(self._bias)


class Norm:
    """Layer normalisation; or, not `centred`, T5's, which has no mean and no bias."""

    def __init__(
        self, parameters: Parameters, name: str, size: int, epsilon: float, centred: bool = True
    ):
        # Rounding to int8 would magnify how the plain one's last digit depends on the batch.
        self._norm = fused_norm if parameters.weights.to_quantize else norm
        self._epsilon = epsilon
        self._scale = parameters.of_base(f"{name}.weight", size)
        self._bias = parameters.of_base(f"{name}.bias", size) if centred else None

    def __call__(self, inputs: tf.Tensor) -> tf.Tensor:
        return self._norm(inputs, self._scale, self._bias, self._epsilon)


@dataclasses.dataclass(eq=False)
class FeedForward:
    """second(f(first(x))); with a `gate`, f(first(x)) is first multiplied by gate(x)."""

    first: Linear
    function: Activation
    second: Linear
    gate: Linear | None = None

    def __call__(self, inputs: tf.Tensor) -> tf.Tensor:
        hidden = self.function(self.first(inputs))
        return self.second(hidden if self.gate is None else hidden * self.gate(inputs))


def activation(parameters: Parameters, name: str) -> Activation:
    if name not in _ACTIVATIONS:
        model = parameters.weights.base.pin.name
        raise RbmError(f"{model}: the activation {name} is not one of {', '.join(_ACTIVATIONS)}")
    return _ACTIVATIONS[name]
