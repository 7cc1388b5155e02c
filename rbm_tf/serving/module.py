"""The whole model as graphs from raw strings to strings and scores."""

import tensorflow as tf

from rbm_tf.ops import random
from rbm_tf.ops.backend import Backend
from rbm_tf.ops.compilation import graph_function
from rbm_tf.search import loops
from rbm_tf.search.beam import Hypotheses, beam_search, length_normalized
from rbm_tf.search.drawing import tempered_draw
from rbm_tf.search.sampling import draw_uniforms, sample
from rbm_tf.search.teacher_forcing import teacher_force
from rbm_tf.serving.selection import Answers, select
from rbm_tf.storage.model import Model
from rbm_tf.text.tokenizer import Tokens, tokenize

# Samples repeat each other and the input, so more are drawn than were asked for.
DRAWS_PER_PARAPHRASE = 4

_TEXTS = tf.TensorSpec([None], tf.string)
_COUNT = tf.TensorSpec([], tf.int32)


class ServingModule:
    """Validation, the Python API, the command line and the export all run these functions."""

    def __init__(self, model: Model, backend: Backend):
        self.model = model
        # A search drops finished rows, which XLA cannot do.
        backend = "reference" if backend == "xla" else backend
        seed, temperature = tf.TensorSpec([], tf.int64), tf.TensorSpec([], tf.float32)
        self.search = graph_function(self._search, [_TEXTS, _COUNT, _COUNT], backend)
        self.sample = graph_function(
            self._sample, [_TEXTS, _COUNT, seed, temperature, _COUNT], backend
        )
        self.score = graph_function(self._score, [_TEXTS, _TEXTS], backend)

    def beam_width(self, n: int, beam_size: int | None) -> int:
        """The beam size asked for or configured, widened to hold `n` answers and the copy."""
        decode = self.model.config.decode
        return max(beam_size or decode.beam_size, n + decode.skip_copies)

    def _search(self, texts: tf.Tensor, n: tf.Tensor, beam_size: tf.Tensor) -> Answers:
        """The `n` best of a beam search for each of `texts` [batch]."""
        config = self.model.config
        vocabulary, generator = self.model.require_generator()
        source = self._tokenize(texts, config.generator.max_source_length)
        candidates = beam_search(
            generator,
            generator.encode(vocabulary.encode_source(source)),
            beam_size,
            config.generator.max_target_length,
            config.decode.length_penalty,
            config.decode.ban_unknown,
        )
        return select(vocabulary, source, candidates, n, config.decode.skip_copies)

    def _sample(
        self,
        texts: tf.Tensor,
        n: tf.Tensor,
        seed: tf.Tensor,
        temperature: tf.Tensor,
        top_k: tf.Tensor,
    ) -> Answers:
        """The first `n` distinct samples for each of `texts` [batch], in order of score."""
        config = self.model.config
        vocabulary, generator = self.model.require_generator()
        source = self._tokenize(texts, config.generator.max_source_length)
        keys = random.text_keys(seed, texts)
        encoded = generator.encode_at_random(vocabulary.encode_source(source), keys)
        uniforms = draw_uniforms(keys, n * DRAWS_PER_PARAPHRASE, config.generator.max_target_length)
        draw = tempered_draw(temperature, top_k, config.decode.ban_unknown)
        outputs, sentences, choices = sample(generator, encoded, uniforms, draw)
        forced = teacher_force(generator, loops.gather_rows(encoded, sentences), outputs)
        scores = length_normalized(
            tf.reduce_sum(forced.log_probs, axis=1), outputs.lengths, config.decode.length_penalty
        )
        candidates = loops.gather_rows(Hypotheses(outputs.ids, scores), choices)
        return select(vocabulary, source, candidates, n, config.decode.skip_copies)

    def _score(self, sources: tf.Tensor, targets: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The evaluator's probability [batch] for each pair, and whether a side was cut."""
        evaluator = self.model.require_evaluator()
        max_length = self.model.config.evaluator.max_length
        source, target = self._tokenize(sources, max_length), self._tokenize(targets, max_length)
        scores = tf.sigmoid(evaluator.network.logits(*evaluator.encode_pairs(source, target)))
        is_blank = (source.lengths == 0) | (target.lengths == 0)
        return tf.where(is_blank, 0.0, scores), source.truncated | target.truncated

    def _tokenize(self, texts: tf.Tensor, max_length: int) -> Tokens:
        return tokenize(texts, max_length, unit=self.model.config.tokens)
