"""What the stages that train the generator share: its likelihood, scores and pictures."""

import math
from collections.abc import Sequence

import tensorflow as tf

from rbm_tf.config import StageConfig
from rbm_tf.data.batches import Batch
from rbm_tf.data.pairs import Pair
from rbm_tf.metrics.generation import generation_scores
from rbm_tf.search.teacher_forcing import Forced, teacher_force
from rbm_tf.serving.paraphraser import Paraphraser, best_texts
from rbm_tf.storage.model import Model
from rbm_tf.text.tokenizer import Tokens, join_words, to_strings
from rbm_tf.text.vocabulary import Sequences
from rbm_tf.training.heatmaps import attention_map
from rbm_tf.training.learner import Metrics
from rbm_tf.training.stage import Stage
from rbm_tf.training.summaries import Summaries

SAMPLE_ROWS = 8
_ATTENTION_MAPS = 3


class GeneratorStage(Stage):
    part = "generator"

    def __init__(
        self, model: Model, settings: StageConfig, train: Sequence[Pair], validation: Sequence[Pair]
    ):
        sizes = model.config.generator
        max_lengths = sizes.max_source_length, sizes.max_target_length
        super().__init__(model, settings, train, validation, max_lengths)
        self.vocabulary, self.generator = model.require_generator()
        self.max_length = sizes.max_target_length
        self._paraphraser = Paraphraser(_unfiltered(model), self.backend, warn_of_cuts=False)
        self._read_references = self.graph(self.reference_details)
        self._decoded: list[str] = []

    def encode_pairs(self, batch: Batch) -> tuple[Sequences, Sequences]:
        """The ids of the sources and of the references."""
        source = self.vocabulary.encode_source(batch.source)
        return source, self.vocabulary.encode_target(batch.target, batch.source, self.max_length)

    def validate(self) -> dict[str, float]:
        """The references' likelihood, and the scores of the generator's own best outputs."""
        totals = self.over_validation(lambda batch: self._read_references(batch)[0])
        loss = -float(totals["log_prob"].sum() / totals["length"].sum())
        sources = [pair.source for pair in self.validation.pairs]
        targets = [pair.target for pair in self.validation.pairs]
        self._decoded = best_texts(self._paraphraser, sources)
        inputs, outputs, references = (
            join_words(texts, self.model.config.tokens)
            for texts in (sources, self._decoded, targets)
        )
        scores = generation_scores(inputs, outputs, [[text] for text in references])
        return {"loss": loss, "perplexity": math.exp(min(loss, 50)), **scores}

    def illustrate(self, summaries: Summaries, step: int) -> None:
        shown = zip(self.validation.pairs[:SAMPLE_ROWS], self._decoded, strict=False)
        rows = [(pair.source, output, pair.target) for pair, output in shown]
        summaries.table("paraphrases", ("Source", "Paraphrase", "Reference"), rows, step)
        if not self.generator.attends:
            return

        batch = self.first_validation_pairs(_ATTENTION_MAPS)
        _, target, forced = self._read_references(batch)
        attention, copying = (
            tf.exp(forced.log_attention).numpy(),
            tf.sigmoid(-forced.switch).numpy(),
        )
        maps = []
        for row, words in enumerate(self.words_of(target, batch.source)):
            source = to_strings(batch.source.words[row, : batch.source.lengths[row]])
            weights = attention[row, : len(words), : len(source)]
            maps.append(attention_map(source, words, weights, copying[row, : len(words)]))
        summaries.images("attention", maps, step)

    def words_of(self, outputs: Sequences, source: Tokens) -> list[list[str]]:
        """Each row's words, END included."""
        words = self.vocabulary.decode(outputs.ids, source.words)
        return [to_strings(words[row, :length]) for row, length in enumerate(outputs.lengths)]

    def reference_details(self, batch: Batch) -> tuple[Metrics, Sequences, Forced]:
        source, target = self.encode_pairs(batch)
        encoded, divergence = self.generator.encode_pair(source, target)
        forced = teacher_force(self.generator, encoded, target)
        log_prob = tf.reduce_sum(forced.log_probs, axis=1)
        if divergence is not None:
            log_prob -= divergence
        return {"log_prob": log_prob, "length": target.lengths}, target, forced


def _unfiltered(model: Model) -> Model:
    """A source with no answer is scored as a copy, so a generator that fails every check would
    score well. And an evaluator may be untrained or changing."""
    plain = {"checks": False, "by_sentence": False, "novelty": 0.0, "min_score": 0.0}
    decode = model.config.decode.model_copy(update=plain)
    return Model(model.config.model_copy(update={"decode": decode}), model.generator)


def mean_over_words(values: tf.Tensor, sequences: Sequences) -> tf.Tensor:
    """The mean of `values` [batch, width] over the positions that are not padding."""
    total = tf.reduce_sum(tf.where(sequences.mask, values, 0.0))
    return total / tf.cast(tf.reduce_sum(sequences.lengths), tf.float32)
