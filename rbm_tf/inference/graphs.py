"""A model's serving graphs, whether they are traced now or were kept from an earlier run."""

import abc
from collections.abc import Callable, Collection
from typing import Any, Literal

import tensorflow as tf

from rbm_tf.config.settings import Config, Part
from rbm_tf.inference.options import Options
from rbm_tf.inference.request import Answers, Request
from rbm_tf.inference.steering import Steering

GraphName = Literal["search", "sample", "steered_search", "steered_sample", "score"]

# Enough rows for matrix products to run near their peak, and few enough to bound memory.
ROWS_AT_ONCE = 512
# Each of a Transformer's rows holds far more, and makes far larger products.
_PRETRAINED_ROWS_AT_ONCE = 128
_PRETRAINED_PAIRS_AT_ONCE = 32
# Samples repeat each other and the input, so more are drawn than were asked for.
_DRAWS_PER_PARAPHRASE = 4
# The checks throw away about as many candidates as they keep.
_BEAMS_PER_CHECKED_PARAPHRASE = 2


class Graphs(abc.ABC):
    def __init__(self, config: Config, parts: Collection[Part]):
        self.config, self.parts = config, parts
        self.rows_at_once = (
            _PRETRAINED_ROWS_AT_ONCE if config.generator.pretrained else ROWS_AT_ONCE
        )
        self.pairs_at_once = _PRETRAINED_PAIRS_AT_ONCE if config.evaluator.pretrained else 256

    @abc.abstractmethod
    def graph(self, name: GraphName) -> Callable[..., Any]:
        """The function of `ServingModule` that has this name."""

    def answer(self, text: tf.Tensor, options: Options, keep: tf.Tensor | str = "") -> Answers:
        """For rows that share their options. Only a call that steers pays for steering."""
        request = Request.of(text, keep=keep, **options.for_request())
        if not (options.avoid or options.length):
            return Answers(*self.graph("sample" if options.sample else "search")(request))
        steered = self.graph("steered_sample" if options.sample else "steered_search")
        return Answers(*steered(request, Steering.of(options)))

    def candidate_count(
        self, n: tf.Tensor | int, samples: tf.Tensor | bool, beam_size: tf.Tensor | int = 0
    ) -> tf.Tensor:
        """The draws for `n` answers; or the beam size, widened to hold them and the copy."""
        decode = self.config.decode
        needed = n * (_BEAMS_PER_CHECKED_PARAPHRASE if decode.checks else 1) + decode.skip_copies
        beams = tf.maximum(tf.where(beam_size > 0, beam_size, decode.beam_size), needed)
        return tf.where(samples, n * _DRAWS_PER_PARAPHRASE, beams)
