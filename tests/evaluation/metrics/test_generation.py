import logging
import math

import pytest

from rbm_tf.errors import RbmError
from rbm_tf.evaluation.metrics.generation import generation_scores


def test_worked_example():
    scores = generation_scores(["a b c d x y"], ["a b c d e"], [["a b c d f e"]])
    # Against the reference 5/5, 3/4, 2/3 and 1/2 of the n-grams match; against the source 4/5,
    # 3/4, 2/3 and 1/2. Both are one word longer than the hypothesis.
    brevity = math.exp(1 - 6 / 5)
    bleu4 = 100 * brevity * (1 / 4) ** 0.25
    self_bleu4 = 100 * brevity * (1 / 5) ** 0.25
    assert scores == pytest.approx(
        {
            "rouge1": 100 * 2 * 5 / (5 + 6),
            "rouge2": 100 * 2 * 3 / (4 + 5),
            "rougeL": 100 * 2 * 5 / (5 + 6),
            "bleu2": 100 * brevity * (3 / 4) ** 0.5,
            "bleu4": bleu4,
            "self_bleu4": self_bleu4,
            "ibleu": 0.8 * bleu4 - 0.2 * self_bleu4,
            "copy_rate": 0,
        }
    )


def test_rouge_is_a_mean_over_rows_and_bleu_pools_them():
    scores = generation_scores(["a b c d", "z"], ["a b c d", "x y"], [["a b c d"], ["p q"]])
    assert scores["rouge1"] == scores["copy_rate"] == 50
    assert scores["bleu2"] == pytest.approx(100 * math.sqrt(4 / 6 * 3 / 4))


def test_rouge_l_minds_order():
    scores = generation_scores(["s"], ["c a b"], [["a b c"]])
    assert (scores["rouge1"], scores["rougeL"]) == pytest.approx((100, 200 / 3))


def test_punctuation_and_other_scripts_count_and_nothing_is_stemmed():
    scores = generation_scores(["s"], ["太阳 почему ? running"], [["太阳 почему ? run"]])
    assert scores["rouge1"] == pytest.approx(75)


def test_rows_may_have_different_numbers_of_references():
    hypotheses = ["a b c d", "e f g h"]
    scores = generation_scores(hypotheses, hypotheses, [["x y", "a b c d"], ["e f g h"]])
    assert scores["rouge2"] == scores["bleu4"] == scores["self_bleu4"] == 100


def test_a_missing_second_reference_is_not_an_empty_one():
    # An empty reference would be the closest in length to "e f", and lift the brevity penalty.
    references = [["a b", "x y"], ["e f g h i j"]]
    scores = generation_scores(["s", "s"], ["a b", "e f"], references)
    assert scores["bleu2"] == pytest.approx(100 * math.exp(1 - 8 / 4))


def test_empty_hypotheses_score_zero():
    assert set(generation_scores(["a b", "c"], ["", ""], [["a b"], ["d"]]).values()) == {0}


def test_tokenised_text_draws_no_warning(caplog):
    text = ["it is ."] * 120
    with caplog.at_level(logging.INFO):
        generation_scores(text, text, [[line] for line in text])
    assert not caplog.records


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ((["a"], ["a", "b"], [["a"]]), "2 hypotheses against 1 sources"),
        (([], [], []), "no sentences"),
        ((["a"], ["a"], [[]]), "at least one reference"),
        ((["a"], ["a"], ["a b"]), "a list"),
    ],
)
def test_rows_that_do_not_fit(rows, message):
    with pytest.raises(RbmError, match=message):
        generation_scores(*rows)
