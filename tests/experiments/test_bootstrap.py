import numpy as np
import pytest

from experiments import bootstrap
from experiments.tables import verdict
from rbm_tf.evaluation.metrics.generation import generation_scores

SOURCES = ["how far is it to oslo ?", "who made the first car ?", "why is the sky so blue ?"]
OUTPUTS = ["how far away is oslo ?", "who made the first car ?", "what makes the sky blue ?"]
REFERENCES = ["how distant is oslo ?", "who built the first automobile ?", OUTPUTS[2]]


def test_a_resample_scores_as_the_corpus_that_it_stands_for(meteor):
    counts = np.array([[1, 1, 1], [2, 0, 1], [0, 1, 2], [3, 0, 0]])
    found = bootstrap.resampled_scores(SOURCES, OUTPUTS, REFERENCES, counts, meteor)
    for times, scores in zip(counts, found, strict=True):
        sources, outputs, references = (
            np.repeat(texts, times).tolist() for texts in (SOURCES, OUTPUTS, REFERENCES)
        )
        references = [[text] for text in references]
        expected = generation_scores(sources, outputs, references)
        expected["meteor"] = meteor.score(outputs, references)
        assert scores == pytest.approx([expected[name] for name in bootstrap.MEASURES])


def test_the_interval_is_paired_and_near_that_of_the_normal_theory():
    rng = np.random.default_rng(0)
    shared, gain = rng.normal(0, 50, 900), rng.normal(1, 3, 900)
    first, second = (
        (bootstrap.resample_counts(900) @ values / 900)[None, :, None]
        for values in (shared + gain, shared)
    )
    expected = gain.mean() + np.array([-1.96, 1.96]) * gain.std() / 30
    assert bootstrap.difference_interval(first, second)[:, 0] == pytest.approx(expected, abs=0.03)


def test_seeds_that_disagree_widen_the_interval():
    seeds = np.array([-1.0, 1, 3])[:, None, None] * np.ones((3, 1000, 1))
    [low], [high] = bootstrap.difference_interval(seeds, np.zeros((1, 1000, 1)))
    assert low < 0 < 2 < high


@pytest.mark.parametrize(
    ("lows", "expected"),
    [
        ([1, 1, 1, 1, -0.5, -9], "holds"),
        ([1, 1, 1, 1, 1, 1], "holds, and it copies more"),
        ([1, 1, 1, -0.5, 1, 1], "within noise"),
        ([1, 1, -2, 1, 1, 1], "does not hold"),
    ],
)
def test_a_claim_holds_only_in_all_four_measures(lows, expected):
    assert verdict(np.array([lows, np.add(lows, 1)])) == expected
