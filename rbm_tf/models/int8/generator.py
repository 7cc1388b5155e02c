"""A pretrained generator in int8."""

import tensorflow as tf

from rbm_tf.models.generators.distributions import Distribution, Softmax
from rbm_tf.models.generators.generator import DecoderState, Encoded, Forced, Generator
from rbm_tf.models.generators.transformer import TransformerGenerator, opened
from rbm_tf.models.int8.blocks import Int8Block, Places
from rbm_tf.models.int8.shortlist import Projection, projection
from rbm_tf.models.pretrained.parameters import values_of
from rbm_tf.ops.history import History
from rbm_tf.ops.int8 import Int8Table
from rbm_tf.ops.packing import Packing
from rbm_tf.text.sequences import Sequences


class Int8Generator(Generator):
    """The memory is the source's words for the shortlist, then each decoder block's history of it.
    The state is the number of ids read so far, then each block's own history.
    """

    def __init__(self, network: TransformerGenerator, shortlists: bool):
        super().__init__()
        self._network = network
        # First, as these take the most memory to make.
        self._embedding, self._projection = _vocabulary(network, shortlists)
        self._encoder, self._decoder = (
            [Int8Block(block, stack.offset_biases()) for block in stack.blocks]
            for stack in (network.encoder, network.decoder)
        )
        self.built = True

    def encode(self, source: Sequences, dropout_keys: tf.Tensor | None = None) -> Encoded:
        read, stack = opened(source.with_end(), self._network.source_opening), self._network.encoder
        words = Packing(read.mask)
        places = Places.seeing_all(words.rows, words.columns)
        states = stack.enter(self._embedding.vectors(words.pack(read.ids)), words.columns)
        for block in self._encoder:
            states = block.encode(states, read.lengths, places)
        states = stack.leave(states)
        memory: tuple[tf.Tensor, ...] = (self._projection.own_words(source.ids),)
        for block in self._decoder:
            assert block.cross_attention is not None
            memory += block.cross_attention.read(states, read.lengths)
        return Encoded(source, memory, ())

    def start(self, encoded: Encoded) -> DecoderState:
        batch = tf.shape(encoded.source.ids)[0]
        state = tf.zeros([batch], tf.int32), *self._no_past(batch)
        for word in self._network.target_opening:
            _, state = self._advance(encoded, tf.range(batch), tf.fill([batch], word), state)
        return state

    def step(
        self, encoded: Encoded, sentences: tf.Tensor, previous: tf.Tensor, state: DecoderState
    ) -> tuple[Distribution, DecoderState]:
        features, state = self._advance(encoded, sentences, previous, state)
        return self._projection(features, tf.gather(encoded.memory[0], sentences)), state

    def teacher_force(
        self, encoded: Encoded, target: Sequences, dropout_keys: tf.Tensor | None = None
    ) -> Forced:
        read, opening = self._network.decoder_inputs(target), self._network.target_opening
        words, past = Packing(read.mask), self._no_past(tf.size(read.lengths))
        places = Places(words.rows, words.columns, words.columns + 1)
        ids = words.pack(read.ids)
        features, _ = self._decode(encoded, words.rows, ids, read.lengths, past, places)
        scored = Packing(target.mask)
        logits = self._projection.logits(tf.boolean_mask(features, words.columns >= len(opening)))
        log_probs = tf.gather(Softmax(logits).log_probs(), scored.pack(target.ids), batch_dims=1)
        return Forced(tf.squeeze(scored.unpack(log_probs[:, None]), 2))

    def _advance(
        self, encoded: Encoded, sentences: tf.Tensor, previous: tf.Tensor, state: DecoderState
    ) -> tuple[tf.Tensor, DecoderState]:
        positions, length = state[0], state[0] + 1
        places = Places(tf.range(tf.size(positions)), positions, length)
        counts = tf.ones_like(positions)
        features, past = self._decode(encoded, sentences, previous, counts, state[1:], places)
        return features, (length, *past)

    def _decode(
        self,
        encoded: Encoded,
        sentences: tf.Tensor,
        ids: tf.Tensor,
        counts: tf.Tensor,
        past: tuple[tf.Tensor, ...],
        places: Places,
    ) -> tuple[tf.Tensor, tuple[tf.Tensor, ...]]:
        """Reads `ids` [words], which have the sources `sentences` [words], after every `past`."""
        stack, memory_places = self._network.decoder, Places.seeing_all(sentences, places.positions)
        states = stack.enter(self._embedding.vectors(ids), places.positions)
        extended: tuple[tf.Tensor, ...] = ()
        for block, own, memory in zip(
            self._decoder, self._by_block(past), self._by_block(encoded.memory[1:]), strict=True
        ):
            states, own = block.decode(states, counts, own, places, memory, memory_places)
            extended += own
        return stack.leave(states), extended

    def _no_past(self, batch: tf.Tensor) -> tuple[tf.Tensor, ...]:
        return self._decoder[0].attention.empty(batch) * len(self._decoder)

    def _by_block(self, tensors: tuple[tf.Tensor, ...]) -> list[History]:
        each = len(tensors) // len(self._decoder)
        return [tuple(tensors[x : x + each]) for x in range(0, len(tensors), each)]


def _vocabulary(network: TransformerGenerator, shortlists: bool) -> tuple[Int8Table, Projection]:
    vectors, bias = values_of(network.embedding).T, network.bias.numpy()
    embedding = Int8Table.of(vectors)
    if network.projection is network.embedding:
        return embedding, projection(vectors, bias, embedding, shortlists)
    return embedding, projection(values_of(network.projection).T, bias, None, shortlists)
