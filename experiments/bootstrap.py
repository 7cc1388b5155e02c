"""Scores on resampled test sets. Every system gets the same ones, so any two can be paired."""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics import BLEU

from rbm_tf.evaluation.metrics.generation import ibleu, rouge_by_row
from rbm_tf.evaluation.metrics.meteor import Meteor

MEASURES = ("rouge1", "rouge2", "bleu2", "meteor", "self_bleu4", "ibleu")
RESAMPLES = 1000


def resample_counts(rows: int) -> np.ndarray:
    """[resamples, rows] how often each test row is drawn."""
    # The legacy generator, as NumPy promises that its stream never changes.
    drawn = np.random.RandomState(0).randint(rows, size=(RESAMPLES, rows))
    return np.stack([np.bincount(sample, minlength=rows) for sample in drawn])


def resampled_scores(
    sources: Sequence[str],
    outputs: Sequence[str],
    references: Sequence[str],
    counts: np.ndarray,
    meteor: Meteor,
) -> np.ndarray:
    """[resamples, measures] for tokenised texts, each row taken as often as `counts` says."""
    in_lists = [[reference] for reference in references]
    scores = {
        name: counts @ values / counts.sum(axis=1)
        for name, values in rouge_by_row(outputs, in_lists).items()
    }
    against_references = counts @ _ngram_counts(outputs, references)
    scores["bleu2"] = _bleu(against_references, order=2)
    scores["self_bleu4"] = _bleu(counts @ _ngram_counts(outputs, sources), order=4)
    scores["ibleu"] = ibleu(_bleu(against_references, order=4), scores["self_bleu4"])
    scores["meteor"] = meteor.weighted_scores(outputs, in_lists, counts)
    return np.stack([scores[name] for name in MEASURES], axis=1)


def difference_interval(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """[2, measures] the 95% interval of first − second, each [seeds, resamples, measures].

    Seeds are resampled along with the test set.
    """
    rng = np.random.RandomState(1)

    def mean_of_drawn_seeds(scores: np.ndarray) -> np.ndarray:
        seeds, resamples, _ = scores.shape
        drawn = rng.randint(seeds, size=(seeds, resamples))
        return scores[drawn, np.arange(resamples)].mean(axis=0)

    return np.percentile(mean_of_drawn_seeds(first) - mean_of_drawn_seeds(second), [2.5, 97.5], 0)


def _ngram_counts(outputs: Sequence[str], references: Sequence[str]) -> np.ndarray:
    """[rows, 10]: the matches and the totals of four orders, and the two lengths."""
    bleu = BLEU(tokenize="none", force=True, effective_order=True)
    scores = (bleu.sentence_score(o, [r]) for o, r in zip(outputs, references, strict=True))
    return np.array([[*x.counts, *x.totals, x.sys_len, x.ref_len] for x in scores])


def _bleu(totals: np.ndarray, order: int) -> np.ndarray:
    scores = (
        BLEU.compute_bleu(row[:order], row[4:][:order], row[8], row[9], "exp", None, False, order)
        for row in totals.tolist()
    )
    return np.array([bleu.score for bleu in scores])
