"""A pretrained encoder and decoder as a generator. BART and T5 differ only in their stacks."""

import abc

import numpy as np
import tensorflow as tf

from rbm_tf.config.settings import GeneratorConfig
from rbm_tf.models.generators.distributions import Distribution, Softmax
from rbm_tf.models.generators.generator import DecoderState, Encoded, Forced, Generator
from rbm_tf.models.layers.transformer import Block, KeysValues, Past, View, hiding
from rbm_tf.models.pretrained.parameters import BaseWeights, Matrix, Parameters
from rbm_tf.ops.compilation import needs_static_shapes
from rbm_tf.ops.log_space import LOG_ZERO
from rbm_tf.ops.packing import Grouping, OneEach, Packing
from rbm_tf.text.codecs.subwords import SubwordCodec
from rbm_tf.text.sequences import START, Sequences


class Stack:
    """An encoder's or a decoder's blocks, and what goes before and after them."""

    blocks: list[Block]

    def enter(self, vectors: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
        """The first states [words, size], from word `vectors` and their `positions` [words]."""
        return vectors

    def position_bias(self, queries: tf.Tensor, keys: tf.Tensor) -> tf.Tensor | float:
        """Broadcasts to [heads, queries, keys], from their positions."""
        return 0.0

    def offset_biases(self) -> tf.Tensor | None:
        """The same as the `biases` of `history.Offsets`, if there are any."""
        return None

    def leave(self, states: tf.Tensor) -> tf.Tensor:
        return states


class TransformerGenerator(Generator):
    """The memory is the source's mask, then each decoder block's keys and values of it. The state
    is the number of ids read so far, then each block's cached keys and values.
    """

    # What a subclass's `_build` sets. Ids are the codec's.
    encoder: Stack
    decoder: Stack
    source_opening: tuple[int, ...] = ()  # read before the source
    target_opening: tuple[int, ...] = ()  # read before START

    def __init__(
        self, config: GeneratorConfig, weights: BaseWeights, codec: SubwordCodec, seed: int
    ):
        super().__init__()
        self.base_weights = weights
        self._max_length = config.max_target_length
        parameters = Parameters(self, weights, config, seed)
        start = self._build(parameters, config, codec)
        self._build_vocabulary(parameters, codec, start)
        self.products = parameters.products  # for one token on each side
        self.built = True

    @abc.abstractmethod
    def _build(self, parameters: Parameters, config: GeneratorConfig, codec: SubwordCodec) -> int:
        """Builds the stacks, and returns the base's own id of what START stands for."""

    def _build_vocabulary(self, parameters: Parameters, codec: SubwordCodec, start: int) -> None:
        weights = parameters.weights
        count, size = weights.setting("vocab_size"), weights.setting("d_model")
        order = codec.base_ids(count, start)
        # Of tensors that are tied, a file may keep any one.
        names = ("shared", "encoder.embed_tokens", "decoder.embed_tokens", "lm_head")
        shared = next((x for x in names if f"{x}.weight" in weights), names[0])

        def columns(name: str) -> Matrix:
            return parameters.matrix(
                f"{name}.weight", lambda: weights.read(f"{name}.weight", count, size, rows=order).T
            )

        self.embedding = self.projection = columns(shared)
        if shared != "lm_head" and self._has_own_projection(weights):
            self.projection = columns("lm_head")
        # Nearly all of a softmax's gradient is tiny, and would round to nothing.
        self._to_logits = parameters.product(self.projection, rounds_gradient=False)
        bias = np.zeros(count, np.float32)
        if "final_logits_bias" in weights:
            bias = weights.read("final_logits_bias", 1, count)[0]
        self.bias = tf.constant(np.where(codec.writable(count), bias[order], LOG_ZERO), tf.float32)
        parameters.products += count * size

    def _has_own_projection(self, weights: BaseWeights) -> bool:
        return not weights.setting("tie_word_embeddings", True)

    def encode(self, source: Sequences, dropout_keys: tf.Tensor | None = None) -> Encoded:
        read = opened(source.with_end(), self.source_opening)
        words, positions = Packing(read.mask), tf.range(tf.shape(read.ids)[1])
        bias = self.encoder.position_bias(positions, positions) + hiding(read.mask[:, None, None])
        states = self.encoder.enter(self._embed(words.pack(read.ids)), words.columns)
        keys = words.keys(dropout_keys, "source")
        for block in self.encoder.blocks:
            states = block.encode(states, View(words, bias), keys)
        states = self.encoder.leave(states)
        memory = [read.mask]
        for block in self.decoder.blocks:
            assert block.cross_attention is not None
            memory += block.cross_attention.read(states, words)
        return Encoded(source, tuple(memory), ())

    def start(self, encoded: Encoded) -> DecoderState:
        batch, attention = tf.shape(encoded.source.ids)[0], self.decoder.blocks[0].attention
        room = len(self.target_opening) + self._max_length if needs_static_shapes() else 0
        empty = tf.zeros([batch, attention.heads, room, attention.head_size])
        state = tf.zeros([batch], tf.int32), *[empty] * (2 * len(self.decoder.blocks))
        for word in self.target_opening:
            _, state = self._advance(encoded, tf.range(batch), tf.fill([batch], word), state)
        return state

    def step(
        self, encoded: Encoded, sentences: tf.Tensor, previous: tf.Tensor, state: DecoderState
    ) -> tuple[Distribution, DecoderState]:
        features, state = self._advance(encoded, sentences, previous, state)
        return Softmax(self._project(features)), state

    def teacher_force(
        self, encoded: Encoded, target: Sequences, dropout_keys: tf.Tensor | None = None
    ) -> Forced:
        skipped = len(self.target_opening)
        read = self.decoder_inputs(target)
        words, positions = Packing(read.mask), tf.range(tf.shape(read.ids)[1])
        view = View(words, self._causal_bias(positions, positions))
        memory, memory_view = _by_block(encoded.memory), View(words, _memory_bias(encoded))
        states = self.decoder.enter(self._embed(words.pack(read.ids)), words.columns)
        keys = words.keys(dropout_keys, "target")
        for block, own_memory in zip(self.decoder.blocks, memory, strict=True):
            states, _, weights = block.decode(states, view, None, own_memory, memory_view, keys)

        # The projection sees only the places that have a target.
        scored = Packing(target.mask)
        features = scored.pack(words.unpack(self.decoder.leave(states))[:, skipped:])
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(
            scored.pack(target.ids), self._project(features)
        )
        attention = tf.reduce_mean(weights, axis=1)[:, skipped:, len(self.source_opening) : -1]
        return Forced(-tf.squeeze(scored.unpack(losses[:, None]), 2), attention)

    def decoder_inputs(self, target: Sequences) -> Sequences:
        """What the decoder reads to write `target`: its opening, START, and all but the last id."""
        previous = tf.pad(target.ids, [[0, 0], [1, 0]], constant_values=START)[:, :-1]
        return opened(Sequences(previous, target.lengths), self.target_opening)

    def _advance(
        self, encoded: Encoded, sentences: tf.Tensor, previous: tf.Tensor, state: DecoderState
    ) -> tuple[tf.Tensor, DecoderState]:
        """The decoder's outputs [rows, size]. All rows are at the same position."""
        position = tf.reduce_max(state[0])
        room = tf.shape(state[1])[2] + (0 if needs_static_shapes() else 1)
        view = View(OneEach(), self._causal_bias(position[None], tf.range(room)))
        by_source = Grouping(sentences, tf.shape(encoded.source.ids)[0])
        memory_view = View(by_source, _memory_bias(encoded))
        states = self.decoder.enter(self._embed(previous), state[0])
        advanced: DecoderState = (state[0] + 1,)
        blocks = zip(self.decoder.blocks, _by_block(state), _by_block(encoded.memory), strict=True)
        for block, cache, memory in blocks:
            past = Past(cache, position)
            states, cache, _ = block.decode(states, view, past, memory, memory_view, None)
            advanced += cache
        return self.decoder.leave(states), advanced

    def _causal_bias(self, queries: tf.Tensor, keys: tf.Tensor) -> tf.Tensor:
        return self.decoder.position_bias(queries, keys) + hiding(keys <= queries[:, None])

    def _embed(self, ids: tf.Tensor) -> tf.Tensor:
        """[words, size]. The matrix is laid out for the projection, which is far more work."""
        return tf.transpose(tf.gather(self.embedding, ids, axis=1))

    def _project(self, features: tf.Tensor) -> tf.Tensor:
        return self._to_logits(self.bias, features)


def opened(sequences: Sequences, opening: tuple[int, ...]) -> Sequences:
    ids = sequences.ids
    for word in reversed(opening):
        ids = tf.pad(ids, [[0, 0], [1, 0]], constant_values=word)
    return Sequences(ids, sequences.lengths + len(opening))


def _by_block(tensors: tuple[tf.Tensor, ...]) -> list[KeysValues]:
    return list(zip(tensors[1::2], tensors[2::2], strict=True))


def _memory_bias(encoded: Encoded) -> tf.Tensor:
    return hiding(encoded.memory[0][:, None, None])
