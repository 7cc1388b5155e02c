"""A model's way from and to a model directory."""

from collections.abc import Collection

import numpy as np

from rbm_tf.config.plugins import require_named
from rbm_tf.config.settings import PARTS, Config, Part
from rbm_tf.models.architectures import (
    new_evaluator,
    new_generator,
    pretrained_evaluator,
    pretrained_generator,
)
from rbm_tf.models.int8.conversion import to_int8
from rbm_tf.models.layers.building import named_weights
from rbm_tf.models.model import EvaluatorPart, GeneratorPart, Model
from rbm_tf.storage.arrays import assign, load_arrays, save_arrays
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.text.codecs.hashed_vocabulary import HashedVocabulary
from rbm_tf.text.codecs.vocabulary import Vocabulary


def load_model(
    directory: ModelDirectory,
    stage: str | None = None,
    config: Config | None = None,
    parts: Collection[Part] = PARTS,
    plugins: Collection[str] = (),
    int8: bool = False,
) -> Model:
    """The directory's current weights; with `stage`, the generator as that stage left it.

    `config` takes the place of the directory's own, and must give the same shapes. `plugins` are
    the modules that may be imported. An `int8` model is for inference alone.
    """
    held = {part: x for part, x in directory.read_manifest(stage).parts.items() if part in parts}
    model = Model(config or directory.read_config())
    require_named(model.config, held, plugins, directory.path)
    for part, name in held.items():
        path = directory.weights(part, name)
        arrays = load_arrays(path)
        if part == "generator":
            model.generator = _generator(directory, model.config, int8)
        else:
            model.evaluator = _evaluator(directory, model.config, arrays, int8)
        assign(named_weights(model.network(part)), arrays, path)
    return to_int8(model) if int8 else model


def load_weights(directory: ModelDirectory, model: Model, part: Part, name: str) -> None:
    path = directory.weights(part, name)
    assign(named_weights(model.network(part)), load_arrays(path), path)


def save_part(directory: ModelDirectory, model: Model, part: Part, name: str) -> None:
    """Writes a part's weights, and its words or base. They count once the manifest names them."""
    codec = getattr(model, part).codec
    if base := model.base(part):
        directory.write_pin(part, base.pin)
    elif isinstance(codec, Vocabulary):
        directory.write_spellings(codec.spellings)
    elif isinstance(codec, HashedVocabulary):
        directory.write_words(part, codec.words)
    save_arrays(directory.weights(part, name), named_weights(model.network(part)))


def _generator(directory: ModelDirectory, config: Config, int8: bool) -> GeneratorPart:
    if config.generator.pretrained:
        return pretrained_generator(config, directory.open_base("generator"), int8)
    return new_generator(config, Vocabulary(directory.read_spellings(), config.tokens))


def _evaluator(
    directory: ModelDirectory, config: Config, arrays: dict[str, np.ndarray], int8: bool
) -> EvaluatorPart:
    if config.evaluator.pretrained:
        return pretrained_evaluator(config, directory.open_base("evaluator"), int8)
    # Vectors from a file have that file's size, whatever the config says.
    vectors = arrays.get("word_vectors/embeddings")
    size = config.evaluator.vector_size if vectors is None else vectors.shape[-1]
    return new_evaluator(config, directory.read_words("evaluator"), size)
