"""Validates and pictures the generator, for the stages that train it."""

import math

import tensorflow as tf

from rbm_tf.data.batches import Batch
from rbm_tf.evaluation.metrics.generation import generation_scores
from rbm_tf.inference.paraphraser import Paraphraser, best_texts
from rbm_tf.models.generators.generator import Forced
from rbm_tf.models.model import Model
from rbm_tf.text.sequences import Sequences
from rbm_tf.text.tokenizer import Tokens, join_words, to_strings
from rbm_tf.training.engine.heatmaps import attention_map
from rbm_tf.training.engine.learner import Metrics
from rbm_tf.training.engine.stage import Stage
from rbm_tf.training.engine.summaries import Summaries

SAMPLE_ROWS = 8
_ATTENTION_MAPS = 3


class GeneratorMonitor:
    def __init__(self, stage: Stage):
        self._stage, self._config = stage, stage.model.config
        self._codec, self._generator = stage.model.require_generator()
        self._paraphraser = Paraphraser(_unfiltered(stage.model), stage.backend, warn_of_cuts=False)
        self._read_references = stage.graph(self.reference_details)
        self._decoded: list[str] = []

    def validate(self) -> dict[str, float]:
        """The references' likelihood, and the scores of the generator's own best outputs."""
        totals = self._stage.over_validation(lambda batch: self._read_references(batch)[0])
        loss = -float(totals["log_prob"].sum() / totals["length"].sum())
        sources, targets, _ = zip(*self._stage.validation.pairs, strict=True)
        self._decoded = best_texts(self._paraphraser, sources)
        inputs, outputs, references = (
            join_words(texts, self._config.tokens) for texts in (sources, self._decoded, targets)
        )
        scores = generation_scores(inputs, outputs, [[text] for text in references])
        return {"loss": loss, "perplexity": math.exp(min(loss, 50)), **scores}

    def illustrate(self, summaries: Summaries, step: int) -> None:
        shown = zip(self._stage.validation.pairs[:SAMPLE_ROWS], self._decoded, strict=False)
        rows = [(pair.source, output, pair.target) for pair, output in shown]
        summaries.table("paraphrases", ("Source", "Paraphrase", "Reference"), rows, step)

        batch = self._stage.first_validation_pairs(_ATTENTION_MAPS)
        _, pairs, (_, attention, copying) = self._read_references(batch)
        if attention is None:
            return
        sides = zip(*(self.labels(side, batch.source) for side in pairs), strict=True)
        maps = [
            attention_map(source, target, attention[row], None if copying is None else copying[row])
            for row, (source, target) in enumerate(sides)
        ]
        summaries.images("attention", maps, step)

    def labels(self, sequences: Sequences, source: Tokens) -> list[list[str]]:
        """A name for each id of each row, END included."""
        names = self._codec.labels(sequences.ids, source)
        return [to_strings(names[row, :length]) for row, length in enumerate(sequences.lengths)]

    def reference_details(
        self, batch: Batch
    ) -> tuple[Metrics, tuple[Sequences, Sequences], Forced]:
        source, target = self._stage.model.encode_pairs(batch.source, batch.target)
        encoded, divergence = self._generator.encode_pair(source, target)
        forced = self._generator.teacher_force(encoded, target)
        log_prob = tf.reduce_sum(forced.log_probs, axis=1)
        if divergence is not None:
            log_prob -= divergence
        return {"log_prob": log_prob, "length": target.lengths}, (source, target), forced


def _unfiltered(model: Model) -> Model:
    """A source with no answer is scored as a copy, so a generator that fails every check would
    score well. And an evaluator may be untrained or changing."""
    plain = {"checks": False, "by_sentence": False, "min_score": 0.0}
    plain |= {"novelty_spread": 0.0, "change_weight": 0.0}
    if not model.config.generator.degrees:
        plain["novelty"] = 0.0
    decode = model.config.decode.model_copy(update=plain)
    return Model(model.config.model_copy(update={"decode": decode}), model.generator)
