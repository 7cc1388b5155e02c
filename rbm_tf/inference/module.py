"""The whole model as graphs from raw strings to strings and scores."""

import functools
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from rbm_tf.inference import phrases, reasons
from rbm_tf.inference.checks import with_an_end_mark
from rbm_tf.inference.graphs import GraphName, Graphs
from rbm_tf.inference.lines import by_sentence, sentences_of
from rbm_tf.inference.options import MAX_TEXT_BYTES
from rbm_tf.inference.protection import around_spans
from rbm_tf.inference.request import REQUEST_SPEC, Answers, Request, admit, fits
from rbm_tf.inference.selection import Selection
from rbm_tf.inference.steering import STEERING_SPEC, Steering
from rbm_tf.models.model import Model
from rbm_tf.ops import loops, random
from rbm_tf.ops.backend import Backend
from rbm_tf.ops.chunks import map_in_chunks
from rbm_tf.ops.compilation import graph_function
from rbm_tf.search.beam import Hypotheses, beam_search, length_normalized, pooled
from rbm_tf.search.drawing import tempered_draw
from rbm_tf.search.novelty import copying_costs
from rbm_tf.search.sampling import draw_uniforms, sample
from rbm_tf.text.codecs import degrees
from rbm_tf.text.sequences import Sequences
from rbm_tf.text.spans.protected import Protected
from rbm_tf.text.tokenizer import Tokens, tokenize

_TEXTS = tf.TensorSpec([None], tf.string)

# (a chunk, its protected spans or None, steering=) to its answers.
_Work = Callable[..., Answers]


