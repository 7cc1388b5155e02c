"""Means, agreement and paired t-tests. A figure that the ratings do not define is None."""

import itertools
from statistics import fmean
from typing import NamedTuple

from scipy.stats import ttest_rel
from sklearn.metrics import cohen_kappa_score

from rbm_tf.evaluation.ratings.key import CRITERIA, SCALE, Item, Key
from rbm_tf.evaluation.ratings.reading import Ratings


class Mean(NamedTuple):
    """A system's mean over the sources for which its output has a rating."""

    system: str
    criterion: str
    sources: int
    mean: float | None


class Agreement(NamedTuple):
    """How many items have two ratings, one and none, and Cohen's kappa over the first of those."""

    criterion: str
    rated_twice: int
    rated_once: int
    unrated: int
    kappa: float | None
    quadratic_kappa: float | None


class Comparison(NamedTuple):
    """A two-sided t-test of `first` minus `second`, paired by source."""

    first: str
    second: str
    criterion: str
    sources: int
    difference: float | None
    t: float | None
    p: float | None


class Progress(NamedTuple):
    """How many of one rater's cells, two for each item, are filled and blank."""

    rater: int
    filled: int
    blank: int


def means(key: Key, ratings: Ratings) -> list[Mean]:
    results = []
    for system, criterion in itertools.product(key.systems, CRITERIA):
        scores = _scores(key, ratings, system, criterion).values()
        results.append(Mean(system, criterion, len(scores), fmean(scores) if scores else None))
    return results


def agreement(key: Key, ratings: Ratings) -> list[Agreement]:
    """An item counts once, however many systems share it."""
    results = []
    for criterion in CRITERIA:
        given = [_given(item, ratings, criterion) for item in key.items]
        unrated, once, twice = ([g for g in given if len(g) == count] for count in range(3))
        kappas = _kappa(twice, None), _kappa(twice, "quadratic")
        results.append(Agreement(criterion, len(twice), len(once), len(unrated), *kappas))
    return results


def comparisons(key: Key, ratings: Ratings) -> list[Comparison]:
    results = []
    for criterion in CRITERIA:
        scores = {system: _scores(key, ratings, system, criterion) for system in key.systems}
        for first, second in itertools.combinations(key.systems, 2):
            shared = [pair for pair in scores[first] if pair in scores[second]]
            a, b = ([scores[system][pair] for pair in shared] for system in (first, second))
            differences = [x - y for x, y in zip(a, b, strict=True)]
            t = p = None
            if len(set(differences)) > 1:  # Exact, since scores are whole numbers or halves.
                test = ttest_rel(a, b)
                t, p = float(test.statistic), float(test.pvalue)
            difference = fmean(differences) if shared else None
            results.append(Comparison(first, second, criterion, len(shared), difference, t, p))
    return results


def progress(key: Key, ratings: Ratings) -> list[Progress]:
    results = []
    for rater in range(1, key.raters + 1):
        cells = [(code, name) in ratings for code, _ in key.sheet(rater) for name in CRITERIA]
        results.append(Progress(rater, cells.count(True), cells.count(False)))
    return results


def _given(item: Item, ratings: Ratings, criterion: str) -> list[int]:
    entries = [(assignment.code, criterion) for assignment in item.assignments]
    return [ratings[entry] for entry in entries if entry in ratings]


def _scores(key: Key, ratings: Ratings, system: str, criterion: str) -> dict[int, float]:
    """By source, the mean of the ratings that the system's output got."""
    return {
        item.pair: fmean(given)
        for item in key.items
        if system in item.systems and (given := _given(item, ratings, criterion))
    }


def _kappa(rated_twice: list[list[int]], weights: str | None) -> float | None:
    # With a single value in use, chance agreement is 1 and kappa is 0/0.
    if len(set(itertools.chain.from_iterable(rated_twice))) < 2:
        return None
    first, second = zip(*rated_twice, strict=True)
    # Without the labels, a value that nobody used would shrink the distances across it.
    return float(cohen_kappa_score(first, second, labels=SCALE, weights=weights))
