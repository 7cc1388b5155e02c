"""BERT and RoBERTa as evaluators: both sentences pass through the encoder together."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
import tensorflow as tf

from rbm_tf.config.settings import EvaluatorConfig
from rbm_tf.models.evaluators.evaluator import Evaluator
from rbm_tf.models.layers.linear import FeedForward, Linear, Norm, activation
from rbm_tf.models.layers.transformer import Attention, Block, Residual, View, hiding
from rbm_tf.models.pretrained.families import class_names, paraphrase_class
from rbm_tf.models.pretrained.parameters import BaseWeights, Parameters
from rbm_tf.ops.compilation import needs_static_shapes
from rbm_tf.ops.int8 import Activation
from rbm_tf.ops.packing import Packing
from rbm_tf.text.sequences import Sequences
from rbm_tf.text.subwords.tokenizer import SubwordTokenizer


class Bert(Evaluator):
    """Reads "[CLS] source [SEP] target [SEP]".

    The logit is the log odds of the base's own class for entailment, so that training starts from
    what that head knows. A base with no such class gets a new head on the mean of its states.
    """

    marks: ClassVar[tuple[str, ...]] = ("[CLS]", "[SEP]", "[SEP]")  # before, between and after
    head_names: ClassVar[tuple[str, str]] = ("pooler.dense", "classifier")

    def __init__(
        self, config: EvaluatorConfig, weights: BaseWeights, tokenizer: SubwordTokenizer, seed: int
    ):
        super().__init__()
        self.base_weights = weights
        self._marks = tuple(map(tokenizer.id_of, self.marks))
        self._size = weights.setting("hidden_size")
        parameters = Parameters(self, weights, config, seed)
        name = "embeddings.word_embeddings.weight"
        shape = weights.setting("vocab_size"), self._size
        self.embedding = parameters.matrix(name, lambda: weights.read(name, *shape))
        self._embedding_norm = self._norm(parameters, "embeddings.LayerNorm")
        self._build_positions(parameters, config)
        layers = range(weights.setting("num_hidden_layers"))
        self.blocks = [self._block(parameters, f"encoder.layer.{index}") for index in layers]
        self.products = parameters.products  # for one token
        self._build_head(parameters)
        self.built = True

    def match(
        self, source: Sequences, target: Sequences, dropout_keys: tf.Tensor | None = None
    ) -> tf.Tensor:
        return self.log_odds(self.class_logits(source, target, dropout_keys))

    def log_odds(self, logits: tf.Tensor) -> tf.Tensor:
        """[batch] of a paraphrase, from `logits` [batch, classes]."""
        if logits.shape[1] == 1:
            return logits[:, 0]
        others = [index for index in range(logits.shape[1]) if index != self._class]
        return logits[:, self._class] - tf.reduce_logsumexp(tf.gather(logits, others, axis=1), 1)

    def class_logits(
        self, source: Sequences, target: Sequences, dropout_keys: tf.Tensor | None = None
    ) -> tf.Tensor:
        """[batch, classes]."""
        states, words = self.states(source, target, dropout_keys)
        if self.pooler is None:
            return self.classify(words.mean_by_row(states))
        return self.classify(self.pooler_activation(self.pooler(words.unpack(states)[:, 0])))

    def classify(self, features: tf.Tensor) -> tf.Tensor:
        """[batch, classes] from [batch, size]."""
        return tf.matmul(features, self._classes, transpose_b=True) + self._class_biases

    def states(
        self, source: Sequences, target: Sequences, dropout_keys: tf.Tensor | None = None
    ) -> tuple[tf.Tensor, Packing]:
        """The last block's outputs [words, size], and where those words stand."""
        states, words, _ = self.first_states(source, target, lambda x: tf.gather(self.embedding, x))
        view = View(words, hiding(words.mask[:, None, None]))
        keys = words.keys(dropout_keys, "pair")
        for block in self.blocks:
            states = block.encode(states, view, keys)
        return states, words

    def first_states(
        self, source: Sequences, target: Sequences, embed: Callable[[tf.Tensor], tf.Tensor]
    ) -> tuple[tf.Tensor, Packing, tf.Tensor]:
        """The first block's inputs [words, size], where they stand, and the lengths [batch]."""
        pair = self._joined(source, target)
        words = Packing(pair.mask)
        in_target = words.columns > tf.gather(source.lengths, words.rows) + 1
        placed = self._placed(embed(words.pack(pair.ids)), words.columns, in_target)
        return self._embedding_norm(placed), words, pair.lengths

    def _joined(self, source: Sequences, target: Sequences) -> Sequences:
        first, *between, last = (tf.fill(tf.shape(source.lengths), x)[:, None] for x in self._marks)
        padded = tf.concat([first, source.ids, *between, target.ids, last], axis=1)
        lengths = source.lengths + target.lengths + len(self._marks)
        full_width = tf.shape(padded)[1]
        places = tf.range(full_width if needs_static_shapes() else tf.reduce_max(lengths))
        gaps = tf.shape(source.ids)[1] - source.lengths[:, None]
        columns = places + tf.where(places > source.lengths[:, None], gaps, 0)
        columns = tf.where(places < lengths[:, None] - 1, columns, full_width - 1)
        return Sequences(tf.gather(padded, columns, batch_dims=1), lengths)

    def _build_positions(self, parameters: Parameters, config: EvaluatorConfig) -> None:
        weights = parameters.weights
        weights.require("position_embedding_type", "absolute", default="absolute")
        self._first_position = self._unused_positions(weights)
        room, kinds = weights.setting("max_position_embeddings"), weights.setting("type_vocab_size")
        most = (room - self._first_position - len(self._marks)) // 2
        weights.require_room("evaluator.max_length", config.max_length, most)
        self._positions, self._sides = (
            parameters.of_base(f"embeddings.{name}_embeddings.weight", count, self._size)
            for name, count in (("position", room), ("token_type", kinds))
        )

    def _unused_positions(self, weights: BaseWeights) -> int:
        return 0

    def _placed(self, vectors: tf.Tensor, positions: tf.Tensor, in_target: tf.Tensor) -> tf.Tensor:
        """`vectors` [words, size] with what tells their place; the others are [words]."""
        sides = tf.cast(in_target, tf.int32)
        placed = vectors + tf.gather(self._positions, self._first_position + positions)
        return placed + tf.gather(self._sides, sides)

    def _block(self, parameters: Parameters, name: str) -> Block:
        setting, size = parameters.weights.setting, self._size
        inner = setting("intermediate_size")
        output = Linear(parameters, f"{name}.attention.output.dense", size, size)
        attention = self._attention(parameters, f"{name}.attention.self", output)
        feed_forward = FeedForward(
            Linear(parameters, f"{name}.intermediate.dense", size, inner),
            activation(parameters, setting("hidden_act", "gelu")),
            Linear(parameters, f"{name}.output.dense", inner, size),
        )
        residuals = [
            Residual(x, self._norm(parameters, f"{x}.LayerNorm"), parameters.dropout)
            for x in (f"{name}.attention.output", f"{name}.output")
        ]
        return Block(attention, feed_forward, residuals)

    def _attention(self, parameters: Parameters, name: str, output: Linear) -> Attention:
        size, heads = self._size, parameters.weights.setting("num_attention_heads")
        query, key, value = (
            Linear(parameters, f"{name}.{x}", size, size) for x in ("query", "key", "value")
        )
        return Attention(query, key, value, output, heads, size // heads, (size // heads) ** -0.5)

    def _norm(self, parameters: Parameters, name: str) -> Norm:
        epsilon = parameters.weights.setting("layer_norm_eps", 1e-12)
        return Norm(parameters, name, self._size, epsilon)

    def _build_head(self, parameters: Parameters) -> None:
        weights, (pooler, classifier) = parameters.weights, self.head_names
        self._class, self.pooler = paraphrase_class(weights.base), None
        if self._class is None:
            kernel, biases = np.zeros((1, self._size)), np.zeros(1)
        else:
            self.pooler = Linear(parameters, pooler, self._size, self._size)
            self.pooler_activation = self._head_activation(parameters)
            count = len(class_names(weights.base))
            kernel = weights.read(f"{classifier}.weight", count, self._size)
            biases = weights.read(f"{classifier}.bias", count)
        self._classes = parameters.own("classes.weight", kernel)
        self._class_biases = parameters.own("classes.bias", biases)

    def _head_activation(self, parameters: Parameters) -> Activation:
        return tf.tanh


class Roberta(Bert):
    """Reads "<s> source </s> </s> target </s>", and does not mark the sides."""

    marks = ("<s>", "</s>", "</s>", "</s>")
    head_names = ("classifier.dense", "classifier.out_proj")

    def _unused_positions(self, weights: BaseWeights) -> int:
        return int(weights.setting("pad_token_id", 1)) + 1

    def _placed(self, vectors: tf.Tensor, positions: tf.Tensor, in_target: tf.Tensor) -> tf.Tensor:
        return super()._placed(vectors, positions, tf.zeros_like(in_target))
