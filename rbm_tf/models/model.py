"""A model in memory: each network with its own codec."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import keras
import tensorflow as tf

from rbm_tf.config.settings import PARTS, Config, Part
from rbm_tf.errors import RbmError
from rbm_tf.models.evaluators.evaluator import Evaluator
from rbm_tf.models.generators.generator import Generator
from rbm_tf.models.pretrained.base import Base
from rbm_tf.models.pretrained.parameters import BaseWeights
from rbm_tf.ops.chunks import map_in_chunks
from rbm_tf.ops.compilation import compiled, needs_static_shapes
from rbm_tf.ops.loops import gather_rows
from rbm_tf.text.codecs import degrees
from rbm_tf.text.codecs.codec import Candidates, EvaluatorCodec, GeneratorCodec
from rbm_tf.text.sequences import Sequences
from rbm_tf.text.tokenizer import Text, Tokens


def lacking(part: Part) -> RbmError:
    stage = "pretrain" if part == "generator" else "fit_evaluator"
    return RbmError(f"this model has no {part}; train one with the stage {stage}")


class GeneratorPart(NamedTuple):
    codec: GeneratorCodec
    network: Generator


class EvaluatorPart(NamedTuple):
    codec: EvaluatorCodec
    network: Evaluator

    def encode(self, text: Text) -> Sequences:
        ids = self.codec.encode(text)
        # XLA compiles again for every new width.
        if needs_static_shapes() and self.codec.max_length:
            return ids.with_width(self.codec.max_length)
        return ids

    def prepare(self, source: Text) -> Callable[[Candidates], tf.Tensor]:
        """Reads the sources once, and returns what gives M_φ(X, Ŷ) [rows] for their candidates."""
        score = self.prepare_ids(self.encode(source))
        return lambda candidates: score(candidates.sentences, self.encode(candidates))

    def prepare_ids(self, source: Sequences) -> Callable[[tf.Tensor, Sequences], tf.Tensor]:
        """The same on ids, given with each target's source [rows]."""
        sources = compiled(self.network.read)(source)

        def score(sentences: tf.Tensor, targets: Sequences) -> tf.Tensor:
            read = self.network.read(targets)
            return tf.sigmoid(self.network.match(gather_rows(sources, sentences), read))

        def score_chunk(chunk: tuple[tf.Tensor, Sequences]) -> tf.Tensor:
            sentences, (ids, lengths) = chunk
            return score(sentences, Sequences(ids[:, : tf.maximum(lengths[-1], 1)], lengths))

        if needs_static_shapes():
            return compiled(score)
        size = self.network.pairs_at_once
        return lambda sentences, targets: map_in_chunks(
            score_chunk, (sentences, targets), tf.zeros([0]), targets.lengths, size
        )


@dataclasses.dataclass
class Model:
    """A directory may hold either part alone."""

    config: Config
    generator: GeneratorPart | None = None
    evaluator: EvaluatorPart | None = None

    def __post_init__(self) -> None:
        if keras.backend.backend() != "tensorflow":
            raise RbmError(
                f"Keras runs on {keras.backend.backend()} here; set KERAS_BACKEND=tensorflow"
            )

    def require_generator(self) -> GeneratorPart:
        if self.generator is None:
            raise lacking("generator")
        return self.generator

    def require_evaluator(self) -> EvaluatorPart:
        if self.evaluator is None:
            raise lacking("evaluator")
        return self.evaluator

    @property
    def parts(self) -> list[GeneratorPart | EvaluatorPart]:
        return [part for part in (self.generator, self.evaluator) if part]

    def encode_source(self, source: Tokens, novelty: tf.Tensor | None = None) -> Sequences:
        """The generator's ids. It may read `novelty` [batch], by default the model's own."""
        codec = self.require_generator().codec
        if novelty is None:
            novelty = tf.fill(tf.shape(source.lengths), self.config.decode.novelty)
        return codec.tagged(codec.encode_source(source), novelty)

    def encode_pairs(self, source: Tokens, target: Tokens) -> tuple[Sequences, Sequences]:
        """Both sides in the generator's ids, the source asking for just the target's change."""
        codec, settings = self.require_generator().codec, self.config.generator
        novelty = degrees.change(source, target) if settings.degrees else None
        ids = codec.encode_target(target, source, settings.max_target_length)
        return self.encode_source(source, novelty), ids

    @property
    def names(self) -> list[Part]:
        return [part for part in PARTS if getattr(self, part)]

    def base(self, part: Part) -> Base | None:
        """The pretrained model under that network, if there is one."""
        weights = getattr(self.network(part), "base_weights", None)
        return weights.base if isinstance(weights, BaseWeights) else None

    def network(self, part: Part) -> keras.layers.Layer:
        held = self.require_generator() if part == "generator" else self.require_evaluator()
        return held.network
