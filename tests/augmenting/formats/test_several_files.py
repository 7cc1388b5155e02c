import io
import json
import zipfile

import pytest

from rbm_tf import RbmError
from rbm_tf.augmenting.formats.opening import open_dataset
from rbm_tf.data.pairs import ReadOptions

NLU = "nlu:\n- intent: %s\n  examples: |\n    - go on\n"
PROJECT = {
    "nlu.yml": NLU % "a",
    "more/test_drive.md": "## intent:b\n- sit\n",
    "more/test_data.yml": NLU % "c",
    "lookups.yml": "\ufeffnlu:\r\n- lookup: city\r\n  examples: |\r\n    - Oslo",
    "stories.yml": "stories:\n- story: s\n  steps:\n  - intent: a\n",
    "stories.md": "## happy path\n* a\n  - utter_a\n",
}
ALIGNED = {"seq.in": "to Oslo\n", "seq.out": "O B-city\n", "label": "fly\n"}
GROWN = ["to Oslo\nplease to Oslo\n", "O B-city\nO O B-city\n", "fly\nfly\n"]


def inside(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def contents(folder):
    files = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {str(path.relative_to(folder)): path.read_bytes().decode() for path in files}


def test_a_rasa_folder_is_copied_and_its_training_files_grow(rewrite):
    rewrite.files(inside("data", PROJECT))
    found = contents(rewrite.path("data", "out"))
    assert found.keys() == PROJECT.keys()
    assert {name for name in found if found[name] != PROJECT[name]} == {
        "nlu.yml",
        "more/test_drive.md",
    }
    assert found["more/test_drive.md"] == "## intent:b\n- sit\n- please sit\n"
    assert contents(rewrite.path("data", "out", new_only=True)).keys() == {
        "nlu.yml",
        "more/test_drive.md",
    }
    assert sorted(path.name for path in rewrite.folder.iterdir()) == ["data", "out"]
    with open_dataset(rewrite.folder / "data", None, ReadOptions()) as dataset:
        assert [x.label for x in dataset.items() if not x.is_held_out] == ["b", "a"]


@pytest.mark.parametrize(
    ("source", "output", "overwrite", "message"),
    [
        ("data", "data/new", True, "is inside it"),
        ("data", ".", True, "holds it"),
        ("data", "other", False, "exists already"),
        ("data", "other", True, "would lose notes.txt"),
        ("data", "out.yml", True, "must be a folder"),
        ("data/nlu.yml", "other/notes.txt/out", True, "cannot write"),
        ("other", "out", True, "holds no Rasa"),
    ],
)
def test_no_folder_is_lost_or_half_written(rewrite, source, output, overwrite, message):
    rewrite.files(files := inside("data", PROJECT) | {"other/notes.txt": "mine"})
    with pytest.raises(RbmError, match=message):
        rewrite.path(source, output, overwrite=overwrite)
    assert contents(rewrite.folder) == files


def test_a_dialogflow_agent_stays_a_zip(rewrite, caplog):
    city = {"text": "Oslo", "meta": "@city", "alias": "to", "userDefined": True}
    phrase = {"id": "1", "data": [{"text": "to ", "userDefined": False}, city], "count": 3}
    files = {
        "agent.json": {"language": "en"},
        "intents/a_b.json": {"name": "a/b"},
        "intents/a_b_usersays_en.json": [phrase, {**phrase, "isTemplate": True}],
        "intents/a_b_usersays_nb.json": [phrase],
    }
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, value in files.items():
            archive.writestr(name, json.dumps(value))
    (rewrite.folder / "agent.zip").write_bytes(buffer.getvalue())
    with zipfile.ZipFile(rewrite.path("agent.zip", "out.zip")) as archive:
        found = {name: json.loads(archive.read(name)) for name in archive.namelist()}
    new = found["intents/a_b_usersays_en.json"].pop(1)
    assert list(found.items()) == list(files.items())
    assert new["data"] == [{"text": "please to ", "userDefined": False}, city]
    assert (len(new["id"]), new["count"], rewrite.labels) == (36, 0, ["a/b", "a/b"])
    assert rewrite.faults == [(2, "in Dialogflow's template mode in intents/a_b_usersays_en.json")]
    assert "own language gains phrases, not nb" in caplog.text
    with pytest.raises(RbmError, match=r"only be written as \.zip"):
        rewrite.path("agent.zip", "out.json")


@pytest.mark.parametrize(
    ("source", "output", "names"),
    [
        ("seq.in", "new", ["new/seq.in", "new/seq.out", "new/label"]),
        ("seq.in", "new/seq.in", ["new/seq.in", "new/seq.out", "new/label"]),
        ("seq.in", "more.in", ["more.in", "more.out", "more.label"]),
        ("seq.in,label,seq.out", "more.txt", ["more.txt", "more.out", "more.label"]),
    ],
)
def test_aligned_files_stay_aligned(rewrite, source, output, names):
    rewrite.files(ALIGNED)
    rewrite.path(source, output)
    assert contents(rewrite.folder) == ALIGNED | dict(zip(names, GROWN, strict=True))


def test_of_aligned_splits_only_training_grows(rewrite):
    rewrite.files(inside("atis/train", ALIGNED) | inside("atis/dev", ALIGNED))
    grown = dict(zip(ALIGNED, GROWN, strict=True))
    assert contents(rewrite.path("atis", "out")) == inside("train", grown) | inside("dev", ALIGNED)


def test_texts_may_have_only_labels_and_must_have_as_many(rewrite):
    rewrite.files({"a.in": "go on?\n\nsit\n", "a.label": "x\n\ny\n\n"})
    assert rewrite.path("a.in", "b.in").read_text() == "go on?\nplease go on?\n\nsit\nplease sit\n"
    assert (rewrite.folder / "b.label").read_text() == "x\nx\n\ny\ny\n"
    with pytest.raises(RbmError, match=r"a\.label: is the input"):
        rewrite.path("a.in", "a.txt")
    rewrite.files({"a.label": "x\n"})
    with pytest.raises(RbmError, match=r"has 1 lines and .* has 3, so they are not aligned"):
        rewrite.path("a.in", "c.in")


def test_aligned_outputs_find_each_other_again(rewrite):
    rewrite.files({f"train.{name}": content for name, content in ALIGNED.items()})
    rewrite.path("train.seq.in", "more.in")
    assert [contents(rewrite.folder)[f"more.{x}"] for x in ("in", "out", "label")] == list(GROWN)


def test_a_readme_that_quotes_examples_is_no_data(rewrite):
    rewrite.files({"bot/README.md": "## intent:a\n- go\n", "bot/nlu.md": "## intent:b\n- sit\n"})
    rewrite.path("bot", "out")
    assert rewrite.labels == ["b"]
