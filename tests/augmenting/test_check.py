import math
import re

import pytest

import rbm_tf
from rbm_tf.augmenting import cross_validation
from rbm_tf.augmenting.check import Change, Outcome, bonett_price_interval

# Each example has a word of its own, so nothing but a leak or a paraphrase can teach its label.
ROWS = [(f"about {label}{i}", label) for label in "xy" for i in range(20)]


@pytest.fixture
def fits(monkeypatch):
    """The training and the test examples of each classifier."""
    seen = []

    def record(train, test):
        seen.append((train, test))
        return [True] * len(test)

    monkeypatch.setattr(cross_validation, "are_right", record)
    return seen


def own_words(examples):
    return {word for text, _ in examples for word in re.findall(r"[xy]\d+", text.lower())}


@pytest.mark.parametrize("form", ["marked", "unmarked", "copies", "swaps"])
def test_nothing_of_a_held_out_example_is_in_training(script, fits, form):
    rows = {
        "marked": [{"text": text, "intent": label} for text, label in ROWS]
        + [{"text": f"and {x}", "intent": y, "augmented_from": x} for x, y in ROWS],
        "unmarked": rbm_tf.augment(ROWS, n=1),
        "copies": ROWS + [(f"{x.upper()}?", "xy"[i % 2]) for i, (x, _) in enumerate(ROWS)],
        "swaps": [(f"{y} about [{x.split()[1]}](thing)", y) for x, y in ROWS],
    }[form]
    _, check = rbm_tf.augment(rows, check=True, swap_entities=form == "swaps")
    assert (len(fits), check.overall.tested) == (10, 40)
    assert own_words(x for _, test in fits for x in test) == own_words(ROWS)
    for train, test in fits:
        assert not own_words(train) & own_words(test)
    assert all(len(a) < len(b) for (a, _), (b, _) in zip(fits[::2], fits[1::2], strict=True))
    assert ("earlier run added them: 40" in str(check)) == (form == "marked")


def test_a_held_out_example_has_no_say_in_what_is_dropped(script, fits):
    script["about x0"] = ["y0 indeed"]
    more, _ = rbm_tf.augment(ROWS, check=True, seed=1)
    assert ("y0 indeed", "x") not in more
    tests = [own_words(test) for train, test in fits if ("y0 indeed", "x") in train]
    assert [("y0" in test, "x0" in test) for test in tests] == [(True, False)]


def test_the_folds_keep_to_skipped_labels_and_to_a_share_of_the_target(script, fits):
    rows = ROWS + [(f"on z{i}", "z") for i in range(31)]
    rbm_tf.augment(rows, check=True, target_count=30, skip_labels=["y"])
    for (before, _), (after, _) in zip(fits[::2], fits[1::2], strict=True):
        assert [label for _, label in after[len(before) :]] == ["x"] * 8


def test_rows_that_teach_are_found_to_help_and_rows_that_do_not_are_not(script):
    _, idle = rbm_tf.augment(ROWS, check=True)
    assert idle.overall.verdict == "too small to tell"
    assert "The data is too small to tell" in str(idle)

    for text, label in ROWS:
        script[text] = [f"{text} {label}{(int(text[7:]) + step) % 20}" for step in (1, 2, 3)]
    _, check = rbm_tf.augment(ROWS, check=True)
    assert check.overall.before <= 60 and check.overall.after == 100
    assert 0 < check.overall.low < check.overall.after - check.overall.before < check.overall.high
    assert "The new rows helped: +" in str(check)
    assert [change.tested for change in check.labels.values()] == [20, 20]


@pytest.mark.parametrize(
    ("rows", "tested"),
    [
        (ROWS[:20], 0),
        ([ROWS[0], ROWS[0], ROWS[-1]], 0),
        ([("👍", "x"), ("🙂", "x"), ("👎", "y")], 2),
        (ROWS[18:22], 4),
    ],
)
def test_too_little_data_is_said_to_be(script, rows, tested):
    more, check = rbm_tf.augment(rows, columns=[1, 2], check=True)
    assert more == rbm_tf.augment(rows, columns=[1, 2])
    assert check.overall.tested == tested
    assert "The data is too small to tell" in str(check)


def test_the_command_checks_with_or_without_an_output(rbm, script, tmp_path):
    (tmp_path / "in.csv").write_text("text,label\n" + "".join(f"{x},{y}\n" for x, y in ROWS))
    words = "augment", f"--input={tmp_path / 'in.csv'}"
    status, alone, _ = rbm(*words, "--check")
    assert (status, [path.name for path in tmp_path.iterdir()]) == (0, ["in.csv"])
    assert re.search(r"\| y +\| +20 \|.* [-+][\d.]+ to [-+][\d.]+ \|", alone)
    assert rbm(*words, "--check", f"--output={tmp_path / 'a.csv'}")[1] == alone
    assert alone.startswith(rbm(*words, f"--output={tmp_path / 'b.csv'}")[1])
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()


def test_the_interval_covers_the_true_change_in_95_of_100_samples():
    total, up, down, covered = 40, 0.15, 0.05, 0
    for gained in range(total + 1):
        for lost in range(total + 1 - gained):
            ways = math.comb(total, gained) * math.comb(total - gained, lost)
            chance = ways * up**gained * down**lost * (1 - up - down) ** (total - gained - lost)
            low, high = bonett_price_interval(gained, lost, total)
            covered += chance * (low <= up - down <= high)
    assert 0.95 <= covered < 0.98


@pytest.mark.parametrize(
    ("gained", "lost", "same", "verdict"),
    [
        (20, 2, 100, "better"),
        (2, 20, 100, "worse"),
        (5, 5, 2000, "no real change"),
        (0, 0, 40, "too small to tell"),
        (9, 0, 0, "too small to tell"),
    ],
)
def test_verdicts(gained, lost, same, verdict):
    pairs = [(False, True)] * gained + [(True, False)] * lost + [(True, True)] * same
    assert Change.of([Outcome("x", *pair) for pair in pairs], fewest=10).verdict == verdict
