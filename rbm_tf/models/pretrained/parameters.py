"""Hands a network its weights: the base's, which are frozen and never stored, and its own."""

import re
from collections.abc import Callable
from typing import Any, TypeAlias

import keras
import numpy as np
import tensorflow as tf

from rbm_tf.config.settings import NetworkConfig
from rbm_tf.errors import RbmError
from rbm_tf.models.layers.building import layer_seed
from rbm_tf.models.pretrained.base import Base
from rbm_tf.models.pretrained.tensors import Tensors
from rbm_tf.ops.frozen_product import FrozenProduct
from rbm_tf.ops.product import add_product

Weight: TypeAlias = tf.Tensor | tf.Variable | keras.Variable
# A weight; or in a network that is only there to be quantised, what reads its values.
Matrix: TypeAlias = Weight | Callable[[], np.ndarray]
Product: TypeAlias = Callable[[tf.Tensor, tf.Tensor], tf.Tensor]

# A checkpoint with a head nests the body under one of these.
_BODY = re.compile(r"^(?:model|bert|roberta|deberta)\.")
_OLD_NAMES = {"LayerNorm.gamma": "LayerNorm.weight", "LayerNorm.beta": "LayerNorm.bias"}


class BaseWeights:
    """A base in memory. Networks that are built from one share its frozen variables."""

    def __init__(self, base: Base, to_quantize: bool = False):
        """With `to_quantize` no large matrix is held in float32, and the network cannot run."""
        self.base, self.to_quantize = base, to_quantize
        self.frozen: dict[str, tf.Variable] = {}
        self._tensors = Tensors(base)
        self._names = {_usual_name(name): name for name in self._tensors}

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def read(self, name: str, *shape: int, rows: np.ndarray | None = None) -> np.ndarray:
        return self._tensors.read(self._names.get(name, name), shape, rows)

    def setting(self, name: str, default: Any = None) -> Any:
        """From the base's config.json, which must have it, as a size, unless there is a default."""
        value = self.base.config.get(name)
        if value is None and default is None:
            raise RbmError(f"{self.base.pin.name}: its config.json has no {name}")
        kinds = (
            (int, float) if isinstance(default, float) else type(0 if default is None else default)
        )
        if value is not None and not (
            isinstance(value, kinds) and (default is not None or value > 0)
        ):
            raise RbmError(f"{self.base.pin.name}: its config.json has {name}={value!r}")
        return default if value is None else value

    def require(self, name: str, supported: Any, default: Any) -> None:
        """Refuses a variant of the architecture that would load, and compute something else."""
        if (value := self.setting(name, default)) != supported:
            raise RbmError(
                f"{self.base.pin.name}: {name}={value} is not supported, only {supported}"
            )

    def require_room(self, setting: str, length: int, most: int) -> None:
        """Refuses a length limit that would pass the base's table of positions."""
        if length > most:
            raise RbmError(
                f"{self.base.pin.name}: has too few positions for {setting}={length};"
                f" the most is {most}"
            )


class Parameters:
    """Only what trains becomes a Keras weight of `owner`, and so only that is ever saved."""

    def __init__(
        self, owner: keras.layers.Layer, weights: BaseWeights, settings: NetworkConfig, seed: int
    ):
        self.weights, self.dropout = weights, settings.dropout
        self._owner, self._seed = owner, seed
        self._trains_base = settings.fine_tuning == "full"
        self.adapter_rank = 0 if self._trains_base else settings.adapter_rank
        self.products = 0  # multiplications in the linear layers, for one token

    def of_base(self, name: str, *shape: int) -> Weight:
        """The base's tensor, as it is stored."""
        return self.arranged(name, lambda: self.weights.read(name, *shape))

    def matrix(self, name: str, value: Callable[[], np.ndarray]) -> Matrix:
        """`arranged`, for a weight that int8 takes the place of."""
        is_deferred = self.weights.to_quantize and not self._trains_base
        return value if is_deferred else self.arranged(name, value)

    def product(self, kernel: Matrix, rounds_gradient: bool = True) -> Product:
        """`start` + `left` × a `kernel` that `matrix` gave."""
        if self._trains_base:
            return lambda start, left: add_product(start, left, kernel)
        return FrozenProduct(kernel, rounds_gradient)

    def arranged(self, name: str, value: Callable[[], np.ndarray]) -> Weight:
        """A weight that `value` makes from the base's tensors."""
        if self._trains_base:
            return self.own(name, value())
        if self.weights.to_quantize:
            return tf.constant(value())
        if name not in self.weights.frozen:
            self.weights.frozen[name] = tf.Variable(value(), trainable=False, name=name)
        return self.weights.frozen[name]

    def own(self, name: str, value: np.ndarray) -> keras.Variable:
        """A weight that always trains."""
        weight = self._owner.add_weight(value.shape, "zeros", name=name)
        weight.assign(value)
        return weight

    def new_kernel(self, name: str, inputs: int, units: int) -> keras.Variable:
        """[inputs, units], at random."""
        rng, bound = np.random.default_rng(layer_seed(self._seed, name)), inputs**-0.5
        return self.own(name, rng.uniform(-bound, bound, (inputs, units)))


def values_of(matrix: Matrix) -> np.ndarray:
    return matrix() if callable(matrix) else matrix.numpy()


def _usual_name(name: str) -> str:
    for old, new in _OLD_NAMES.items():
        name = name.replace(old, new)
    return _BODY.sub("", name)
