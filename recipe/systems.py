"""What is measured: models, a peer and controls, each as a function of pairs to outputs."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

from rbm_tf import Paraphraser
from rbm_tf.config.presets import load_config, parse_overrides
from rbm_tf.data.pairs import Pair
from rbm_tf.ops.backend_choice import resolve
from rbm_tf.storage.model import load_model
from rbm_tf.storage.model_directory import ModelDirectory
from recipe.peer import peer_outputs

# An output for each pair's source, or "" for no answer.
System = Callable[[Sequence[Pair]], list[str]]


def system(name: str, cache: Path) -> System:
    """`name` is a control, "peer", "bundled" or a model directory. A model's may go on with
    settings, as in "bundled:decode.novelty=0:decode.checks=false"."""
    if name == "copy":
        return lambda pairs: [pair.source for pair in pairs]
    if name == "references":
        return lambda pairs: [pair.target for pair in pairs]
    if name == "shuffled":
        return lambda pairs: [_shuffled(pair.source) for pair in pairs]
    if name == "peer":
        return lambda pairs: peer_outputs([pair.source for pair in pairs], cache)
    model = _load(*name.split(":"))
    return lambda pairs: [
        found[0].text if found else "" for found in model.paraphrase(x.source for x in pairs)
    ]


def _load(path: str, *settings: str) -> Paraphraser:
    directory = ModelDirectory.named(path)
    # The model card's tables compare networks, without the rules of protected spans.
    overrides = parse_overrides(["decode.protect=false", *settings])
    config = load_config(directory.read_config().model_dump(), overrides)
    return Paraphraser(load_model(directory, config=config), resolve("auto"))


def _shuffled(text: str) -> str:
    words = text.split()
    return " ".join(random.Random(text).sample(words, len(words)))
