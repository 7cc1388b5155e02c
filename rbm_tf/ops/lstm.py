"""The element-wise part of an LSTM step."""

import tensorflow as tf

from rbm_tf.ops import backend, library


def lstm_gates(gates: tf.Tensor, cell: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """c' = σ(f)·c + σ(i)·tanh(g) and h' = σ(o)·tanh(c').

    Args:
        gates: [rows, 4 × size], in Keras's order i, f, g, o.
        cell: [rows, size].

    Returns:
        The new cell and the new hidden state, each [rows, size].
    """
    if backend.current() == "native":
        cell, hidden = library.load().rbm_lstm_gates(gates, cell)
        return cell, hidden
    admit, forget, candidate, output = tf.split(gates, 4, axis=1)
    cell = tf.sigmoid(forget) * cell + tf.sigmoid(admit) * tf.tanh(candidate)
    return cell, tf.sigmoid(output) * tf.tanh(cell)


@tf.RegisterGradient("RbmLstmGates")
def _native_gradient(op: tf.Operation, *upstream: tf.Tensor) -> list[tf.Tensor]:
    return list(library.load().rbm_lstm_gates_grad(*op.inputs, *upstream))
