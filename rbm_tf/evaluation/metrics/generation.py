"""ROUGE, BLEU and measures of copying, for text that is already tokenised."""

from collections.abc import Sequence
from itertools import zip_longest
from statistics import fmean
from typing import TypeVar

import numpy as np
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import BLEU

from rbm_tf.errors import RbmError

Scores = TypeVar("Scores", float, np.ndarray)

IBLEU_ALPHA = 0.8
_ROUGE_TYPES = ("rouge1", "rouge2", "rougeL")


def generation_scores(
    sources: Sequence[str],
    hypotheses: Sequence[str],
    references: Sequence[Sequence[str]],
) -> dict[str, float]:
    """Scores one hypothesis for each source, on a scale of 0 to 100.

    Every text is tokens joined by spaces, and `references[i]` lists the references of row i.
    docs/evaluation.md defines the measures.
    """
    check_rows(sources, hypotheses, references)
    bleu4 = _bleu(hypotheses, references, order=4)
    self_bleu4 = _bleu(hypotheses, [[source] for source in sources], order=4)
    copies = [h.split() == s.split() for h, s in zip(hypotheses, sources, strict=True)]
    return {
        **{name: fmean(rows) for name, rows in rouge_by_row(hypotheses, references).items()},
        "bleu2": _bleu(hypotheses, references, order=2),
        "bleu4": bleu4,
        "self_bleu4": self_bleu4,
        "ibleu": ibleu(bleu4, self_bleu4),
        "copy_rate": 100 * fmean(copies),
    }


def rouge_by_row(
    hypotheses: Sequence[str], references: Sequence[Sequence[str]]
) -> dict[str, list[float]]:
    """Each row's F1 against its best reference, from 0 to 100."""
    scorer = RougeScorer(_ROUGE_TYPES, tokenizer=_WhitespaceTokenizer())
    rows = [scorer.score_multi(r, h) for r, h in zip(references, hypotheses, strict=True)]
    return {name: [100 * row[name].fmeasure for row in rows] for name in _ROUGE_TYPES}


def ibleu(bleu: Scores, self_bleu: Scores) -> Scores:
    return IBLEU_ALPHA * bleu - (1 - IBLEU_ALPHA) * self_bleu


def check_rows(
    sources: Sequence[str], hypotheses: Sequence[str], references: Sequence[Sequence[str]]
) -> None:
    """Raises unless there are rows, each with a source, a hypothesis and some references."""
    if not len(sources) == len(hypotheses) == len(references):
        raise RbmError(
            f"cannot score {len(hypotheses)} hypotheses against "
            f"{len(sources)} sources and {len(references)} lists of references"
        )
    if not sources:
        raise RbmError("there are no sentences to score")
    # A bare string would be read as one reference for each of its characters.
    if any(isinstance(row, str) or not row for row in references):
        raise RbmError("each row needs a list of at least one reference")


class _WhitespaceTokenizer:
    """Replaces rouge-score's own, which drops all but ASCII letters and digits."""

    def tokenize(self, text: str) -> list[str]:
        return text.split()


def _bleu(hypotheses: Sequence[str], references: Sequence[Sequence[str]], order: int) -> float:
    # sacrebleu takes a stream for each k-th reference, with None where a row has fewer.
    streams = list(zip_longest(*references))
    # `force` silences its warning that the text looks tokenised.
    bleu = BLEU(tokenize="none", force=True, max_ngram_order=order)
    # A perfect match comes out as 100.00000000000004.
    return min(bleu.corpus_score(hypotheses, streams).score, 100.0)
