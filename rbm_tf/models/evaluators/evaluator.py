"""What training and reranking need from an evaluator, whatever its architecture."""

import abc
from typing import Any

import keras
import tensorflow as tf

from rbm_tf.models.layers.building import DTYPE
from rbm_tf.ops import random
from rbm_tf.text.sequences import Sequences


class Evaluator(keras.layers.Layer, abc.ABC):
    """M_φ. Wherever a method takes `dropout_keys` [batch], None turns dropout off."""

    pairs_at_once = 256  # enough for its products to run near their peak

    def __init__(self) -> None:
        super().__init__(name="evaluator", dtype=DTYPE)

    @abc.abstractmethod
    def match(self, source: Any, target: Any, dropout_keys: tf.Tensor | None = None) -> tf.Tensor:
        """The logit [batch] that each target paraphrases its source; both come from `read`."""

    def read(self, sentences: Sequences, dropout_keys: tf.Tensor | None = None) -> Any:
        """The work on one side alone, as tensors [batch, ...]. A source is read once for all its
        targets."""
        return sentences

    def logits(
        self, source: Sequences, target: Sequences, dropout_keys: tf.Tensor | None = None
    ) -> tf.Tensor:
        """`read` and `match` together."""
        target_keys = None if dropout_keys is None else random.fold(dropout_keys, "second")
        return self.match(
            self.read(source, dropout_keys), self.read(target, target_keys), dropout_keys
        )
