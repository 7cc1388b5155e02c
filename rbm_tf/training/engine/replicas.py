"""Shares a batch's rows among the replicas of a `tf.distribute` strategy.

A step is written for the global batch. Only the functions given to `Replicas` see a replica's
share, so ranks, baselines and clipping outside them need no thought of replicas. And since no
replica talks to another inside them, XLA can compile them.
"""

import contextvars
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import tensorflow as tf

Rows = TypeVar("Rows")


class Gradient(NamedTuple):
    """What some rows teach. Each figure is a mean over `count` rows or words."""

    values: list[tf.Tensor]  # one for each trainable weight
    metrics: dict[str, tf.Tensor]  # each []
    count: tf.Tensor  # []


class Replicas:
    """Those of the strategy that is current when this is made."""

    def __init__(self) -> None:
        self._strategy = tf.distribute.get_strategy()
        self._is_plain = not tf.distribute.has_strategy()
        self.count: int = self._strategy.num_replicas_in_sync

    def map(self, function: Callable[..., Rows], *rows: Any) -> Rows:
        """`function(*rows)`, where every tensor in and out has a row, or as many rows, for each
        of the batch. Apart from the first, a result's sizes must be the same for every share."""
        if self._is_plain:
            return function(*rows)

        def gather(shares: Any) -> tf.Tensor:
            shape = self._strategy.experimental_local_results(shares)[0].shape
            return tf.ensure_shape(self._strategy.gather(shares, axis=0), [None, *shape[1:]])

        return tf.nest.map_structure(gather, self._run(function, rows))

    def mean(self, function: Callable[..., Gradient], *rows: Any) -> Gradient:
        """`function(*rows)`, where the first tensor in is [batch, ...], and others as in `map`."""
        if self._is_plain:
            return function(*rows)
        seen: list[Gradient] = []

        # As one vector, a step costs one exchange and not one for each weight.
        def weighted(*share: Any) -> tf.Tensor:
            seen.append(gradient := function(*share))
            figures = tf.nest.flatten(gradient._replace(count=1.0))
            flat = tf.concat([tf.reshape(figure, [-1]) for figure in figures], axis=0)
            return flat * tf.cast(gradient.count, tf.float32)

        with tf.device(self._strategy.extended.worker_devices[0]):
            total = self._strategy.reduce("SUM", self._run(weighted, rows), axis=None)
        shapes = [figure.shape for figure in tf.nest.flatten(seen[0])]
        pieces = tf.split(total / total[-1], [shape.num_elements() for shape in shapes])
        means = tf.nest.pack_sequence_as(seen[0], list(map(tf.reshape, pieces, shapes)))
        return means._replace(count=total[-1])

    def _run(self, function: Callable[..., Any], rows: tuple[Any, ...]) -> Any:
        # Each replica is traced in a thread of its own, which must inherit backend and precision.
        context, size = contextvars.copy_context(), tf.shape(tf.nest.flatten(rows)[0])[0]

        def on_share() -> Any:
            index = tf.distribute.get_replica_context().replica_id_in_sync_group
            start, end = index * size // self.count, (index + 1) * size // self.count

            def share_of(field: tf.Tensor) -> tf.Tensor:
                each = tf.shape(field)[0] // size
                return field[each * start : each * end]

            return context.copy().run(function, *tf.nest.map_structure(share_of, rows))

        return self._strategy.run(on_share)
