"""A user's own networks, written against `rbm_tf.plugins` alone. docs/plugins.md shows them."""

import keras
import tensorflow as tf

from rbm_tf.plugins import Encoded, Evaluator, Generator, Softmax


def mean_vector(embedding, sentences):
    weights = tf.cast(sentences.mask, tf.float32)[:, :, None]
    total = tf.reduce_sum(weights * embedding(sentences.ids), axis=1)
    return total / tf.maximum(tf.reduce_sum(weights, axis=1), 1.0)


def layer(kind, name, seed, input_shape, *sizes):
    start = keras.initializers.RandomNormal(stddev=0.3, seed=seed)
    argument = "embeddings_initializer" if kind is keras.layers.Embedding else "kernel_initializer"
    built = kind(*sizes, name=name, **{argument: start})
    built.build(input_shape)
    return built


class Elman(Generator):
    def __init__(self, vocabulary_size, seed, size=64):
        super().__init__()
        self.words = layer(keras.layers.Embedding, "words", seed, None, vocabulary_size, size)
        self.core = layer(keras.layers.Dense, "core", seed + 1, (None, 3 * size), size, "tanh")
        self.choose = layer(keras.layers.Dense, "choose", seed + 2, (None, size), vocabulary_size)

    def encode(self, source, dropout_keys=None):
        gist = mean_vector(self.words, source)
        return Encoded(source, memory=(gist,), initial_state=(gist,))

    def step(self, encoded, sentences, previous, state):
        gist = tf.gather(encoded.memory[0], sentences)
        hidden = self.core(tf.concat([gist, self.words(previous), state[0]], axis=1))
        return Softmax(self.choose(hidden)), (hidden,)


class BagOfWords(Evaluator):
    def __init__(self, vocabulary_size, seed, size=64):
        super().__init__()
        self.words = layer(keras.layers.Embedding, "words", seed, None, vocabulary_size, size)
        self.decide = layer(keras.layers.Dense, "decide", seed + 1, (None, size), 1)

    def read(self, sentences, dropout_keys=None):
        return mean_vector(self.words, sentences)

    def match(self, source, target, dropout_keys=None):
        return self.decide(tf.square(source - target))[:, 0]
