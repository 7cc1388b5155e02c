import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rbm_tf.data.corruptions import Corrupter, hard_negatives
from rbm_tf.data.pairs import Pair, sentence_key
from rbm_tf.data.synthetic import synthetic_pairs

CORPUS = ["can I fly to Oslo", "can I fly from Lima"] * 3 + ["kites"]


def outcomes(kind, text):
    corrupter = Corrupter([*CORPUS, text], random.Random(0))
    return {corrupter.corrupt(kind, text) for _ in range(300)} - {None}


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("shuffled", "fly home?", {"home fly?"}),
        ("repeated", "go on.", {"go go on.", "go on on.", "go on go.", "go on go on."}),
        ("clause dropped", "can I fly to Rome from Lima?", {"can I fly?", "can I fly from Lima?"}),
        ("negated", "can I fly?", {"can't I fly?", "can I not fly?", "can I never fly?"}),
        ("negated", "I won’t fly", {"I will fly"}),
        ("negated", "I fly", {"I don't fly", "I never fly"}),
        ("name or number changed", "Fly to Oslo, I say", {"Fly to Lima, I say"}),
        ("name or number changed", "pay $5", {f"pay ${digit}" for digit in "012346789"}),
        ("rare word changed", "I fly planes", {"I fly kites"}),
        ("names swapped", "from Oslo to Lima?", {"from Lima to Oslo?"}),
        ("names swapped", "see Oslo and Lima", set()),
        ("question changed", "fly me home", set()),
        (
            "question changed",
            "how can I?",
            {"can I?", "why can I?", "when can I?", "where can I?", "who can I?"},
        ),
    ],
)
def test_each_kind(kind, text, expected):
    assert outcomes(kind, text) == expected


def test_the_share_and_the_seed_decide_the_negatives_and_none_is_a_paraphrase():
    pairs = synthetic_pairs(400, seed=1)
    made = hard_negatives(pairs, 2, seed=1)
    assert made == hard_negatives(pairs, 2, seed=1) != hard_negatives(pairs, 2, seed=2)
    negatives = [pair for pair in made if pair.label == 0]
    assert 350 < len(negatives) <= 400
    assert {pair.source == pair.target for pair in made if pair.label == 1} == {True}
    known = {tuple(map(sentence_key, pair[:2])) for pair in pairs if pair.label}
    assert not known & {tuple(map(sentence_key, pair[:2])) for pair in negatives}
    assert hard_negatives(pairs, 0, seed=1) == []


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(["Bo", "is", "not", "n't", "5", "?", ",", "how", "好"]), min_size=1)
)
def test_any_text_can_be_corrupted(words):
    text = " ".join(words)
    made = hard_negatives([Pair(text, text, 1)], 8, seed=0)
    assert all(pair.target.strip() and pair.source == text for pair in made)
