"""The stacked residual LSTM of Prakash et al. (2016), a baseline."""

import tensorflow as tf

from rbm_tf.config.settings import GeneratorConfig
from rbm_tf.models.generators.generator import DecoderState, Encoded
from rbm_tf.models.generators.recurrent import RecurrentGenerator, Step
from rbm_tf.models.layers.lstm import Lstm
from rbm_tf.text.sequences import Sequences


class ResidualLstm(RecurrentGenerator):
    """Two stacks with no attention. Each pair of layers adds its input to its output.

    Each decoder layer starts from the state in which the same encoder layer ended. The decoder's
    state is each layer's cell and hidden state in turn.
    """

    def __init__(self, config: GeneratorConfig, vocabulary_size: int, seed: int):
        super().__init__(config, vocabulary_size, seed)
        inputs = [config.embedding_size, *[config.hidden_size] * (config.layers - 1)]
        self.encoders, self.decoders = (
            [Lstm(f"{name}_{i}", size, config.hidden_size, seed) for i, size in enumerate(inputs)]
            for name in ("encoder", "decoder")
        )
        self.built = True

    def encode(self, source: Sequences, dropout_keys: tf.Tensor | None = None) -> Encoded:
        levels = [self._embed_sentences(source, dropout_keys)]
        state: DecoderState = ()
        for layer in self.encoders:
            outputs, final = layer.unroll(levels[-1], source.lengths)
            levels.append(_with_residual(outputs, levels))
            state += final
        return Encoded(source, (), state)

    def advance(
        self,
        encoded: Encoded,
        sentences: tf.Tensor | None,
        previous_word: tf.Tensor,
        state: DecoderState,
    ) -> tuple[Step, DecoderState]:
        levels = [previous_word]
        advanced: DecoderState = ()
        for layer, cell, hidden in zip(self.decoders, state[::2], state[1::2], strict=True):
            advanced += layer.step(levels[-1], (cell, hidden))
            levels.append(_with_residual(advanced[-1], levels))
        return Step(levels[-1]), advanced


def _with_residual(outputs: tf.Tensor, levels: list[tf.Tensor]) -> tf.Tensor:
    """`levels` holds the input of each layer so far. One of another size is cut or zero-padded."""
    if len(levels) % 2:
        return outputs
    size = outputs.shape[-1]
    skipped = levels[-2][..., :size]
    padding = [[0, 0]] * (outputs.shape.rank - 1) + [[0, size - skipped.shape[-1]]]
    return outputs + tf.pad(skipped, padding)
