"""All ratings here are synthetic, and the expected figures are worked in the comments."""

import json
import math

import pytest

from rbm_tf.data.pairs import Pair
from rbm_tf.evaluation.ratings.design import design_study
from rbm_tf.evaluation.ratings.report import Report

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def report_of(system, reference, outputs=("a", "b", "c")):
    """Each list has the two raters' relevance for three sources. Fluency stays blank."""
    pairs = [Pair(f"source {i}", f"target {i}", 1) for i in range(3)]
    key, ratings = design_study(pairs, {"system": outputs}, 3, 2, seed=0), {}
    for item in key.items:
        given = (system if "system" in item.systems else reference)[item.pair - 1]
        for assignment, rating in zip(item.assignments, given, strict=True):
            if rating:
                ratings[assignment.code, "relevance"] = rating
    return Report.measure(key, ratings)


def test_figures_match_worked_ones():
    report = report_of([(1, 1), (1, 2), (4, 4)], [(2, 2), (4, 5), (5, 5)])
    assert [m.mean for m in report.means[::2]] == pytest.approx([6.5 / 3, 11.5 / 3])
    # The raters agree on 4 of 6. They use 1, 2, 4, 5 (2, 1, 2, 1) and (1, 2, 1, 2) times, so
    # chance is 8/36, and kappa is (24 - 8) / (36 - 8).
    assert report.agreement[0].kappa == pytest.approx(4 / 7)
    # The mean squared gap is 2/6. By chance it is 63/6 + 75/6 - 2 * 17/6 * 19/6 = 182/36.
    assert report.agreement[0].quadratic_kappa == pytest.approx(1 - 12 / 182)
    # Differences -1, -3, -1 have mean -5/3 and variance 4/3, so t = (-5/3) / (2/3).
    # With two degrees of freedom, p = 1 - |t| / sqrt(2 + t^2).
    assert report.comparisons[0][3:] == pytest.approx((3, -5 / 3, -2.5, 1 - 2.5 / math.sqrt(8.25)))


def test_blanks_are_left_out_and_pairs_stay_matched():
    report = report_of([(None, None), (2, None), (3, 5)], [(1, 1), (5, 5), (5, 5)])
    assert report.means[0] == ("system", "relevance", 2, 3.0)
    assert report.agreement[0][1:4] == (4, 1, 1)
    # Differences -3, -1 give t = -2. With one degree of freedom, p = 1 - 2 atan|t| / pi.
    assert report.comparisons[0][3:] == pytest.approx((2, -2, -2, 1 - 2 * math.atan(2) / math.pi))
    assert report.raters == [(1, 5, 7), (2, 4, 8)]


def test_a_shared_item_counts_for_both_systems_but_once_for_kappa():
    report = report_of([(5, 4), (1, 1), (2, 2)], [None, (3, 3), (3, 3)], ("target 0", "b", "c"))
    assert [m.mean for m in report.means[::2]] == [2.5, 3.5]
    assert report.agreement[0].rated_twice == 5


@pytest.mark.parametrize("reference", [5, 3])
def test_equal_differences_have_no_t(reference):
    report = report_of([(5, 5)] * 3, [(reference, reference)] * 3)
    assert report.comparisons[0][4:] == (5 - reference, None, None)


def test_the_json_keeps_its_keys_and_undefined_is_never_nan():
    report = report_of([(5, 5)] * 3, [(5, 5)] * 3)
    assert "undefined" in report.to_text() and "nan" not in report.to_text().lower()
    content = json.loads(report.to_json())
    assert " ".join(content) == "format_version means agreement comparisons raters method"
    assert content["means"][1] == {
        "system": "system", "criterion": "fluency", "sources": 0, "mean": None,
    }  # fmt: skip
    assert content["agreement"][0] == {
        "criterion": "relevance", "rated_twice": 6, "rated_once": 0, "unrated": 0,
        "kappa": None, "quadratic_kappa": None,
    }  # fmt: skip
    assert content["comparisons"][1] == {
        "first": "system", "second": "reference", "criterion": "fluency", "sources": 0,
        "difference": None, "t": None, "p": None,
    }  # fmt: skip
    assert content["raters"][0] == {"rater": 1, "filled": 6, "blank": 6}
