import random

import pytest

from rbm_tf import RbmError
from rbm_tf.data.pairs import Pair
from rbm_tf.data.splits import Splits
from recipe.failures import new_sentences
from recipe.meanings import draw_pairs, read_meanings, word
from recipe.mixtures import for_evaluator, for_generator
from recipe.teacher import is_even
from recipe.variations import Variations

MEANING = ("<Shut|Close> the gate <|now>.", "The gate must be shut.")
FILLER = [" ".join(a + b + "xx" for a in "abcdefghijklmn" for b in "abcdefghijklmn")]
QUORA = Splits(
    [
        Pair("Who won?", "Who was the winner?", 1),
        Pair("Who lost?", "Why try?", 0),
        Pair("Who won?", "Who came?", 0),
        Pair(FILLER[0], FILLER[0], 1),
    ],
    [Pair("Who came?", "Who arrived?", 1)],
    [Pair("Why try?", "Why make the effort?", 1)],
)


def test_the_shipped_wordings_all_read_and_some_are_held_out():
    train, held_out = read_meanings()
    assert len(train) > 20 * len(held_out) > 0
    assert not set(train) & set(held_out)


def test_an_open_choice_is_named(tmp_path):
    (tmp_path / "bad.txt").write_text("<a|b> c\n<a|b c\n")
    with pytest.raises(RbmError, match=r"bad\.txt: row 2"):
        read_meanings(tmp_path)


def test_every_wording_is_drawn_with_tidy_spaces_and_a_capital():
    rng = random.Random(0)
    assert {word("<|Please> stop <|now>.", rng) for _ in range(50)} == {
        "Stop.",
        "Stop now.",
        "Please stop.",
        "Please stop now.",
    }


def test_pairs_are_distinct_and_never_copies():
    pairs = draw_pairs(MEANING, 12, random.Random(0))
    assert len(set(pairs)) == len(pairs) > 6
    assert all(pair.source != pair.target for pair in pairs)
    assert draw_pairs(("Only this.",), 5, random.Random(0)) == []


def test_a_swapped_word_changes_alike_on_both_sides():
    variations = Variations(FILLER, random.Random(0))
    made = {variations.with_other_words(Pair("Shut gate", "Close gate", 1)) for _ in range(30)}
    assert len(made) > 3
    for source, target, _ in made:
        assert (source.split()[0], target) == ("Shut", source.replace("Shut", "Close"))


def test_joined_pairs_share_their_joint():
    pairs = [Pair("Go.", "Leave.", 1), Pair("It rains.", "It pours.", 1)]
    source, target, _ = Variations(FILLER, random.Random(0)).joined(pairs)
    assert target == source.replace("Go", "Leave").replace("it rains", "it pours") != source


def test_the_generator_learns_no_negative_and_nothing_held_out():
    splits = for_generator(QUORA, QUORA.train, [MEANING], [("<Sit|Rest>.",)])
    sources = {pair.source for pair in splits.train}
    assert "Who won?" in sources
    assert any(pair.target == "Who won?" for pair in splits.train)
    assert not sources & {"Who lost?", "Who came?", "Why try?", "Sit.", "Rest."}
    assert {"Who came?", "Sit."} <= {pair.source for pair in splits.validation}


def test_no_source_of_a_failure_is_in_both_of_the_evaluators_splits():
    attempts = [Pair(f"Source {i}", f"Attempt {j}", j % 2) for i in range(200) for j in range(3)]
    splits = for_evaluator(QUORA, [], attempts)
    train, held_out = ({x.source for x in side if x in attempts} for side in splits[:2])
    assert train and held_out and not train & held_out


def test_failures_come_from_sentences_that_the_generator_has_not_met_and_no_test_holds():
    assert new_sentences(QUORA, [("Go.",)], 2) == ["Who lost?", "Go.", "Go."]


def test_the_teacher_skips_sides_of_very_different_length():
    assert is_even(Pair("a b", "a b c d", 1))
    assert not is_even(Pair("a b c d e f", "a b c d e f g h i j", 1))
