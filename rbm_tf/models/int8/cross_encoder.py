"""A pretrained evaluator in int8."""

import tensorflow as tf

from rbm_tf.models.evaluators.cross_encoder import Bert
from rbm_tf.models.evaluators.evaluator import Evaluator
from rbm_tf.models.int8.blocks import Int8Block, Places
from rbm_tf.models.pretrained.parameters import values_of
from rbm_tf.ops.int8 import Int8Table
from rbm_tf.ops.product import add_product
from rbm_tf.text.sequences import Sequences


class Int8CrossEncoder(Evaluator):
    """The head is little work, and stays in float32."""

    pairs_at_once = 24

    def __init__(self, network: Bert):
        super().__init__()
        self._network = network
        self._embedding = Int8Table.of(values_of(network.embedding))
        self._blocks = [Int8Block(block) for block in network.blocks]
        self._pooler = [*map(tf.constant, network.pooler.merged())] if network.pooler else None
        self.built = True

    def match(
        self, source: Sequences, target: Sequences, dropout_keys: tf.Tensor | None = None
    ) -> tf.Tensor:
        network = self._network
        states, words, lengths = network.first_states(source, target, self._embedding.vectors)
        places = Places.seeing_all(words.rows, words.columns)
        for block in self._blocks[:-1]:
            states = block.encode(states, lengths, places)
        if self._pooler is None:
            features = words.mean_by_row(self._blocks[-1].encode(states, lengths, places))
        else:
            firsts = tf.cumsum(lengths, exclusive=True)
            states = self._blocks[-1].encode(states, lengths, places, firsts)
            kernel, bias = self._pooler
            features = network.pooler_activation(add_product(bias, states, kernel))
        return network.log_odds(network.classify(features))
