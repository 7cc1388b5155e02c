"""DeBERTa-v3 (He et al., 2023) as an evaluator: BERT, with positions only inside attention."""

import dataclasses
from collections.abc import Callable

import numpy as np
import tensorflow as tf

from rbm_tf.config.settings import EvaluatorConfig
from rbm_tf.errors import RbmError
from rbm_tf.models.evaluators.cross_encoder import Bert
from rbm_tf.models.layers.linear import Linear, activation
from rbm_tf.models.layers.transformer import Attention
from rbm_tf.models.pretrained.parameters import Parameters
from rbm_tf.ops.int8 import Activation

# What every DeBERTa-v3 has, and the value that a config means by leaving it out.
_V3 = {
    "relative_attention": (True, False),
    "share_att_key": (True, False),
    "position_biased_input": (False, True),
    "norm_rel_ebd": ("layer_norm", "none"),
    "type_vocab_size": (0, 0),
    "conv_kernel_size": (0, 0),
}


@dataclasses.dataclass(eq=False)
class DisentangledAttention(Attention):
    """Scores Qᵢ·Kⱼ + Qᵢ·K(rᵢ₋ⱼ) + Q(rᵢ₋ⱼ)·Kⱼ, where r is the vector of an offset."""

    offset_vectors: Callable[[tf.Tensor], tf.Tensor]  # [count] to [count, size]
    reach: int  # no offset is larger

    def offset_table(self) -> np.ndarray:
        vectors = self.offset_vectors(tf.range(self.reach, -self.reach - 1, -1)).numpy()
        keys, queries = (vectors @ w + b for w, b in (self.key.merged(), self.query.merged()))
        return np.concatenate([keys, self.scale * queries], axis=1)

    def _scores(self, queries: tf.Tensor, keys: tf.Tensor) -> tf.Tensor:
        width = tf.shape(queries)[2]
        vectors = self.offset_vectors(tf.range(1 - width, width))
        to_position = self._by_offset(queries, self.key(tf.reverse(vectors, [0])))
        from_position = tf.transpose(self._by_offset(keys, self.query(vectors)), [0, 1, 3, 2])
        return super()._scores(queries, keys) + to_position + from_position

    def _by_offset(self, words: tf.Tensor, offsets: tf.Tensor) -> tf.Tensor:
        """[batch, heads, i, j]: word i of `words` [batch, heads, width, head size] times row
        j − i + width − 1 of `offsets` [2·width − 1, size]."""
        batch, _, width, _ = tf.unstack(tf.shape(words), 4)
        by_head = tf.reshape(offsets, [-1, self.heads, self.head_size])
        scores = tf.reshape(tf.einsum("bhid,ohd->hbio", words, by_head), [self.heads * batch, -1])
        # Read as rows that are one shorter, each starts one place further left. So no gather.
        shifted = tf.slice(scores, [0, width - 1], [-1, width * (2 * width - 2)])
        kept = tf.slice(tf.reshape(shifted, [-1, 2 * width - 2]), [0, 0], [-1, width])
        return tf.transpose(tf.reshape(kept, [self.heads, batch, width, width]), [1, 0, 2, 3])


class Deberta(Bert):
    def _build_positions(self, parameters: Parameters, config: EvaluatorConfig) -> None:
        weights = parameters.weights
        for name, (supported, default) in _V3.items():
            weights.require(name, supported, default)
        # A list, or one string with "|" between.
        kinds = weights.base.config.get("pos_att_type")
        if not ("c2p" in str(kinds) and "p2c" in str(kinds)):
            raise RbmError(
                f"{weights.base.pin.name}: pos_att_type={kinds} is not supported, only p2c|c2p"
            )
        room, count = (
            weights.setting("max_position_embeddings"),
            weights.setting("position_buckets"),
        )
        weights.require_room(
            "evaluator.max_length", config.max_length, (room - len(self.marks)) // 2
        )
        self._longest = 2 * config.max_length + len(self.marks)
        reach = weights.setting("max_relative_positions", -1)
        self._buckets = tf.constant(_buckets(room, count, reach if reach > 0 else room))
        self._offsets = parameters.of_base("encoder.rel_embeddings.weight", 2 * count, self._size)
        self._offset_norm = self._norm(parameters, "encoder.LayerNorm")

    def _placed(self, vectors: tf.Tensor, positions: tf.Tensor, in_target: tf.Tensor) -> tf.Tensor:
        return vectors

    def _attention(self, parameters: Parameters, name: str, output: Linear) -> Attention:
        size, heads = self._size, parameters.weights.setting("num_attention_heads")
        query, key, value = (
            Linear(parameters, f"{name}.{x}_proj", size, size) for x in ("query", "key", "value")
        )
        scale = (3 * (size // heads)) ** -0.5
        offsets = self._offset_vectors, self._longest
        return DisentangledAttention(
            query, key, value, output, heads, size // heads, scale, *offsets
        )

    def _offset_vectors(self, offsets: tf.Tensor) -> tf.Tensor:
        buckets = tf.gather(self._buckets, offsets + self._buckets.shape[0] // 2)
        return self._offset_norm(tf.gather(self._offsets, buckets))

    def _head_activation(self, parameters: Parameters) -> Activation:
        return activation(parameters, parameters.weights.setting("pooler_hidden_act", "gelu"))


def _buckets(room: int, count: int, reach: int) -> np.ndarray:
    """The row of each offset from −`room` to `room`: exact when near, then logarithmic."""
    offsets, exact = np.arange(-room, room + 1), count // 2
    growth = np.log(np.maximum(np.abs(offsets), exact) / exact) / np.log((reach - 1) / exact)
    far = np.sign(offsets) * (exact + np.ceil(growth * (exact - 1)))
    rows = count + np.where(np.abs(offsets) <= exact, offsets, far)
    return np.clip(rows, 0, 2 * count - 1).astype(np.int32)
