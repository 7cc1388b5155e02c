import pytest

from rbm_tf.data.pairs import Pair
from recipe import evaluators, lessons, reading
from tests.recipe.test_marks import answer

SETS = {"One": ["the cat sat on the mat", "we left early"], "Two": ["it is late", "go home now"]}
ANSWERS = {
    "the cat sat on the mat": ["good: a cat", "bad: a dog"],
    "we left early": ["good: we went"],
    "it is late": ["bad: it is soon", "good: time flew"],
    "go home now": [],
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    def answers_of(name, sets):
        return [reading.Answer(title, x, ANSWERS[x]) for title in sets for x in sets[title]]

    monkeypatch.setattr(reading, "answers_of", answers_of)
    reading.draw(tmp_path / "reading", ["ours"], SETS)
    answer(tmp_path / "reading" / "00.sheet", lambda text: "S" if "good:" in text else "M")
    return tmp_path / "reading"


def test_no_answer_counts_against_and_a_harsh_reader_shows(folder):
    lines = reading.score(folder).splitlines()
    copy, ours = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:4])
    assert copy == ["Copy the input", "0 [0, 49]", "0", "0", "100", "0", "100"]
    assert ours[:-1] == ["ours", "50 [15, 85]", "100", "0", "75", "60"]
    assert "0 of 25 sound and 0 of 25 spoiled" in lines[-1]
    assert "ours" not in (folder / "00.sheet").read_text().split()


def test_an_evaluator_is_scored_on_the_outputs_without_the_controls(folder):
    pairs = evaluators.marked_pairs(folder)
    assert sorted(pairs) == sorted(
        Pair(x, y, int("good" in y)) for x, texts in ANSWERS.items() for y in texts
    )
    scores = evaluators.on_marks(lambda _, y: [0.9 if "a " in x else 0.1 for x in y], pairs)
    assert list(scores.values()) == pytest.approx([100 * 2.5 / 6, 50])


def test_minimal_pairs_are_judged_at_the_score_that_passes_most_sound_ones():
    rows = [lessons.MinimalPair("", str(i), str(i - 60), "") for i in range(101)]
    [accepted] = evaluators.on_minimal_pairs(lambda _, y: [*map(float, y)], rows).values()
    assert accepted == pytest.approx(100 * 26 / 101, abs=1)
