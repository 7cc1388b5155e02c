"""Splits strings at a pattern, inside the graph."""

from typing import NamedTuple

import tensorflow as tf

# The public wrapper adds 350 nodes of checks to each call, which would double the time to load.
from tensorflow_text.python.ops.regex_split_ops import gen_regex_split_ops


class Split(NamedTuple):
    """Each field is [batch, pieces]."""

    pieces: tf.RaggedTensor
    starts: tf.RaggedTensor  # in bytes
    ends: tf.RaggedTensor


def regex_split(texts: tf.Tensor, delimiter: str, keep: str = "(?s).*") -> Split:
    """`texts` [batch] cut at each `delimiter`. One that matches `keep` is a piece too."""
    *fields, row_splits = gen_regex_split_ops.regex_split_with_offsets(
        texts, f"({delimiter})", f"({keep})"
    )
    row_splits = tf.ensure_shape(row_splits, [None])
    return Split(
        *(
            tf.RaggedTensor.from_row_splits(tf.ensure_shape(x, [None]), row_splits, validate=False)
            for x in fields
        )
    )
