"""BART (Lewis et al., 2020): post-norm blocks, and learned positions."""

import tensorflow as tf

from rbm_tf.config.settings import GeneratorConfig
from rbm_tf.models.generators.transformer import Stack, TransformerGenerator
from rbm_tf.models.layers.linear import FeedForward, Linear, Norm, activation
from rbm_tf.models.layers.transformer import Attention, Block, Residual
from rbm_tf.models.pretrained.parameters import Parameters
from rbm_tf.text.codecs.subwords import SubwordCodec
from rbm_tf.text.sequences import START

_EPSILON = 1e-5
# The first rows of the table of positions are never used.
_FIRST_POSITION = 2


class Bart(TransformerGenerator):
    """Reads "<s> source </s>", and writes after "</s> <s>", as it was trained to."""

    def _build(self, parameters: Parameters, config: GeneratorConfig, codec: SubwordCodec) -> int:
        weights = parameters.weights
        self.source_opening = (START,)
        self.target_opening = (codec.own_id(weights.setting("decoder_start_token_id", 2)),)
        room = weights.setting("max_position_embeddings")
        for_source = room - 2 - codec.prefix_length - codec.tag_length
        weights.require_room("generator.max_source_length", config.max_source_length, for_source)
        weights.require_room("generator.max_target_length", config.max_target_length, room - 1)
        self.encoder, self.decoder = (_Stack(parameters, side) for side in ("encoder", "decoder"))
        return codec.tokenizer.id_of("<s>")


class _Stack(Stack):
    def __init__(self, parameters: Parameters, side: str):
        setting = parameters.weights.setting
        size, room = setting("d_model"), _FIRST_POSITION + setting("max_position_embeddings")
        self._scale = size**0.5 if setting("scale_embedding", False) else 1.0
        self._positions = parameters.of_base(f"{side}.embed_positions.weight", room, size)
        self._norm = Norm(parameters, f"{side}.layernorm_embedding", size, _EPSILON)
        self.blocks = [_block(parameters, side, i) for i in range(setting(f"{side}_layers"))]

    def enter(self, vectors: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
        placed = tf.gather(self._positions, _FIRST_POSITION + positions)
        return self._norm(self._scale * vectors + placed)


def _block(parameters: Parameters, side: str, index: int) -> Block:
    setting, name = parameters.weights.setting, f"{side}.layers.{index}"
    size, inner = setting("d_model"), setting(f"{side}_ffn_dim")
    heads = setting(f"{side}_attention_heads")

    def attention(kind: str) -> Attention:
        query, key, value, output = (
            Linear(parameters, f"{name}.{kind}.{x}_proj", size, size)
            for x in ("q", "k", "v", "out")
        )
        return Attention(query, key, value, output, heads, size // heads, (size // heads) ** -0.5)

    def residual(kind: str) -> Residual:
        norm = Norm(parameters, f"{name}.{kind}_layer_norm", size, _EPSILON)
        return Residual(f"{name}.{kind}", norm, parameters.dropout)

    kinds = ["self_attn", "encoder_attn"] if side == "decoder" else ["self_attn"]
    own, *to_source = map(attention, kinds)
    feed_forward = FeedForward(
        Linear(parameters, f"{name}.fc1", size, inner),
        activation(parameters, setting("activation_function", "gelu")),
        Linear(parameters, f"{name}.fc2", inner, size),
    )
    return Block(own, feed_forward, [*map(residual, [*kinds, "final"])], *to_source)
