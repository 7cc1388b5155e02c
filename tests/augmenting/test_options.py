import csv

import pandas as pd
import pytest

import rbm_tf
from rbm_tf import RbmError
from rbm_tf.augmenting.job import Job
from rbm_tf.augmenting.run import augment_file
from rbm_tf.data.pairs import ReadOptions
from rbm_tf.inference.options import Options

ROWS = [("lost my card", "lost"), ("change the pin", "pin"), ("tell a joke", "chat, other")]
RECORDS = [{"text": text, "intent": label} for text, label in ROWS]


@pytest.fixture
def command(rbm, script, tmp_path):
    def run(*flags, rows=ROWS, output=True):
        with (tmp_path / "in.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("text", "intent"), *rows])
        flags += (f"--output={tmp_path / 'out.csv'}",) * output
        return rbm("augment", f"--input={tmp_path / 'in.csv'}", "--n=1", *flags)

    return run


def test_a_reviewer_gets_only_new_rows_with_scores_and_none_of_a_skipped_label(command, tmp_path):
    flags = "--new_only", "--scores", '--skip_labels=pin,"chat, other"', "--target_count=9"
    flags += "--columns=text,intent", "--delimiter=,", "--encoding=ascii", "--header", "--quoting"
    status, stdout, stderr = command(*flags)
    assert (status, "warning" in stderr, "Labels short of 9: 1." in stdout) == (0, False, True)
    _, row = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert (row[:3], float(row[3])) == (["please lost my card", "lost", "lost my card"], 0.5)

    paths = tmp_path / "in.csv", tmp_path / "again.csv"
    same = {"new_only": True, "scores": True, "skip_labels": ["pin", "chat, other"]}
    assert rbm_tf.augment(*paths, n=1, **same) == {"lost": 1, "pin": 0, "chat, other": 0}
    assert paths[1].read_text() == (tmp_path / "out.csv").read_text()


def test_a_skipped_label_still_keeps_paraphrases_from_straying_into_it(script):
    script["lost my card"] = ["change the pin now", "my card is lost"]
    new = rbm_tf.augment(ROWS[:2], skip_labels=["pin"], new_only=True)
    assert new == [("my card is lost", "lost")]


@pytest.mark.parametrize(
    ("flag", "warning"),
    [
        ("--scores", "--scores has no effect without --output"),
        ("--new_only", "--new_only has no effect without --output"),
        ("--overwrite", "--overwrite has no effect without --output"),
        ("--swap_entities", "--swap_entities has no effect"),
        ("--skip_labels=PIN", "has no label 'PIN', though it has 'pin'"),
        ("--sheet=Intents", "--sheet does nothing here"),
        ("--target_count=1", "none will grow"),
    ],
)
def test_an_idle_flag_gets_a_warning(command, flag, warning):
    status, _, stderr = command("--check", flag, output=False)
    assert (status, stderr.count("warning: "), warning in stderr) == (0, 1, True)


def test_with_no_output_and_no_check_there_is_nothing_to_do(command):
    status, _, stderr = command(output=False)
    assert (status, "needs --output, or --check" in stderr) == (2, True)


def test_labels_that_differ_only_in_case_are_named_and_kept_apart(command):
    _, stdout, stderr = command(rows=[*ROWS, ("new pin", "PIN"), ("x", "Straße"), ("y", "STRASSE")])
    assert "only in case are kept apart: 'pin' and 'PIN'; 'Straße' and 'STRASSE'\n" in stderr
    assert "| pin " in stdout and "| PIN " in stdout


def test_records_and_a_data_frame_come_back_in_kind(script):
    frame = pd.DataFrame({"said": ["lost my card", "change the pin"], "id": [7, 8]})
    more = rbm_tf.augment(frame, columns=["said", "id"], skip_labels=[8], n=1)
    assert more[["said", "id"]].to_numpy().tolist() == [
        ["lost my card", 7],
        ["please lost my card", 7],
        ["change the pin", 8],
    ]
    assert frame.shape == (2, 2)
    new = {"text": "please lost my card", "intent": "lost", "augmented_from": "lost my card"}
    assert rbm_tf.augment(RECORDS, n=1)[:3] == [RECORDS[0], new, RECORDS[1]]


def test_arguments_that_do_not_fit_records(script, caplog, tmp_path):
    with pytest.raises(RbmError, match="omit output"):
        rbm_tf.augment(RECORDS, tmp_path / "out.csv")
    with pytest.raises(RbmError, match="skip_labels must be a list"):
        rbm_tf.augment(RECORDS, skip_labels="pin")
    assert len(rbm_tf.augment(RECORDS, encoding="cp1251", n=1)) == 6
    assert "encoding has no effect on records" in caplog.text


def test_a_held_out_split_is_neither_counted_nor_copied(script, tmp_path):
    (tmp_path / "in.json").write_text(
        '{"train": [["lost my card", "lost"]], "test": [["Please lost my card!", "other"]]}'
    )
    assert rbm_tf.augment(tmp_path / "in.json", tmp_path / "out.json") == {"lost": 1}
    assert "lost my card please" in (tmp_path / "out.json").read_text()


def test_of_two_runs_to_one_output_the_later_says_so_and_both_results_stay(script, tmp_path):
    (tmp_path / "in.csv").write_text("text,intent\nopen the door,open\n")
    paths = tmp_path / "in.csv", tmp_path / "out.csv"

    def load_during_another_run():
        rbm_tf.augment(*paths, n=1)
        return rbm_tf.Paraphraser.load()

    with pytest.raises(rbm_tf.RbmError, match="this result is in"):
        augment_file(*paths, ReadOptions(), Job(Options(2), [], None), load_during_another_run)
    results = [len(path.read_text().splitlines()) for path in tmp_path.glob("*out.csv")]
    assert sorted(results) == [3, 4]
