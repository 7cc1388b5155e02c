"""Paraphrase generation with deep reinforcement learning: Reinforced by Matching.

The names in `__all__` are the whole public API; every submodule is internal. They are imported
on first use, because importing TensorFlow takes seconds.
"""

import importlib
from typing import TYPE_CHECKING, Any

from rbm_tf.errors import RbmError

if TYPE_CHECKING:
    from rbm_tf.augmenting.run import augment
    from rbm_tf.inference.answers import Paraphrase, Paraphrases
    from rbm_tf.inference.paraphraser import Paraphraser
    from rbm_tf.training.run import train

__version__ = "0.1.0"
__all__ = ["Paraphrase", "Paraphraser", "Paraphrases", "RbmError", "augment", "train"]
_MODULES = {
    "Paraphraser": "inference.paraphraser",
    "augment": "augmenting.run",
    "train": "training.run",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = _MODULES.get(name, "inference.answers")
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
