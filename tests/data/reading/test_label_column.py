import pytest

from rbm_tf.errors import RbmError


def rows(title, values):
    body = [[f"Where is gate {i}?", f"How do I find gate {i}?", x] for i, x in enumerate(values)]
    return [["source", "target", title], *body] if title else body


def labels(pairs):
    return [pair.label for pair in pairs]


@pytest.mark.parametrize("title", ["valid", "label", None])
@pytest.mark.parametrize("marks", [("✓", "✗"), ("✅", "❌"), ("👍🏽", "👎")])
def test_ticks_are_labels(read, title, marks):
    assert labels(read(rows(title, marks * 2))) == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("title", "yes", "no"),
    [
        ("kind", "entailment", "contradiction"),
        ("category", "ENTAILMENT", "neutral"),
        (None, "entailment", "not_entailment"),
        ("Ann's view", "good", "bad"),
        ("mark", "★★★", "★"),
        ("mark", "+", "-"),
        ("relation", "E", "C"),
        ("humanJudgment", "high", "low"),
    ],
)
def test_classes_are_asked_about(read, title, yes, no):
    with pytest.raises(RbmError, match=r"column 3.*--labels=YES:NO"):
        read(rows(title, [yes, no]))
    assert labels(read(rows(title, [yes, no]), labels=((yes,), (no,)))) == [1, 0]


@pytest.mark.parametrize(
    ("title", "values", "threshold"),
    [
        (None, [4.0, 0.4, 3.9], 4),
        (None, ["４．５", 0.4, 3.9], 4),
        (None, [90, 12, 55], 80),
        ("label", ["4,5", "0,2", "1"], 4),
        ("avg", [0.93, -0.1, 0.5], 0.8),
        ("Ann", [5, 2, 3], 4),
        ("human_score", ["95%", "20%", "50%"], 80),
        ("sim", ["5/5", "0/5", "3/5"], 4),
    ],
)
def test_scores_need_a_threshold(read, title, values, threshold):
    with pytest.raises(RbmError, match="--threshold"):
        read(rows(title, values))
    assert labels(read(rows(title, [*values, ""]), threshold=threshold)) == [1, 0, 0]


def test_a_threshold_picks_the_scores_and_leaves_a_file_of_0_and_1_alone(read):
    header, *body = rows("score", [4.5, 1.5])
    table = [["id", "label", *header], [7, 0, *body[0]], [3, 1, *body[1]]]
    assert labels(read(table)) == [0, 1]
    assert labels(read(table, threshold=4)) == [1, 0]
    assert labels(read(rows("label", [1, 0]), threshold=4)) == [1, 0]


def test_labels_for_another_file_do_not_hide_a_column(read):
    with pytest.raises(RbmError, match="column 3"):
        read(rows("checked", ["yes", "no"]), labels=(("5",), ("0",)))


@pytest.mark.parametrize(
    ("title", "values", "is_named"),
    [
        ("speaker", ["user", "system"] * 3, False),
        ("weight", [0.5, 2.5], False),
        ("pair_id", [5, 2, 3], False),
        ("team", ["red", "blue"] * 3, True),
        ("pivots", [2, 9, 3], True),
        ("other way", ["Which way is it?", "Show me the way."], True),
    ],
)
def test_other_columns_stop_nothing_and_are_named_if_in_doubt(
    read, caplog, title, values, is_named
):
    assert set(labels(read(rows(title, values)))) == {None}
    assert (f"not reading column 3 ({title!r})" in caplog.text) == is_named
    caplog.clear()
    read(rows(title, values), columns=("source", "target"))
    assert not caplog.messages


@pytest.mark.parametrize("title", ["label_id", "Unnamed: 2"])
def test_labels_under_a_name_like_an_ids_are_not_ignored(read, title):
    with pytest.raises(RbmError, match="cannot tell whether column 3"):
        read(rows(title, [1, 0, 0, 1]))


@pytest.mark.parametrize("title", ["annotation_id", "priority", "edit_distance"])
def test_numbers_that_say_nothing_of_meaning_are_ignored(read, title):
    assert labels(read(rows(title, [2, 2, 5, 3]))) == [None] * 4
