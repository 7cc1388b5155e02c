import csv
import io
import sys
import tracemalloc

import pytest

import rbm_tf
from rbm_tf import RbmError

HEADER = "text,label\n"


def texts(output):
    return [row["text"] for row in csv.DictReader(io.StringIO(output)) if row["augmented_from"]]


def test_what_is_nearer_another_label_or_known_already_is_dropped(augmented):
    script = {
        "lost my card": ["change the pin", "Card is gone!", "my card is lost", "i lost a card"],
        "card is gone": ["my card is lost"],
        "change my pin": [],
    }
    rows = "lost my card,lost\ncard is gone,lost\nchange my pin,pin\n"
    assert texts(augmented(HEADER + rows, script=script)) == ["my card is lost"]
    assert [line.replace(" ", "") for line in str(augmented.report).splitlines()[2:5]] == [
        "|lost|2|1|3|",
        "|pin|1|0|1|",
        "|(all)|3|1|4|",
    ]
    assert str(augmented.report).splitlines()[6:] == [
        "Paraphrases dropped as the data has them already: 2",
        "Paraphrases dropped as nearer another label's examples: 1",
        "Examples with none, as the script has none: 1",
    ]


def test_a_target_takes_the_best_of_each_example_first_and_makes_up_for_gaps(augmented):
    script = {"a": ["a 1", "a 2", "a 3"], "b": ["b 1", "b 2"], "c": [], "d": ["d 1"]}
    rows = "a,x\nb,x\nc,x\nd,y\n" + "".join(f"e {i},z\n" for i in range(6))
    found = augmented(HEADER + rows, script=script, n=3, target_count=6)
    assert texts(found) == ["a 1", "a 2", "b 1", "d 1"]
    assert set(augmented.model.kept) == set(script)
    assert "Labels short of 6: 1." in str(augmented.report)


def test_a_second_run_paraphrases_no_paraphrase(augmented):
    once = augmented(HEADER + "go,a\n")
    assert texts(augmented(once)) == ["go please", "please go"]
    assert list(augmented.model.kept) == ["go"]


def test_a_failure_leaves_the_old_output(augmented, tmp_path):
    before = augmented(HEADER + "go,a\n")
    with pytest.raises(TypeError):
        augmented(HEADER + "go,a\n", script={"go": None})
    assert (tmp_path / "out").read_text() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]


def test_the_other_columns_are_not_held_in_memory(tmp_path, monkeypatch):
    with (tmp_path / "in.csv").open("w") as file:
        file.write("text,label,notes\n")
        file.writelines(f"go {i},a,{'x' * 10_000}\n" for i in range(10_000))
    nothing = type(
        "Nothing", (), {"paraphrase": lambda _, x, **__: [rbm_tf.Paraphrases()] * len(x)}
    )
    monkeypatch.setattr(rbm_tf.Paraphraser, "_open", lambda *_, **__: nothing())
    augment = rbm_tf.augment
    tracemalloc.start()
    try:
        augment(tmp_path / "in.csv", tmp_path / "out.csv")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < (tmp_path / "out.csv").stat().st_size / 2


def test_the_command_and_the_function_write_the_same(rbm, model_dir, tmp_path, monkeypatch):
    content = HEADER + "Who founded Acme?,who\nHow far is Oslo from Lima?,far\n"
    (tmp_path / "in.csv").write_text(content)
    (tmp_path / "keep.txt").write_text("Acme\n\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    files = "--input=-", f"--output={tmp_path / 'a.csv'}", f"--keep_file={tmp_path / 'keep.txt'}"
    status, stdout, stderr = rbm("augment", f"--model_dir={model_dir}", *files, "--beam_size=99")
    assert (status, "augment: 100%" in stderr, "| who " in stdout) == (0, True, True)

    paths = tmp_path / "in.csv", tmp_path / "b.csv"
    added = rbm_tf.augment(*paths, model_dir=model_dir, keep=["Acme"], beam_size=99)
    assert (tmp_path / "a.csv").read_text() == (output := paths[1].read_text())
    assert sum(added.values()) == len(texts(output)) > 0
    assert all("Acme" in text for text in texts(output)[: added["who"]])
    with pytest.raises(RbmError, match="no option encodng"):
        rbm_tf.augment(*paths, delimiter=",", encodng="cp1251")
    with pytest.raises(RbmError, match="exists already"):
        rbm_tf.augment(*paths, model_dir=model_dir)
