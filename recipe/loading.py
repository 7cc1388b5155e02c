"""Opens a model with some of its settings changed."""

from rbm_tf import Paraphraser
from rbm_tf.config.presets import load_config, parse_overrides
from rbm_tf.inference.precision import uses_int8
from rbm_tf.ops.backend_choice import resolve
from rbm_tf.storage.model import load_model
from rbm_tf.storage.model_directory import ModelDirectory


def load(name: str, *defaults: str, precision: str = "auto") -> Paraphraser:
    """`name` is a shipped model or a directory, and may go on with settings, which win over
    `defaults`: "bundled:decode.novelty=0:decode.checks=false"."""
    path, *settings = name.split(":")
    directory, backend = ModelDirectory.named(path), resolve("auto")
    overrides = parse_overrides([*defaults, *settings])
    config = load_config(directory.read_config().model_dump(), overrides)
    model = load_model(directory, config=config, int8=uses_int8(precision, directory, backend))
    return Paraphraser(model, backend)
