"""How well probabilities tell paraphrases from other pairs."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn import metrics

from rbm_tf.errors import RbmError

THRESHOLD = 0.5


def classification_scores(labels: ArrayLike, probabilities: ArrayLike) -> dict[str, float]:
    """Returns accuracy, balanced_accuracy, f1 and auc, on a scale of 0 to 100.

    `labels` [N] are 1 for a paraphrase and 0 otherwise; `probabilities` [N] of THRESHOLD or more
    predict one. A figure that the labels leave undefined is left out: balanced accuracy and AUC
    need both classes, and F1 needs a paraphrase.
    """
    truth = np.asarray(labels).astype(bool)
    scores = np.asarray(probabilities, np.float64)
    if truth.ndim != 1 or truth.shape != scores.shape:
        raise RbmError(f"labels of shape {truth.shape} do not fit probabilities of {scores.shape}")
    if not np.isfinite(scores).all():
        raise RbmError("the evaluator gave a probability that is not a finite number")
    predicted = scores >= THRESHOLD
    both_classes = truth.any() and not truth.all()
    figures = {}
    if truth.size:
        figures["accuracy"] = metrics.accuracy_score(truth, predicted)
    if both_classes:
        figures["balanced_accuracy"] = metrics.balanced_accuracy_score(truth, predicted)
    if truth.any():
        figures["f1"] = metrics.f1_score(truth, predicted)
    if both_classes:
        figures["auc"] = metrics.roc_auc_score(truth, scores)
    return {name: 100 * float(figure) for name, figure in figures.items()}
