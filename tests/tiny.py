"""Models and settings small enough to test in seconds."""

import numpy as np
import tensorflow as tf

from rbm_tf.config.presets import load_config
from rbm_tf.models.architectures import new_evaluator, new_generator
from rbm_tf.models.model import Model
from rbm_tf.text.codecs.vocabulary import Vocabulary
from rbm_tf.text.sequences import END, Sequences

# With the words "a" and "b", ids are: 1 UNK, 3 END, 4 "a", 5 "b", and from 6 the source's own.
A, B, FIRST_COPIED = 4, 5, 6
MAX_LENGTH = 3

# A whole run, on the synthetic corpus, in a few seconds.
QUICK_RUN = {
    "synthetic_pairs": 400,
    "generator": {
        "vocabulary_size": 120,
        "max_source_length": 14,
        "max_target_length": 14,
        "embedding_size": 16,
        "hidden_size": 16,
        "attention_size": 16,
    },
    "evaluator": {"vector_size": 16, "hidden_size": 16},
    "pretrain": {"steps": 120, "batch_size": 16, "learning_rate": 0.02, "warmup_steps": 5},
    "fit_evaluator": {"steps": 20, "batch_size": 16},
    "reinforce": {"steps": 4, "batch_size": 8, "rollouts": 2},
}


def enumerable_model(overrides=None):
    """A model that can write fewer than a hundred sentences, with lively random weights."""
    sizes = {"embedding_size": 3, "hidden_size": 2, "attention_size": 3}
    config = load_config(
        {
            "generator": {**sizes, "max_source_length": 6, "max_target_length": MAX_LENGTH},
            "evaluator": {"vector_size": 8, "hidden_size": 6},
        },
        overrides,
    )
    model = Model(
        config,
        new_generator(config, Vocabulary({"a": "a", "b": "b"})),
        new_evaluator(config, ["b", "a", "rare"], 8),
    )
    rng = np.random.default_rng(5)
    for weight in model.generator.network.weights:
        weight.assign(rng.normal(0, 0.8, weight.shape))
    return model


def sequences(rows, width=None):
    width = width or max(map(len, rows))
    ids = [[*row, *[0] * (width - len(row))] for row in rows]
    return Sequences(tf.constant(ids, tf.int32), tf.constant([len(row) for row in rows]))


def as_tuples(outputs):
    rows = zip(outputs.ids.numpy().tolist(), outputs.lengths.numpy(), strict=True)
    return [tuple(ids[:length]) for ids, length in rows]


def toy_reward(sentence):
    """Depends on which words stand where, and on ending in time."""
    return sum((word * (place + 2)) % 5 for place, word in enumerate(sentence)) / 8 + (
        END in sentence
    )


def toy_scorer(_, candidates):
    """`toy_reward` as a scorer."""
    places = tf.range(tf.shape(candidates.ids)[1])
    points = tf.cast(tf.reduce_sum(candidates.ids * (places + 2) % 5, axis=1), tf.float32)
    return points / 8 + tf.cast(tf.reduce_any(candidates.ids == END, axis=1), tf.float32)
