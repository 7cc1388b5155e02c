"""Scores given sentences under a generator."""

from typing import NamedTuple

import tensorflow as tf

from rbm_tf.models.generator import DecoderState, Encoded, Generator, Step
from rbm_tf.models.packing import Packing
from rbm_tf.ops import random
from rbm_tf.ops.log_space import LOG_ZERO, masked_logsumexp, mix
from rbm_tf.text.vocabulary import START, UNKNOWN, Sequences


class Forced(NamedTuple):
    """What the generator thought at each position of a target."""

    log_probs: tf.Tensor  # [batch, width] log p(y_t | Y_1:t-1, X), zero on padding
    switch: tf.Tensor  # [batch, width]
    log_attention: tf.Tensor  # [batch, width, source width]


def teacher_force(
    generator: Generator,
    encoded: Encoded,
    target: Sequences,
    dropout_keys: tf.Tensor | None = None,
) -> Forced:
    """Feeds each sentence its `target`; `dropout_keys` is [batch]."""
    width = tf.shape(target.ids)[1]
    words = Packing(target.mask)
    embedding_keys = projection_keys = None
    if dropout_keys is not None:
        embedding_keys = random.split(random.fold(dropout_keys, "target"), width)
        projection_keys = words.pack(embedding_keys)
    previous = tf.pad(target.ids, [[0, 0], [1, 0]], constant_values=START)[:, :-1]
    steps = _unroll(generator, encoded, generator.embed(previous, embedding_keys))

    # The projection is most of the work, so it sees all real words at once and no padding.
    packed = Step(*(words.pack(field, time_major=True) for field in steps))
    logits = generator.project(packed.features, projection_keys)
    ids = words.pack(target.ids)
    is_known = ids < tf.shape(logits)[1]
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(
        tf.where(is_known, ids, UNKNOWN), logits
    )
    log_probs = -losses  # A generator that cannot copy learns UNK for a word that it lacks.
    if generator.copies:
        in_source = tf.gather(encoded.source.ids, words.rows) == ids[:, None]
        copied = masked_logsumexp(packed.log_attention, in_source)
        log_probs = mix(packed.switch, tf.where(is_known, log_probs, LOG_ZERO), copied)
    return Forced(
        tf.squeeze(words.unpack(log_probs[:, None]), 2),
        tf.transpose(steps.switch),
        tf.transpose(steps.log_attention, [1, 0, 2]),
    )


def _unroll(generator: Generator, encoded: Encoded, previous_words: tf.Tensor) -> Step:
    """Every step for `previous_words` [batch, width, size]; each field is [width, batch, ...]."""
    width = tf.shape(previous_words)[1]
    inputs = tf.TensorArray(tf.float32, width).unstack(tf.transpose(previous_words, [1, 0, 2]))

    def advance(
        position: tf.Tensor, state: DecoderState, arrays: list[tf.TensorArray]
    ) -> tuple[tf.Tensor, DecoderState, list[tf.TensorArray]]:
        step, state = generator.step(encoded, None, inputs.read(position), state)
        arrays = [array.write(position, field) for array, field in zip(arrays, step, strict=True)]
        return position + 1, state, arrays

    _, _, arrays = tf.while_loop(
        lambda position, *_: position < width,
        advance,
        (0, encoded.initial_state, [tf.TensorArray(tf.float32, width) for _ in Step._fields]),
        maximum_iterations=width,
    )
    return Step(*(array.stack() for array in arrays))
