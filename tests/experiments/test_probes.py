import random
import re
from itertools import pairwise

import pytest

from experiments.probes import KINDS, PLACES

RICH = "How can I ship 12 bicycles from Lisbon to New Orleans without paying any duty?"


def outputs(kind, sentence):
    return {KINDS[kind](sentence, random.Random(seed)) for seed in range(40)}


def test_the_kinds():
    assert list(KINDS) == [
        "shuffled",
        "repeated",
        "clause dropped",
        "negated",
        "name or number changed",
        "names swapped",
        "question changed",
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_changes_the_sentence_and_depends_only_on_the_rng(kind):
    for seed in range(20):
        output = KINDS[kind](RICH, random.Random(seed))
        assert output not in (None, RICH)
        assert output == KINDS[kind](RICH, random.Random(seed))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("sentence", ["", "  ", "?", "Why?"])
def test_no_kind_applies_to_a_fragment(kind, sentence):
    assert outputs(kind, sentence) == {None}


def test_shuffling_keeps_the_words_and_none_of_their_bigrams():
    words = RICH[:-1].split()
    for output in outputs("shuffled", RICH):
        assert sorted(output[:-1].split()) == sorted(words)
        assert not set(pairwise(output[:-1].split())) & set(pairwise(words))


def test_a_stutter_adds_at_least_two_copies_and_nothing_else():
    for output in outputs("repeated", RICH):
        assert re.sub(r"\b(\w+(?: \w+){0,2})(?: \1){2,3}\b", r"\1", output) == RICH


@pytest.mark.parametrize(
    ("kind", "sentence", "expected"),
    [
        ("clause dropped", "How do I dye wool without using alum?", {"How do I dye wool?"}),
        ("clause dropped", "Who sells the best kites in Accra?", {"Who sells the best kites?"}),
        ("negated", "Why can't my goat sleep?", {"Why can my goat sleep?"}),
        ("negated", "Why won’t my kiln heat up?", {"Why will my kiln heat up?"}),
        ("negated", "Why is my dough not rising?", {"Why is my dough rising?"}),
        ("negated", "Why do herons wade?", {"Why don't herons wade?"}),
        ("negated", "How do I yodel?", {"How do I not yodel?", "How do I never yodel?"}),
        ("names swapped", "Is New York older than Quito?", {"Is Quito older than New York?"}),
        ("names swapped", "Why did Sparta attack Argos?", {"Why did Argos attack Sparta?"}),
        (
            "question changed",
            "Can I dry figs?",
            {"Why should I dry figs?", "When should I dry figs?"},
        ),
        ("question changed", "Why do eels hide?", {"When do eels hide?", "Where do eels hide?"}),
        ("question changed", "Does felt shrink?", {"Why does felt shrink?"}),
    ],
)
def test_what_a_rule_writes(kind, sentence, expected):
    assert outputs(kind, sentence) == expected


def test_a_whole_name_gives_way_to_a_different_one():
    found = outputs("name or number changed", "Where do owls nest in Costa Rica?")
    assert found == {f"Where do owls nest in {place}?" for place in PLACES}
    assert not any("Kenya" in x for x in outputs("name or number changed", "Is it wet in Kenya?"))


@pytest.mark.parametrize("number", ["0", "12", "1987"])
def test_a_number_gives_way_to_a_different_one(number):
    for output in outputs("name or number changed", f"What is odd about {number}?"):
        assert re.fullmatch(r"What is odd about (\d+)\?", output)[1] != number


@pytest.mark.parametrize(
    ("kind", "sentence"),
    [
        ("shuffled", "Why do herons wade?"),
        ("shuffled", "ha ha ha ha ha ha"),
        ("clause dropped", "What do you think happens if bees get wet?"),
        ("clause dropped", "Why do people keep geese when they are so loud?"),
        ("negated", "Isn't basalt heavy?"),
        ("negated", "If it snows, won't the pass close?"),
        ("negated", "How do I tell whether a fig is ripe or not?"),
        ("negated", "Why do herons wade? What makes them wade?"),
        ("name or number changed", "How Can I fold a paper crane?"),
        ("name or number changed", "How To Fold a Paper Crane?"),
        ("name or number changed", "Why is Oslo called Oslo?"),
        ("names swapped", "Are Lima and Quito both capitals?"),
        ("names swapped", "How close is Lima to Quito?"),
        ("names swapped", "How is Danish similar to Swedish?"),
        ("question changed", "Can you name a blue mineral?"),
        ("question changed", "Why do eels migrate, and when?"),
    ],
)
def test_a_rule_declines_where_the_meaning_might_survive(kind, sentence):
    assert outputs(kind, sentence) == {None}
