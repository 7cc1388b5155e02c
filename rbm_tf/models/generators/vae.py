"""VAE-SVG-eq (Gupta et al., 2018), a baseline."""

import tensorflow as tf

from rbm_tf.config.settings import GeneratorConfig
from rbm_tf.models.generators.generator import DecoderState, Encoded
from rbm_tf.models.generators.recurrent import RecurrentGenerator, Step
from rbm_tf.models.layers.building import dense
from rbm_tf.models.layers.lstm import Lstm, State
from rbm_tf.ops import random
from rbm_tf.text.sequences import Sequences


class Vae(RecurrentGenerator):
    """A variational auto-encoder of the target, conditioned on the source on both sides.

    One LSTM reads the source for both ("eq"). From its last state a second LSTM reads the target
    to give q(z | X, Y), and every decoder layer starts. The decoder reads z with each word. Where
    there is no target, z is the prior's mean, zero. The memory is z, already multiplied into the
    first layer's gates, and the state is each layer's cell and hidden state in turn.
    """

    def __init__(self, config: GeneratorConfig, vocabulary_size: int, seed: int):
        super().__init__(config, vocabulary_size, seed)
        word, hidden = config.embedding_size, config.hidden_size
        self.latent_size = config.latent_size
        self.source_encoder = Lstm("source_encoder", word, hidden, seed)
        self.target_encoder = Lstm("target_encoder", word, hidden, seed)
        self.posterior = dense("posterior", hidden, 2 * self.latent_size, seed)
        self.latent_to_gates = dense(
            "latent_to_gates", self.latent_size, 4 * hidden, seed, bias=False
        )
        inputs = [word, *[hidden] * (config.layers - 1)]
        self.decoders = [Lstm(f"decoder_{i}", size, hidden, seed) for i, size in enumerate(inputs)]
        self.built = True

    def encode(self, source: Sequences, dropout_keys: tf.Tensor | None = None) -> Encoded:
        latent = tf.zeros([tf.shape(source.ids)[0], self.latent_size])
        return self._encoded(source, self._read(source, dropout_keys), latent)

    def encode_at_random(self, source: Sequences, keys: tf.Tensor) -> Encoded:
        return self._encoded(source, self._read(source, None), self._noise(keys))

    def encode_pair(
        self, source: Sequences, target: Sequences, dropout_keys: tf.Tensor | None = None
    ) -> tuple[Encoded, tf.Tensor]:
        """z is drawn from q(z | X, Y), or is its mean with no keys; the cost is KL(q ‖ N(0, I))."""
        state = self._read(source, dropout_keys)
        target_keys = None if dropout_keys is None else random.fold(dropout_keys, "posterior")
        words = self._embed_sentences(target, target_keys)
        _, (_, hidden) = self.target_encoder.unroll(words, target.lengths, state)
        mean, log_variance = tf.split(self.posterior(hidden), 2, axis=1)
        latent = mean
        if dropout_keys is not None:
            latent += tf.exp(log_variance / 2) * self._noise(dropout_keys)
        divergence = tf.reduce_sum(tf.exp(log_variance) + mean**2 - 1 - log_variance, axis=1) / 2
        return self._encoded(source, state, latent), divergence

    def advance(
        self,
        encoded: Encoded,
        sentences: tf.Tensor | None,
        previous_word: tf.Tensor,
        state: DecoderState,
    ) -> tuple[Step, DecoderState]:
        (gates,) = encoded.memory
        if sentences is not None:
            gates = tf.gather(gates, sentences)
        advanced: DecoderState = self.decoders[0].step(previous_word, (state[0], state[1]), gates)
        for layer, cell, hidden in zip(self.decoders[1:], state[2::2], state[3::2], strict=True):
            advanced += layer.step(advanced[-1], (cell, hidden))
        return Step(advanced[-1]), advanced

    def _read(self, source: Sequences, dropout_keys: tf.Tensor | None) -> State:
        words = self._embed_sentences(source, dropout_keys)
        return self.source_encoder.unroll(words, source.lengths)[1]

    def _encoded(self, source: Sequences, state: State, latent: tf.Tensor) -> Encoded:
        return Encoded(source, (self.latent_to_gates(latent),), state * len(self.decoders))

    def _noise(self, keys: tf.Tensor) -> tf.Tensor:
        return random.normal(random.split(random.fold(keys, "latent"), self.latent_size))
