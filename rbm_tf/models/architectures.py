"""Builds the network that a config names."""

from rbm_tf.config.settings import Config
from rbm_tf.models.evaluators.contextual_attention import ContextualAttention
from rbm_tf.models.evaluators.decomposable_attention import DecomposableAttention
from rbm_tf.models.generators.pointer_generator import Attentive, PointerGenerator
from rbm_tf.models.generators.recurrent import RecurrentGenerator
from rbm_tf.models.generators.residual_lstm import ResidualLstm
from rbm_tf.models.generators.vae import Vae
from rbm_tf.models.model import EvaluatorPart, GeneratorPart
from rbm_tf.text.codecs.hashed_vocabulary import HashedVocabulary
from rbm_tf.text.codecs.vocabulary import Vocabulary

GENERATORS: dict[str, type[RecurrentGenerator]] = {
    "pointer": PointerGenerator,
    "attentive": Attentive,
    "residual_lstm": ResidualLstm,
    "vae": Vae,
}
EVALUATORS = {"decomposable": DecomposableAttention, "contextual": ContextualAttention}


def new_generator(config: Config, vocabulary: Vocabulary) -> GeneratorPart:
    architecture = GENERATORS[config.generator.architecture]
    return GeneratorPart(vocabulary, architecture(config.generator, len(vocabulary), config.seed))


def new_evaluator(config: Config, words: list[str], vector_size: int) -> EvaluatorPart:
    vocabulary = HashedVocabulary(words, config.evaluator.unknown_buckets)
    architecture = EVALUATORS[config.evaluator.architecture]
    network = architecture(config.evaluator, len(vocabulary), vector_size, config.seed)
    return EvaluatorPart(vocabulary, network)
