"""A model in memory, and its way from and to a model directory."""

import dataclasses
from collections.abc import Collection
from typing import NamedTuple

import keras

from rbm_tf.config import Config
from rbm_tf.errors import RbmError
from rbm_tf.models.building import named_weights
from rbm_tf.models.contextual_attention import ContextualAttention
from rbm_tf.models.decomposable_attention import DecomposableAttention
from rbm_tf.models.generator import Generator
from rbm_tf.models.pointer_generator import Attentive, PointerGenerator
from rbm_tf.models.residual_lstm import ResidualLstm
from rbm_tf.models.vae import Vae
from rbm_tf.storage.arrays import assign, load_arrays, save_arrays
from rbm_tf.storage.manifest import PARTS, Part
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.text.hashed_vocabulary import HashedVocabulary
from rbm_tf.text.tokenizer import Tokens
from rbm_tf.text.vocabulary import Sequences, Vocabulary

ARCHITECTURES: dict[str, type[Generator]] = {
    "pointer": PointerGenerator,
    "attentive": Attentive,
    "residual_lstm": ResidualLstm,
    "vae": Vae,
}
EVALUATORS = {"decomposable": DecomposableAttention, "contextual": ContextualAttention}


class GeneratorPart(NamedTuple):
    vocabulary: Vocabulary
    network: Generator


class EvaluatorPart(NamedTuple):
    vocabulary: HashedVocabulary
    network: DecomposableAttention

    def encode_pairs(self, source: Tokens, target: Tokens) -> tuple[Sequences, Sequences]:
        return self.vocabulary.encode_sentences(source), self.vocabulary.encode_sentences(target)


@dataclasses.dataclass
class Model:
    """A directory may hold either part alone."""

    config: Config
    generator: GeneratorPart | None = None
    evaluator: EvaluatorPart | None = None

    def __post_init__(self) -> None:
        if keras.backend.backend() != "tensorflow":
            raise RbmError(
                f"Keras runs on {keras.backend.backend()} here; set KERAS_BACKEND=tensorflow"
            )

    def require_generator(self) -> GeneratorPart:
        if self.generator is None:
            raise RbmError("this model has no generator; train one with the stage pretrain")
        return self.generator

    def require_evaluator(self) -> EvaluatorPart:
        if self.evaluator is None:
            raise RbmError("this model has no evaluator; train one with the stage fit_evaluator")
        return self.evaluator

    @property
    def parts(self) -> list[GeneratorPart | EvaluatorPart]:
        return [part for part in (self.generator, self.evaluator) if part]

    def network(self, part: Part) -> keras.layers.Layer:
        held = self.require_generator() if part == "generator" else self.require_evaluator()
        return held.network


def new_generator(config: Config, vocabulary: Vocabulary) -> GeneratorPart:
    architecture = ARCHITECTURES[config.generator.architecture]
    return GeneratorPart(vocabulary, architecture(config.generator, len(vocabulary), config.seed))


def new_evaluator(config: Config, words: list[str], vector_size: int) -> EvaluatorPart:
    vocabulary = HashedVocabulary(words, config.evaluator.unknown_buckets)
    architecture = EVALUATORS[config.evaluator.architecture]
    network = architecture(config.evaluator, len(vocabulary), vector_size, config.seed)
    return EvaluatorPart(vocabulary, network)


def load_model(
    directory: ModelDirectory,
    stage: str | None = None,
    config: Config | None = None,
    parts: Collection[Part] = PARTS,
) -> Model:
    """The directory's current weights; with `stage`, the generator as that stage left it.

    `config` takes the place of the directory's own, and must give the same shapes.
    """
    manifest = directory.read_manifest(stage)
    model = Model(config or directory.read_config())
    if manifest.generator and "generator" in parts:
        vocabulary = Vocabulary(directory.read_spellings(), model.config.tokens)
        model.generator = new_generator(model.config, vocabulary)
        load_weights(directory, model, "generator", manifest.generator)
    if manifest.evaluator and "evaluator" in parts:
        path = directory.weights("evaluator", manifest.evaluator)
        arrays = load_arrays(path)
        # Vectors from a file have that file's size, whatever the config says.
        vectors = arrays.get("word_vectors/embeddings")
        size = model.config.evaluator.vector_size if vectors is None else vectors.shape[-1]
        model.evaluator = new_evaluator(model.config, directory.read_words("evaluator"), size)
        assign(named_weights(model.evaluator.network), arrays, path)
    return model


def load_weights(directory: ModelDirectory, model: Model, part: Part, name: str) -> None:
    path = directory.weights(part, name)
    assign(named_weights(model.network(part)), load_arrays(path), path)


def save_part(directory: ModelDirectory, model: Model, part: Part, name: str) -> None:
    """Writes a part's vocabulary and weights. They count once the manifest names them."""
    if part == "generator":
        directory.write_spellings(model.require_generator().vocabulary.spellings)
    else:
        directory.write_words(part, model.require_evaluator().vocabulary.words)
    save_arrays(directory.weights(part, name), named_weights(model.network(part)))
