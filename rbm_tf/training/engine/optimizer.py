"""A Keras optimiser with this project's schedule and clipping."""

import keras
import tensorflow as tf

from rbm_tf.config.settings import OptimizerConfig
from rbm_tf.models.layers.building import named_weights
from rbm_tf.ops.compilation import compiled


def learning_rate(settings: OptimizerConfig, step: int, total_steps: int) -> float:
    """The rate at `step`, counted from 0: a linear rise, then a linear fall to the final rate."""
    warmup = min(settings.warmup_steps, total_steps // 2)
    if step < warmup:
        return settings.learning_rate * (step + 1) / warmup
    done = (step - warmup) / max(total_steps - 1 - warmup, 1)
    return settings.learning_rate * (1 - done * (1 - settings.final_rate_fraction))


class Optimizer:
    """Updates one network."""

    def __init__(self, network: keras.layers.Layer, settings: OptimizerConfig):
        self._network = network
        self._clip_norm = settings.clip_norm
        if settings.optimizer == "adagrad":
            self._optimizer = keras.optimizers.Adagrad(initial_accumulator_value=0.1)
        else:
            self._optimizer = keras.optimizers.Adam()
        self._optimizer.build(network.trainable_weights)

    @property
    def variables(self) -> dict[str, keras.Variable]:
        """The network's weights and the optimiser's state, by their names in a checkpoint."""
        state = {f"optimizer/{variable.name}": variable for variable in self._optimizer.variables}
        if len(state) != len(self._optimizer.variables):
            raise ValueError("two of the optimiser's variables have the same name")
        return {**named_weights(self._network), **state}

    def set_learning_rate(self, rate: float) -> None:
        self._optimizer.learning_rate = rate

    def gradients(self, loss: tf.Tensor, tape: tf.GradientTape) -> list[tf.Tensor]:
        """A dense gradient for each trainable weight."""
        weights = self._network.trainable_weights
        # An embedding's sparse gradient repeats rows, which would make its norm wrong. The VAE's
        # posterior has no gradient in reinforcement.
        dense = [
            tf.zeros(weight.shape) if gradient is None else tf.convert_to_tensor(gradient)
            for weight, gradient in zip(weights, tape.gradient(loss, weights), strict=True)
        ]
        return [tf.ensure_shape(x, weight.shape) for x, weight in zip(dense, weights, strict=True)]

    def apply(self, gradients: list[tf.Tensor]) -> tf.Tensor:
        """Takes one step with the whole batch's gradients, and returns their norm unclipped."""
        if tf.distribute.has_strategy():
            return self._apply(gradients)
        return compiled(self._apply)(gradients)

    def _apply(self, gradients: list[tf.Tensor]) -> tf.Tensor:
        optimizer, norm = self._optimizer, tf.linalg.global_norm(gradients)
        if self._clip_norm is not None:
            gradients, _ = tf.clip_by_global_norm(gradients, self._clip_norm, norm)

        def update(copy: tf.Variable, gradient: tf.Tensor) -> None:
            optimizer.update_step(gradient, copy, optimizer.learning_rate)

        # Keras's own `apply` would sum over the replicas again.
        for weight, gradient in zip(self._network.trainable_weights, gradients, strict=True):
            tf.distribute.get_strategy().extended.update(weight.value, update, (gradient,))
        optimizer.iterations.assign_add(1)
        return norm
