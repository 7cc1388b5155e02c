"""A queue inside an export, so that many callers at once do not slow each other down.

A search is thousands of small ops. Dozens of searches side by side fight over the thread pools
and the caches, while one search of dozens of rows costs far less than they do one at a time.
"""

import uuid
from collections.abc import Callable

import tensorflow as tf

Outputs = dict[str, tf.Tensor]

MAX_BATCH = 16
_ANY_SIZE = 2**31 - 1
_MAX_WAITING_BATCHES = 10_000


def queued(function: Callable[..., Outputs], threads: int) -> Callable[..., Outputs]:
    """`function`, with `threads` small and as many large calls at once. Those that wait are joined.

    Inputs are [batch] and outputs [batch, ...] of a fixed width. No call waits for company.
    """
    # Queues of one name would be one queue, in a process that loads two exports.
    name = f"queue_{uuid.uuid4().hex}"

    def answer(*inputs: tf.Tensor) -> Outputs:
        specs = [tf.TensorSpec([None], x.dtype) for x in inputs]
        work = tf.function(function, autograph=False).get_concrete_function(*specs)
        rows = tf.size(inputs[0])
        # A queue takes no empty request. An input of another rank fails here, and not in a batch.
        filler = [tf.cast(rows == 0, tf.int32)]
        filled = [
            tf.concat([tf.ensure_shape(x, [None]), tf.zeros(filler, x.dtype)], 0) for x in inputs
        ]

        def in_turn(max_batch: int) -> Outputs:
            outputs = tf.raw_ops.BatchFunction(
                in_tensors=filled,
                captured_tensors=work.captured_inputs,
                f=work,
                Tout=[x.dtype for x in work.outputs],
                num_batch_threads=threads,
                max_batch_size=max_batch,
                batch_timeout_micros=0,
                max_enqueued_batches=_MAX_WAITING_BATCHES,
                shared_name=f"{name}_{max_batch}",
            )
            shaped = zip(outputs, work.outputs, strict=True)
            answers = [tf.ensure_shape(output, traced.shape)[:rows] for output, traced in shaped]
            return tf.nest.pack_sequence_as(work.structured_outputs, answers)

        # Large requests have their own queue, so that they do not hold up the small ones.
        return tf.cond(rows <= MAX_BATCH, lambda: in_turn(MAX_BATCH), lambda: in_turn(_ANY_SIZE))

    return answer