class ServingModule(Graphs):
    """Validation, the Python API, the command line and the export all run these functions.

    Attributes:
        search, sample: a request to its answers. Each is traced on first use.
        steered_search, steered_sample: the same, with a `Steering` too.
        search_or_sample: the same, as each row's temperature says.
        score: `(sources, targets)` to the evaluator's probabilities, and whether a side was cut.
    """

    def __init__(self, model: Model, backend: Backend, max_work: int | None = None):
        """`max_work` is the most sentences × candidates for one row."""
        super().__init__(model.config, model.names)
        self.model, self._max_work = model, max_work
        self._select = Selection(model) if model.generator else None
        # A search drops finished rows, which XLA cannot do.
        backend = "reference" if backend == "xla" else backend
        self.search, self.sample, self.search_or_sample = (
            graph_function(functools.partial(self._answer, work), [REQUEST_SPEC], backend)
            for work in (self._search, self._sample, self._search_or_sample)
        )
        self.steered_search, self.steered_sample = (
            graph_function(
                functools.partial(self._answer, work), [REQUEST_SPEC, STEERING_SPEC], backend
            )
            for work in (self._search, self._sample)
        )
        self.score = graph_function(self._score_all, [_TEXTS, _TEXTS], backend)

    def graph(self, name: GraphName) -> Callable[..., Any]:
        return getattr(self, name)

    def _answer(self, work: _Work, asked: Request, steering: Steering | None = None) -> Answers:
        """`work(chunk)` for the whole request. A chunk's rows search or sample alike."""
        config = self.model.config
        request, refusal = admit(asked, config.decode)
        width = tf.maximum(tf.reduce_max(request.n), 1)
        protects = config.decode.protect and config.tokens == "words"

        def answer_chunk(chunk: Request) -> Answers:
            steered = functools.partial(work, steering=steering)
            if protects:
                return around_spans(steered, chunk, config.generator.max_source_length)
            return steered(chunk, None)

        def answer(rows: Request) -> Answers:
            kinds = rows.n, rows.beam_size, rows.top_k, tf.bitcast(rows.temperature, tf.int32)
            counts = self.candidate_count(rows.n, rows.temperature > 0, rows.beam_size)
            return map_in_chunks(
                lambda chunk: answer_chunk(chunk).padded(width),
                rows,
                Answers.blank(0, width),
                lengths=tf.strings.length(rows.text),
                groups=tf.raw_ops.UniqueV2(x=tf.stack(kinds, axis=1), axis=[0])[1],
                chunk_sizes=tf.maximum(self.rows_at_once // counts, 1),
            )

        if self._max_work is not None:
            is_light = self._work(request, protects) <= self._max_work
            too_much = reasons.TOO_MUCH_WORK.format(self._max_work)
            refusal = tf.where(is_light | (refusal != ""), refusal, too_much)
            request = request._replace(text=tf.where(is_light, request.text, ""))
        splits = config.decode.by_sentence
        answers = by_sentence(answer, request, protects) if splits else answer(request)
        # Selection saw neither what was hidden, nor a sentence that stayed as typed.
        if protects:
            answers = answers.only(
                phrases.kept(request.keep, request.text, answers.paraphrases), reasons.PHRASE_LOST
            )
        if steering is not None:
            avoids = steering.avoided_in(answers.paraphrases, config.tokens)
            answers = answers.only(avoids, reasons.WORD_TO_AVOID)
        return answers._replace(
            reason=tf.where(refusal == "", answers.reason, refusal),
            truncated=answers.truncated | ~fits(asked.text),
        )

    def _work(self, request: Request, markup: bool) -> tf.Tensor:
        """[batch] each row's sentences × candidates."""
        counts = self.candidate_count(request.n, request.temperature > 0, request.beam_size)
        if not self.model.config.decode.by_sentence:
            return counts
        return counts * tf.cast(sentences_of(request, markup).row_lengths(), tf.int32)

    def _search_or_sample(
        self, request: Request, protected: Protected | None, steering: Steering | None
    ) -> Answers:
        return tf.cond(
            request.temperature[0] > 0,
            lambda: self._sample(request, protected, steering),
            lambda: self._search(request, protected, steering),
        )

    def _search(
        self, request: Request, protected: Protected | None, steering: Steering | None
    ) -> Answers:
        """The `n` best of a beam search, or of two that share the beam."""
        config = self.model.config
        source = self._read(request.text)
        beams = self.candidate_count(request.n[0], False, request.beam_size[0])
        if config.generator.degrees and (spread := config.decode.novelty_spread):
            twice = tf.repeat(tf.range(tf.size(request.text)), 2)
            novelty = tf.reshape(degrees.either_side(request.novelty, spread), [-1])
            found = self._beams(
                loops.gather_rows(source, twice), novelty, (beams + 1) // 2, steering
            )
            candidates = pooled(found, 2)
        else:
            candidates = self._beams(source, request.novelty, beams, steering)
        assert self._select is not None
        return self._select(request, source, candidates, False, protected, steering)

    def _beams(
        self, source: Tokens, novelty: tf.Tensor, beams: tf.Tensor, steering: Steering | None
    ) -> Hypotheses:
        config = self.model.config
        codec, generator = self.model.require_generator()
        encoded = generator.encode(self.model.encode_source(source, novelty))
        return beam_search(
            generator,
            encoded,
            beams,
            config.generator.max_target_length,
            config.decode.length_penalty,
            config.decode.ban_unknown,
            self._novelty(novelty, encoded.source),
            None if steering is None else steering.bans(codec, source),
        )

    def _sample(
        self, request: Request, protected: Protected | None, steering: Steering | None
    ) -> Answers:
        """The first `n` distinct samples, in order of score."""
        config = self.model.config
        generator = self.model.require_generator().network
        source = self._read(request.text)
        keys = random.text_keys(request.seed, request.text)
        encoded = generator.encode_at_random(
            self.model.encode_source(source, request.novelty), keys
        )
        draws = self.candidate_count(request.n[0], True)
        uniforms = draw_uniforms(keys, draws, config.generator.max_target_length)
        draw = tempered_draw(request.temperature[0], request.top_k[0], config.decode.ban_unknown)
        outputs, sentences, choices = sample(generator, encoded, uniforms, draw)

        encoded, novelty = loops.gather_rows(
            (encoded, self._novelty(request.novelty, encoded.source)), sentences
        )
        costs = copying_costs(outputs.ids[:, :-1], outputs.ids[:, 1:], encoded.source.ids, novelty)
        log_probs = tf.concat([generator.teacher_force(encoded, outputs).log_probs, -costs], 1)
        scores = length_normalized(
            tf.reduce_sum(log_probs, axis=1), outputs.lengths, config.decode.length_penalty
        )
        candidates = loops.gather_rows(Hypotheses(outputs.ids, scores), choices)
        assert self._select is not None
        return self._select(request, source, candidates, True, protected, steering)

    def _score_all(self, sources: tf.Tensor, targets: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        tf.debugging.assert_equal(tf.size(sources), tf.size(targets), "a source for each target")
        lengths = tf.strings.length(sources) + tf.strings.length(targets)
        return map_in_chunks(
            lambda pairs: self._score(*pairs),
            (sources, targets),
            (tf.zeros([0]), tf.zeros([0], tf.bool)),
            lengths,
            self.pairs_at_once,
        )

    def _score(self, sources: tf.Tensor, targets: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        evaluator = self.model.require_evaluator()
        max_length = self.model.config.evaluator.max_length
        source, target = (
            self._tokenize(tf.strings.substr(texts, 0, MAX_TEXT_BYTES), max_length)
            for texts in (sources, targets)
        )
        scores = tf.sigmoid(evaluator.network.logits(*map(evaluator.encode, (source, target))))
        is_blank = (source.lengths == 0) | (target.lengths == 0)
        is_cut = evaluator.codec.truncates(source) | evaluator.codec.truncates(target)
        is_cut |= ~fits(sources) | ~fits(targets)
        return tf.where(is_blank, 0.0, scores), is_cut

    def _novelty(self, asked: tf.Tensor, source: Sequences) -> tf.Tensor:
        """[batch, source width]. To finish a word is free, or novelty would misspell names."""
        if self.model.config.generator.degrees:  # it has read the novelty as a tag
            return tf.zeros(tf.shape(source.ids))
        opens_word = self.model.require_generator().codec.opens_word(source)
        return tf.where(opens_word, asked[:, None], 0.0)

    def _read(self, texts: tf.Tensor) -> Tokens:
        config = self.model.config
        texts = with_an_end_mark(texts) if config.decode.checks else texts
        return self._tokenize(texts, config.generator.max_source_length)

    def _tokenize(self, texts: tf.Tensor, max_length: int) -> Tokens:
        return tokenize(texts, max_length, unit=self.model.config.tokens)
