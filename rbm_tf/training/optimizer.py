"""A Keras optimiser with this project's schedule and clipping."""

import keras
import tensorflow as tf

from rbm_tf.config import OptimizerConfig
from rbm_tf.models.building import named_weights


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

    def minimize(self, loss: tf.Tensor, tape: tf.GradientTape) -> dict[str, tf.Tensor]:
        """Takes one step, and returns the loss and the gradient's norm before clipping."""
        weights = self._network.trainable_weights
        # An embedding's sparse gradient repeats rows, which would make its norm wrong. The VAE's
        # posterior has no gradient in reinforcement.
        gradients = [
            tf.zeros(weight.shape) if gradient is None else tf.convert_to_tensor(gradient)
            for weight, gradient in zip(weights, tape.gradient(loss, weights), strict=True)
        ]
        norm = tf.linalg.global_norm(gradients)
        if self._clip_norm is not None:
            gradients, _ = tf.clip_by_global_norm(gradients, self._clip_norm, norm)
        self._optimizer.apply(gradients, weights)
        return {"loss": loss, "gradient_norm": norm}
