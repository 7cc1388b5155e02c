"""Turns a trained model into its fast form."""

import keras

from rbm_tf.models.evaluators.cross_encoder import Bert
from rbm_tf.models.generators.transformer import TransformerGenerator
from rbm_tf.models.int8.cross_encoder import Int8CrossEncoder
from rbm_tf.models.int8.generator import Int8Generator
from rbm_tf.models.layers.building import Dense
from rbm_tf.models.layers.lstm import Lstm
from rbm_tf.models.model import Model


def to_int8(model: Model) -> Model:
    """`model` is used up: it can no longer be trained, saved or exported.

    A plug-in stays as it is. So does an evaluator on words: its last digits depend on the batch,
    and rounding to int8 would magnify that.
    """
    config, generator, evaluator = model.config, model.generator, model.evaluator
    if evaluator and isinstance(evaluator.network, Bert):
        evaluator = evaluator._replace(network=Int8CrossEncoder(evaluator.network))
    if generator and isinstance(generator.network, TransformerGenerator):
        network = Int8Generator(generator.network, config.decode.shortlist)
        generator = generator._replace(network=network)
    elif generator and not config.generator.plugin:
        for layer in keras.tree.flatten(list(vars(generator.network).values())):
            if isinstance(layer, Dense | Lstm):
                layer.quantize_products()
    return Model(config, generator, evaluator)
