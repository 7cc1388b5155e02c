"""The pointer-generator of See et al. (2017), which is the paper's generator (section 2.2)."""

import keras
import tensorflow as tf

from rbm_tf.config import GeneratorConfig
from rbm_tf.models.building import dense, layer_seed
from rbm_tf.models.generator import DecoderState, Encoded, Generator, Step
from rbm_tf.models.lstm import Lstm
from rbm_tf.models.packing import Packing
from rbm_tf.ops import random
from rbm_tf.ops.attention import additive_attention
from rbm_tf.ops.log_space import LOG_ZERO
from rbm_tf.text.vocabulary import PAD, START, UNKNOWN, Sequences


class PointerGenerator(Generator):
    """A BiLSTM encoder, and an LSTM decoder that attends to it and may copy from it.

    The decoder's state is (cell, hidden state, previous context); the first context is zero.
    """

    def __init__(self, config: GeneratorConfig, vocabulary_size: int, seed: int):
        super().__init__(name="generator")
        self.vocabulary_size = vocabulary_size
        self.dropout_rate = config.dropout
        word, hidden, attention = config.embedding_size, config.hidden_size, config.attention_size
        context = 2 * hidden
        # Keras's default is so small that the first hundreds of steps only scale it up.
        initializer = keras.initializers.RandomNormal(0, 0.3, layer_seed(seed, "embedding"))
        self.embedding = keras.layers.Embedding(
            vocabulary_size, word, initializer, name="embedding"
        )
        self.embedding.build()
        self.forward_encoder = Lstm("forward_encoder", word, hidden, seed)
        self.backward_encoder = Lstm("backward_encoder", word, hidden, seed)
        self.reduce_cell = dense("reduce_cell", context, hidden, seed, "relu")
        self.reduce_hidden = dense("reduce_hidden", context, hidden, seed, "relu")
        self.merge = dense("merge", word + context, word, seed)
        self.decoder = Lstm("decoder", word, hidden, seed)
        self.attention_key = dense("attention_key", context, attention, seed, bias=False)
        self.attention_query = dense("attention_query", 2 * hidden, attention, seed)
        self.attention_energy = dense("attention_energy", attention, 1, seed, bias=False)
        self.switch = dense("switch", context + 2 * hidden + word, 1, seed)
        self.readout = dense("readout", hidden + context, hidden, seed)
        self.to_vocabulary = dense("to_vocabulary", hidden, vocabulary_size, seed)
        self.built = True

    def embed(self, ids: tf.Tensor, dropout_keys: tf.Tensor | None = None) -> tf.Tensor:
        vectors = self.embedding(tf.where(ids < self.vocabulary_size, ids, UNKNOWN))
        return random.dropout(vectors, self.dropout_rate, dropout_keys, "embedding")

    def encode(self, source: Sequences, dropout_keys: tf.Tensor | None = None) -> Encoded:
        if dropout_keys is not None:
            dropout_keys = random.split(dropout_keys, tf.shape(source.ids)[1])
        words = self.embed(source.ids, dropout_keys)

        def reverse(vectors: tf.Tensor) -> tf.Tensor:
            return tf.reverse_sequence(vectors, source.lengths, seq_axis=1)

        forward, forward_state = self.forward_encoder.unroll(words, source.lengths)
        backward, backward_state = self.backward_encoder.unroll(reverse(words), source.lengths)
        values = tf.concat([forward, reverse(backward)], axis=2)
        cell, hidden = (
            tf.concat(both, axis=1) for both in zip(forward_state, backward_state, strict=True)
        )
        state = self.reduce_cell(cell), self.reduce_hidden(hidden), tf.zeros_like(hidden)
        packing = Packing(source.mask)
        keys = packing.unpack(self.attention_key(packing.pack(values)))
        return Encoded(source, keys, values, state)

    def step(
        self,
        encoded: Encoded,
        sentences: tf.Tensor | None,
        previous_word: tf.Tensor,
        state: DecoderState,
    ) -> tuple[Step, DecoderState]:
        cell, hidden, context = state
        merged = self.merge(tf.concat([previous_word, context], axis=1))
        cell, hidden = self.decoder.step(merged, (cell, hidden))
        log_attention, context = additive_attention(
            self.attention_query(tf.concat([cell, hidden], axis=1)),
            encoded.keys,
            encoded.values,
            tf.reshape(self.attention_energy.kernel, [-1]),
            encoded.source.lengths,
            sentences,
        )
        switch = self.switch(tf.concat([context, cell, hidden, merged], axis=1))
        features = tf.concat([hidden, context], axis=1)
        return Step(features, tf.squeeze(switch, 1), log_attention), (cell, hidden, context)

    def project(self, features: tf.Tensor, dropout_keys: tf.Tensor | None = None) -> tf.Tensor:
        features = random.dropout(features, self.dropout_rate, dropout_keys, "features")
        # Masking the bias rather than the logits saves a pass over the largest tensor.
        mask = tf.reduce_sum(tf.one_hot([PAD, START], self.vocabulary_size, LOG_ZERO, 0.0), 0)
        logits = tf.matmul(self.readout(features), self.to_vocabulary.kernel)
        return tf.nn.bias_add(logits, self.to_vocabulary.bias + mask)
