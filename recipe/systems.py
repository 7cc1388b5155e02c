"""What is measured: models, a peer and controls, each as a function of pairs to outputs."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

from rbm_tf.data.pairs import Pair
from recipe.loading import load
from recipe.peer import peer_outputs

# An output for each pair's source, or "" for no answer.
System = Callable[[Sequence[Pair]], list[str]]


def system(name: str, cache: Path) -> System:
    """`name` is a control, "peer", or a model as `load` takes it."""
    if name == "copy":
        return lambda pairs: [pair.source for pair in pairs]
    if name == "references":
        return lambda pairs: [pair.target for pair in pairs]
    if name == "shuffled":
        return lambda pairs: [_shuffled(pair.source) for pair in pairs]
    if name == "peer":
        return lambda pairs: peer_outputs([pair.source for pair in pairs], cache)
    # The model card's tables compare networks, without the rules of protected spans.
    model = load(name, "decode.protect=false", precision="float32")
    return lambda pairs: [
        found[0].text if found else "" for found in model.paraphrase(x.source for x in pairs)
    ]


def _shuffled(text: str) -> str:
    words = text.split()
    return " ".join(random.Random(text).sample(words, len(words)))
