import subprocess
import sys

import pytest
from absl import flags

from rbm_tf.cli import prepare, reader_flags
from rbm_tf.data.pairs import ReadOptions
from rbm_tf.data.prepared import read_splits
from rbm_tf.errors import RbmError

ROWS = "".join(f"Where is {i}?,How do I find {i}?,{i % 2}\n" for i in range(40))


def parse(module, *arguments):
    flag_values = flags.FlagValues()
    module.define_flags(flag_values)
    flag_values(["rbm", *arguments])
    return flag_values


def run(*arguments):
    prepare.run(parse(prepare, *arguments), [])


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_writes_the_splits_and_prints_the_report(tmp_path, capsys):
    (tmp_path / "a.csv").write_text(ROWS + ",Lost?,1\n")
    (tmp_path / "b.jsonl").write_text('{"src": "How do I find 1?", "trg": "where is 1"}\n')
    run("--input=a.csv,b.jsonl", "--output_dir=out", "--set=data.test_size=4", "--set=seed=7")
    assert capsys.readouterr().out == (
        "Read 40 pairs from a.csv; skipped 1 row: 1 with an empty side (row 41)\n"
        "Read 1 pair from b.jsonl\n"
        "Dropped 1 repeating another pair, or its reverse\n"
        "Split by group, seed 7\n"
        "\n"
        "            paraphrases  negatives  sentences in train  sources in train\n"
        "train                14         14\n"
        "validation            2          2                0.0%              0.0%\n"
        "test                  4          4                0.0%              0.0%\n"
    )
    assert list(map(len, read_splits("out"))) == [28, 4, 8]


def test_other_splits_are_replaced_only_when_asked(tmp_path):
    (tmp_path / "a.csv").write_text(ROWS)
    for _ in range(2):
        run("--input=a.csv", "--output_dir=out")
    first = read_splits("out")
    with pytest.raises(RbmError, match=r"train\.tsv: holds other pairs.*--overwrite"):
        run("--input=a.csv", "--output_dir=out", "--set=seed=2")
    assert read_splits("out") == first
    run("--input=a.csv", "--output_dir=out", "--set=seed=2", "--overwrite")
    assert read_splits("out") != first


def test_a_file_name_may_hold_a_comma(tmp_path):
    (tmp_path / "pairs, final.csv").write_text(ROWS)
    run("--input=pairs, final.csv", "--output_dir=out")
    assert sum(map(len, read_splits("out"))) == 40


@pytest.mark.parametrize("name", ["train.tsv", "link.tsv", "-"])
def test_refuses_to_overwrite_its_input(tmp_path, monkeypatch, name):
    (tmp_path / "train.tsv").write_text(ROWS)
    (tmp_path / "link.tsv").symlink_to("train.tsv")
    with (tmp_path / "train.tsv").open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        with pytest.raises(RbmError, match=r"train\.tsv: is an input"):
            run(f"--input={name}", "--output_dir=.")
    assert (tmp_path / "train.tsv").read_text() == ROWS


def test_both_paths_are_needed():
    with pytest.raises(RbmError, match="needs --input=FILE and --output_dir=DIR"):
        run("--input=a.csv")


def test_reader_flags():
    assert reader_flags.read_options(parse(reader_flags)) == ReadOptions()
    given = "--columns=a,2 --labels=4,5:-1 --encoding=gbk --delimiter=tab --noheader --quoting"
    assert reader_flags.read_options(parse(reader_flags, *given.split(), "--sheet=S")) == (
        ReadOptions(("a", "2"), (("4", "5"), ("-1",)), "gbk", "\t", False, True, "S")
    )


@pytest.mark.parametrize(
    "flag",
    [
        "--threshold=nan",
        "--columns=a",
        "--labels=1",
        "--labels=1:1",
        "--encoding=base64",
        "--delimiter=",
    ],
)
def test_a_bad_reader_flag_is_named(flag):
    with pytest.raises(RbmError, match=flag.partition("=")[0]):
        reader_flags.read_options(parse(reader_flags, flag))


@pytest.mark.parametrize(
    ("inputs", "flag", "is_idle"),
    [
        ("a.csv", "--sheet=One", True),
        ("a.jsonl", "--noheader", True),
        ("a.jsonl", "--quoting", True),
        ("a.jsonl", "--labels=4:0", True),
        ("a.csv", "--threshold=4", True),
        ("a.csv", "--set=pretrain.epochs=1", True),
        ("a.csv", "--set=data.split=pair", False),
        ("a.jsonl", "--encoding=cp1251", False),
        ("a.csv,a.jsonl", "--noheader", False),
    ],
)
def test_a_flag_that_bears_on_no_input_gets_a_warning(tmp_path, caplog, inputs, flag, is_idle):
    (tmp_path / "a.csv").write_text(ROWS)
    (tmp_path / "a.jsonl").write_text(
        "".join(f'{{"src": "a {i}", "trg": "b {i}"}}\n' for i in range(20))
    )
    run(f"--input={inputs}", "--output_dir=out", flag)
    named = [message.partition(" does nothing here")[0] for message in caplog.messages]
    assert named == [flag.rpartition("=")[0] or flag] * is_idle


@pytest.mark.parametrize("saved", ["cp1251", "utf-8", "utf-16"])
def test_the_encoding_reaches_a_config_that_needs_it(tmp_path, capsys, saved):
    (tmp_path / "a.csv").write_text(ROWS)
    (tmp_path / "mine.yaml").write_text("# Мои настройки\nseed: 9\n", saved)
    run("--input=a.csv", "--output_dir=out", "--config=mine.yaml", "--encoding=cp1251")
    assert "seed 9" in capsys.readouterr().out


def test_does_not_import_tensorflow(pytestconfig):
    modules = "rbm_tf.cli.prepare, rbm_tf.data.prepared"
    code = f"import sys, {modules}; sys.exit('tensorflow' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=pytestconfig.rootpath)
