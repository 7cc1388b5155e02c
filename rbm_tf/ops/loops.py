"""A loop whose tensors may shrink and grow, as they do when finished rows leave a search."""

from collections.abc import Callable
from typing import TypeVar

import tensorflow as tf

LoopState = TypeVar("LoopState")


def while_loop(
    condition: Callable[[LoopState], tf.Tensor],
    body: Callable[[LoopState], LoopState],
    initial: LoopState,
) -> LoopState:
    """`tf.while_loop` over one structure, in which only a float array keeps a size: its last."""

    def invariant(tensor: tf.Tensor) -> tf.TensorShape:
        if tensor.dtype.is_floating and tensor.shape.rank >= 2:
            return tf.TensorShape([*[None] * (tensor.shape.rank - 1), tensor.shape[-1]])
        return tf.TensorShape([None] * tensor.shape.rank)

    (final,) = tf.while_loop(
        condition,
        lambda state: (body(state),),
        (initial,),
        shape_invariants=(tf.nest.map_structure(invariant, initial),),
    )
    return final


def gather_rows(structure: LoopState, rows: tf.Tensor) -> LoopState:
    """The given `rows` of every tensor in `structure`."""
    return tf.nest.map_structure(lambda tensor: tf.gather(tensor, rows), structure)


def indices_where(mask: tf.Tensor) -> tf.Tensor:
    """The int32 positions [count] at which `mask` [size] holds."""
    return tf.cast(tf.where(mask)[:, 0], tf.int32)


def distinct(values: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """For `values` [size]: where each distinct value first stands, and each value's index
    [size] in that list."""
    unique, groups = tf.unique(values)
    return tf.math.unsorted_segment_min(tf.range(tf.size(values)), groups, tf.size(unique)), groups
