"""T5 (Raffel et al., 2020), with T5 1.1 and Flan-T5: pre-norm blocks, and relative positions."""

import numpy as np
import tensorflow as tf

from rbm_tf.config.settings import GeneratorConfig
from rbm_tf.models.generators.transformer import Stack, TransformerGenerator
from rbm_tf.models.layers.linear import FeedForward, Linear, Norm, activation
from rbm_tf.models.layers.transformer import Attention, Block, Residual
from rbm_tf.models.pretrained.parameters import BaseWeights, Parameters
from rbm_tf.text.codecs.subwords import SubwordCodec


class T5(TransformerGenerator):
    """Reads "source </s>", and writes after "<pad>"."""

    def _build(self, parameters: Parameters, config: GeneratorConfig, codec: SubwordCodec) -> int:
        self.encoder, self.decoder = (_Stack(parameters, side) for side in ("encoder", "decoder"))
        return int(parameters.weights.setting("decoder_start_token_id", 0))

    def _has_own_projection(self, weights: BaseWeights) -> bool:
        return not _scales_outputs(weights) and "lm_head.weight" in weights


class _Stack(Stack):
    def __init__(self, parameters: Parameters, side: str):
        setting, decodes = parameters.weights.setting, side == "decoder"
        count = setting("relative_attention_num_buckets", 32)
        self._reach = setting("relative_attention_max_distance", 128)
        self._buckets = _buckets(count, self._reach, both_ways=not decodes)
        name = f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        self._biases = parameters.of_base(name, count, setting("num_heads"))
        layers = setting("num_decoder_layers" if decodes else "num_layers", setting("num_layers"))
        self.blocks = [_block(parameters, side, index) for index in range(layers)]
        self._norm = _norm(parameters, f"{side}.final_layer_norm")
        scales = decodes and _scales_outputs(parameters.weights)
        self._scale = setting("d_model") ** -0.5 if scales else 1.0

    def position_bias(self, queries: tf.Tensor, keys: tf.Tensor) -> tf.Tensor:
        offsets = tf.clip_by_value(keys - queries[:, None], -self._reach, self._reach)
        buckets = tf.gather(self._buckets, self._reach + offsets)
        return tf.transpose(tf.gather(self._biases, buckets), [2, 0, 1])

    def offset_biases(self) -> tf.Tensor:
        return tf.gather(self._biases, self._buckets)

    def leave(self, states: tf.Tensor) -> tf.Tensor:
        return self._scale * self._norm(states)


def _scales_outputs(weights: BaseWeights) -> bool:
    """T5 1.0 does, as it ties its embeddings. Newer configs say so under a name of its own."""
    tied = weights.setting("tie_word_embeddings", True)
    return bool(weights.setting("scale_decoder_outputs", tied))


def _buckets(count: int, reach: int, both_ways: bool) -> np.ndarray:
    """The bucket of each offset from −`reach` to `reach`: exact when near, then logarithmic."""
    offsets = np.arange(-reach, reach + 1)
    count //= 1 + both_ways
    distances, exact = np.abs(offsets) if both_ways else np.maximum(-offsets, 0), count // 2
    growth = np.log(np.maximum(distances, exact) / exact) / np.log(reach / exact)
    # A distance on the very edge of a bucket must not round down into the one before.
    far = np.minimum(exact + (growth * (count - exact) + 1e-6).astype(int), count - 1)
    return (np.where(distances < exact, distances, far) + both_ways * count * (offsets > 0)).astype(
        np.int32
    )


def _norm(parameters: Parameters, name: str) -> Norm:
    setting = parameters.weights.setting
    return Norm(parameters, name, setting("d_model"), setting("layer_norm_epsilon", 1e-6), False)


def _block(parameters: Parameters, side: str, index: int) -> Block:
    setting = parameters.weights.setting
    size, inner, heads, head_size = map(setting, ("d_model", "d_ff", "num_heads", "d_kv"))
    layers = [f"{side}.block.{index}.layer.{i}" for i in range(3 if side == "decoder" else 2)]

    def linear(name: str, inputs: int, units: int) -> Linear:
        return Linear(parameters, name, inputs, units, bias=False)

    def attention(layer: str, kind: str) -> Attention:
        query, key, value = (linear(f"{layer}.{kind}.{x}", size, heads * head_size) for x in "qkv")
        output = linear(f"{layer}.{kind}.o", heads * head_size, size)
        return Attention(query, key, value, output, heads, head_size, scale=1.0)

    own, *to_source = map(attention, layers[:-1], ("SelfAttention", "EncDecAttention"))
    kind, name = setting("feed_forward_proj", "relu"), f"{layers[-1]}.DenseReluDense"
    is_gated = kind.startswith("gated-")
    feed_forward = FeedForward(
        linear(f"{name}.wi_0" if is_gated else f"{name}.wi", size, inner),
        activation(parameters, "gelu_new" if kind == "gated-gelu" else kind.removeprefix("gated-")),
        linear(f"{name}.wo", inner, size),
        linear(f"{name}.wi_1", size, inner) if is_gated else None,
    )
    residuals = [
        Residual(layer, _norm(parameters, f"{layer}.layer_norm"), parameters.dropout, True)
        for layer in layers
    ]
    return Block(own, feed_forward, residuals, *to_source)
