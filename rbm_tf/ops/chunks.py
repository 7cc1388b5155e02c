"""Works through a batch of any size in bounded memory, inside the graph."""

from collections.abc import Callable
from typing import TypeVar

import tensorflow as tf

from rbm_tf.ops import loops

Rows = TypeVar("Rows")
Results = TypeVar("Results")


def map_in_chunks(
    work: Callable[[Rows], Results],
    rows: Rows,
    for_no_rows: Results,
    lengths: tf.Tensor,
    chunk_sizes: tf.Tensor | int,
    groups: tf.Tensor | int = 0,
) -> Results:
    """`work(rows)`, where every tensor in and out is [batch, ...].

    Args:
        for_no_rows: the results for an empty batch.
        lengths: [batch] rows of like length go together, so that little is padding.
        chunk_sizes: [batch] or [], the most rows for a chunk of each row's group.
        groups: [batch] or []; a chunk holds rows of one group only.
    """
    chunk_sizes, groups = (tf.broadcast_to(x, tf.shape(lengths)) for x in (chunk_sizes, groups))
    order = tf.argsort(lengths, stable=True)
    order = tf.gather(order, tf.argsort(tf.gather(groups, order), stable=True))

    def count(results: Results) -> tf.Tensor:
        return tf.shape(tf.nest.flatten(results)[0])[0]

    def add_chunk(results: Results) -> Results:
        waiting = order[count(results) :]
        chunk = waiting[: chunk_sizes[waiting[0]]]
        chunk = tf.boolean_mask(chunk, tf.gather(groups, chunk) == groups[waiting[0]])
        new = work(loops.gather_rows(rows, chunk))
        return tf.nest.map_structure(lambda *both: tf.concat(both, axis=0), results, new)

    results = loops.while_loop(lambda done: count(done) < tf.size(order), add_chunk, for_no_rows)
    return loops.gather_rows(results, tf.math.invert_permutation(order))
