"""A model's way from and to a model directory."""

from collections.abc import Collection

from rbm_tf.config.settings import PARTS, Config, Part
from rbm_tf.models.architectures import new_evaluator, new_generator
from rbm_tf.models.layers.building import named_weights
from rbm_tf.models.model import Model
from rbm_tf.storage.arrays import assign, load_arrays, save_arrays
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.text.codecs.hashed_vocabulary import HashedVocabulary
from rbm_tf.text.codecs.vocabulary import Vocabulary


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
    codec = getattr(model, part).codec
    if isinstance(codec, Vocabulary):
        directory.write_spellings(codec.spellings)
    elif isinstance(codec, HashedVocabulary):
        directory.write_words(part, codec.words)
    save_arrays(directory.weights(part, name), named_weights(model.network(part)))
