import errno
import subprocess
import sys
import zipfile
from unittest import mock

import openpyxl
import pytest


def test_a_workbook_has_validation_and_the_guideline_but_no_system(study):
    folder = study / "for_raters"
    assert sorted(path.name for path in folder.iterdir()) == ["rater_1.xlsx", "rater_2.xlsx"]
    workbook = openpyxl.load_workbook(folder / "rater_1.xlsx")
    assert workbook.sheetnames == ["Ratings", "Guideline"]
    (rule,) = workbook["Ratings"].data_validations.dataValidation
    assert (rule.type, rule.formula1, rule.formula2, rule.sqref) == ("whole", "1", "5", "D2:E19")
    with zipfile.ZipFile(folder / "rater_1.xlsx") as archive:
        content = b"".join(archive.read(n) for n in archive.namelist() if "theme" not in n)
    assert not any(name in content for name in (b"alpha", b"beta", b"reference"))


def test_cells_stay_text(make_sheets, rbm, tmp_path):
    odd = ["=1+1", "007", "#N/A", "a\x00\x1b\uffffb", "", "_x0041_"]
    assert make_sheets(odd=odd)[0] == 0
    path = tmp_path / "study/for_raters/rater_1.xlsx"
    cells = openpyxl.load_workbook(path).active["C"][1:]
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("s", "@")}
    assert {"=1+1", "007", "#N/A", "a\ufffd\ufffd\ufffdb", "(empty)"} <= {c.value for c in cells}
    with zipfile.ZipFile(path) as archive:
        assert any(b"_x005F_x0041_" in archive.read(name) for name in archive.namelist())
    assert rbm("ratings", f"--sheets_dir={tmp_path / 'study'}")[0] == 0


def test_sheets_are_never_replaced_even_without_their_key(study, make_sheets):
    sheet = study / "for_raters/rater_1.xlsx"
    sheet.write_bytes(b"filled in")
    (study / "key.json").unlink()
    status, _, stderr = make_sheets()
    assert status == 2 and "may be filled in" in stderr
    assert sheet.read_bytes() == b"filled in" and not (study / "key.json").exists()


def test_a_style_that_gives_a_system_away_is_warned_of(make_sheets):
    _, _, stderr = make_sheets(plain=["where is it ?"] * 6)
    assert "capital letters" in stderr and "a space before punctuation" in stderr


def test_a_directory_gives_its_split(make_sheets, tmp_path):
    for name in ("train", "validation"):
        (tmp_path / f"{name}.tsv").write_text("source\ttarget\tlabel\nWhy so?\tHow come?\t1\n")
    flags = f"--data={tmp_path}", "--count=1"
    assert "has no test pairs" in make_sheets(*flags, a=["Why?"])[2]
    assert make_sheets(*flags, "--split=validation", a=["Why?"])[::2] == (0, "")


@pytest.mark.parametrize(
    ("flags", "systems", "message"),
    [
        ([], {"short": ["x"]}, "short: has 1 lines, and the data has 6"),
        ([], {"reference": ["x"] * 6}, "is taken"),
        (["--hypotheses=alpha=other"], {}, "two systems are called 'alpha'"),
        (["--hypotheses=file.txt"], {}, "expected NAME=FILE"),
        (["--raters=1"], {}, "--raters=1"),
        (["--raters=37"], {}, "too few for 37 raters"),
        (["--count=0"], {}, "--count=0"),
        (["--split=test"], {}, "picks from a directory"),
    ],
)
def test_bad_input_writes_nothing(make_sheets, tmp_path, flags, systems, message):
    status, stdout, stderr = make_sheets(*flags, **systems)
    assert (status, stdout, stderr.count("\n")) == (2, "", 1)
    assert message in stderr and not (tmp_path / "study").exists()


def test_neither_verb_imports_tensorflow(study):
    commands = [
        ["sheets", "--data=pairs.tsv", "--hypotheses=a=alpha", "--output_dir=new", "--raters=2"],
        ["ratings", "--sheets_dir=new"],
    ]
    script = (
        "import sys; from rbm_tf.cli.main import run\n"
        f"print([run(command) for command in {commands}], 'tensorflow' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=study.parent, text=True)
    assert output.splitlines()[-1] == "[0, 0] False"


def test_it_can_be_run_again_after_a_full_disk(make_sheets, tmp_path):
    full = OSError(errno.ENOSPC, "No space left on device")
    with mock.patch("openpyxl.Workbook.save", side_effect=[None, full]):
        assert make_sheets()[0] == 2
    assert not list((tmp_path / "study").iterdir())
    assert make_sheets()[0] == 0
