import pytest

from rbm_tf.errors import RbmError
from rbm_tf.evaluation.metrics.classification import classification_scores


def test_worked_example():
    # 2 true positives, 1 false negative, 1 false positive and 1 true negative. Of the 6 pairs of
    # a positive and a negative, 4 are in order and 1 is tied.
    scores = classification_scores([1, 1, 1, 0, 0], [0.9, 0.5, 0.2, 0.5, 0.1])
    assert scores == pytest.approx(
        {"accuracy": 60, "balanced_accuracy": 50 * (2 / 3 + 1 / 2), "f1": 200 / 3, "auc": 75}
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("labels", "probabilities", "expected"),
    [
        ([True, True], [0.9, 0.1], {"accuracy": 50, "f1": 200 / 3}),
        ([0, 0], [0.1, 0.2], {"accuracy": 100}),
        ([1, 0], [0.2, 0.1], {"accuracy": 50, "balanced_accuracy": 50, "f1": 0, "auc": 100}),
        ([], [], {}),
    ],
)
def test_only_undefined_figures_are_left_out(labels, probabilities, expected):
    assert classification_scores(labels, probabilities) == pytest.approx(expected)


@pytest.mark.parametrize("probabilities", [[0.5], [0.5, float("nan")]])
def test_unusable_probabilities(probabilities):
    with pytest.raises(RbmError):
        classification_scores([0, 1], probabilities)
