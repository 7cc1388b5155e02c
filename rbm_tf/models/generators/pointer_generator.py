"""The pointer-generator of See et al. (2017), and the attentive Seq2Seq model that it extends."""

import tensorflow as tf

from rbm_tf.config.settings import GeneratorConfig
from rbm_tf.models.generators.generator import DecoderState, Encoded
from rbm_tf.models.generators.recurrent import RecurrentGenerator, Step
from rbm_tf.models.layers.building import dense
from rbm_tf.models.layers.lstm import Lstm
from rbm_tf.ops.attention import additive_attention
from rbm_tf.ops.packing import Packing
from rbm_tf.text.sequences import Sequences


class Attentive(RecurrentGenerator):
    """A BiLSTM encoder, and an LSTM decoder that attends to it.

    The memory is attention's keys and values, each [batch, source width, size]. The decoder's
    state is (cell, hidden state, previous context); the first context is zero.
    """

    attends = True

    def __init__(self, config: GeneratorConfig, vocabulary_size: int, seed: int):
        super().__init__(config, vocabulary_size, seed)
        word, hidden, attention = config.embedding_size, config.hidden_size, config.attention_size
        context = 2 * hidden
        self.forward_encoder = Lstm("forward_encoder", word, hidden, seed)
        self.backward_encoder = Lstm("backward_encoder", word, hidden, seed)
        self.reduce_cell = dense("reduce_cell", context, hidden, seed, "relu")
        self.reduce_hidden = dense("reduce_hidden", context, hidden, seed, "relu")
        self.merge = dense("merge", word + context, word, seed)
        self.decoder = Lstm("decoder", word, hidden, seed)
        self.attention_key = dense("attention_key", context, attention, seed, bias=False)
        self.attention_query = dense("attention_query", 2 * hidden, attention, seed)
        self.attention_energy = dense("attention_energy", attention, 1, seed, bias=False)
        self.readout = dense("readout", hidden + context, config.output_size, seed)
        if self.copies:
            self.switch = dense("switch", context + 2 * hidden + word, 1, seed)
        self.built = True

    def encode(self, source: Sequences, dropout_keys: tf.Tensor | None = None) -> Encoded:
        words = self._embed_sentences(source, dropout_keys)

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
        return Encoded(source, (keys, values), state)

    def advance(
        self,
        encoded: Encoded,
        sentences: tf.Tensor | None,
        previous_word: tf.Tensor,
        state: DecoderState,
    ) -> tuple[Step, DecoderState]:
        cell, hidden, context = state
        keys, values = encoded.memory
        merged = self.merge(tf.concat([previous_word, context], axis=1))
        cell, hidden = self.decoder.step(merged, (cell, hidden))
        log_attention, context = additive_attention(
            self.attention_query(tf.concat([cell, hidden], axis=1)),
            keys,
            values,
            tf.reshape(self.attention_energy.kernel, [-1]),
            encoded.source.lengths,
            sentences,
        )
        features = tf.concat([hidden, context], axis=1)
        switch = None
        if self.copies:
            switch = tf.squeeze(self.switch(tf.concat([context, cell, hidden, merged], 1)), 1)
        return Step(features, log_attention, switch), (cell, hidden, context)

    def _read_out(self, features: tf.Tensor) -> tf.Tensor:
        return self.readout(features)


class PointerGenerator(Attentive):
    """The paper's generator (section 2.2): a switch lets it copy the word that it attends to."""

    copies = True
