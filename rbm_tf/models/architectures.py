"""Builds the network that a config names."""

from collections.abc import Mapping
from typing import Any, TypeVar

from rbm_tf.config.plugins import import_named
from rbm_tf.config.settings import Config, NetworkConfig
from rbm_tf.errors import RbmError
from rbm_tf.models.evaluators.contextual_attention import ContextualAttention
from rbm_tf.models.evaluators.cross_encoder import Bert, Roberta
from rbm_tf.models.evaluators.deberta import Deberta
from rbm_tf.models.evaluators.decomposable_attention import DecomposableAttention
from rbm_tf.models.evaluators.evaluator import Evaluator
from rbm_tf.models.generators.bart import Bart
from rbm_tf.models.generators.generator import Generator
from rbm_tf.models.generators.pointer_generator import Attentive, PointerGenerator
from rbm_tf.models.generators.recurrent import RecurrentGenerator
from rbm_tf.models.generators.residual_lstm import ResidualLstm
from rbm_tf.models.generators.t5 import T5
from rbm_tf.models.generators.transformer import TransformerGenerator
from rbm_tf.models.generators.vae import Vae
from rbm_tf.models.layers.building import named_weights
from rbm_tf.models.model import EvaluatorPart, GeneratorPart
from rbm_tf.models.pretrained.base import Base
from rbm_tf.models.pretrained.parameters import BaseWeights
from rbm_tf.text.codecs.hashed_vocabulary import HashedVocabulary
from rbm_tf.text.codecs.subwords import SubwordCodec, SubwordEvaluatorCodec
from rbm_tf.text.codecs.vocabulary import Vocabulary
from rbm_tf.text.subwords.loading import load_tokenizer
from rbm_tf.text.subwords.tokenizer import SubwordTokenizer

Built = TypeVar("Built")

_GENERATORS: dict[str, type[RecurrentGenerator]] = {
    "pointer": PointerGenerator,
    "attentive": Attentive,
    "residual_lstm": ResidualLstm,
    "vae": Vae,
}
_EVALUATORS = {"decomposable": DecomposableAttention, "contextual": ContextualAttention}
# By the `model_type` of a base.
_PRETRAINED_GENERATORS: dict[str, type[TransformerGenerator]] = {"bart": Bart, "t5": T5}
_PRETRAINED_EVALUATORS = {"bert": Bert, "roberta": Roberta, "deberta-v2": Deberta}


def new_generator(config: Config, vocabulary: Vocabulary) -> GeneratorPart:
    settings, size = config.generator, len(vocabulary)
    if settings.plugin:
        plain = Vocabulary(vocabulary.spellings, vocabulary.unit, extends=False)
        return GeneratorPart(plain, _plugged_in(Generator, settings, size, config.seed))
    return GeneratorPart(
        vocabulary, _GENERATORS[settings.architecture](settings, size, config.seed)
    )


def new_evaluator(config: Config, words: list[str], vector_size: int) -> EvaluatorPart:
    settings = config.evaluator
    codec = HashedVocabulary(words, settings.unknown_buckets)
    if settings.plugin:
        return EvaluatorPart(codec, _plugged_in(Evaluator, settings, len(codec), config.seed))
    architecture = _EVALUATORS[settings.architecture]
    return EvaluatorPart(codec, architecture(settings, len(codec), vector_size, config.seed))


def pretrained_generator(config: Config, base: Base, to_quantize: bool = False) -> GeneratorPart:
    settings, weights = config.generator, BaseWeights(base, to_quantize)
    codec = SubwordCodec(
        _tokenizer(weights), settings.max_source_length, settings.prefix, settings.degrees
    )
    architecture = _family(_PRETRAINED_GENERATORS, weights)
    return GeneratorPart(codec, architecture(settings, weights, codec, config.seed))


def pretrained_evaluator(config: Config, base: Base, to_quantize: bool = False) -> EvaluatorPart:
    settings, weights = config.evaluator, BaseWeights(base, to_quantize)
    codec = SubwordEvaluatorCodec(_tokenizer(weights), settings.max_length)
    architecture = _family(_PRETRAINED_EVALUATORS, weights)
    return EvaluatorPart(codec, architecture(settings, weights, codec.tokenizer, config.seed))


def copy_of_generator(config: Config, generator: GeneratorPart) -> Generator:
    """A second network with the same weights. Frozen ones are shared, not copied."""
    codec, network = generator
    if isinstance(network, TransformerGenerator) and isinstance(codec, SubwordCodec):
        copy: Generator = type(network)(config.generator, network.base_weights, codec, config.seed)
    else:
        assert isinstance(codec, Vocabulary)
        copy = new_generator(config, codec).network
    copy.set_weights(network.get_weights())
    return copy


def _family(families: Mapping[str, Built], weights: BaseWeights) -> Built:
    if (kind := weights.setting("model_type", "")) not in families:
        raise RbmError(f"{weights.base.pin.name}: is a {kind}, not one of {', '.join(families)}")
    return families[kind]


def _tokenizer(weights: BaseWeights) -> SubwordTokenizer:
    tokenizer, count = load_tokenizer(weights.base.folder), weights.setting("vocab_size")
    if not tokenizer.special_ids.issuperset(range(count, tokenizer.size)):
        raise RbmError(
            f"{weights.base.pin.name}: its tokenizer has {tokenizer.size} ids, and its weights only"
            f" {count}; they are of different models"
        )
    return tokenizer


def _plugged_in(kind: type[Any], settings: NetworkConfig, vocabulary_size: int, seed: int) -> Any:
    name = settings.architecture
    architecture = import_named(name, name)
    if not (isinstance(architecture, type) and issubclass(architecture, kind)):
        raise RbmError(f"{name}: is not a subclass of rbm_tf.plugins.{kind.__name__}")
    try:
        network, twin = (architecture(vocabulary_size, seed, **settings.options) for _ in range(2))
        if not named_weights(network):
            raise ValueError("it has no weights; build its layers in __init__")
        # Keras numbers the layers that have no name, and weights are stored by name.
        if named_weights(network).keys() != named_weights(twin).keys():
            raise ValueError("give each of its layers and weights a name")
    except Exception as error:
        raise RbmError(f"{name}: cannot be built: {type(error).__name__}: {error}") from error
    network.built = True
    return network
