import re
import subprocess
import sys
from pathlib import Path

import pytest

import rbm_tf
from rbm_tf.cli.main import VERBS

BIN = Path(__file__).parents[2] / "bin"
MODEL = f"--model_dir={Path(__file__).parents[1] / 'fixtures' / 'format1' / 'model'}"


def test_help_and_early_errors_do_not_import_tensorflow(tmp_path):
    commands = [["--help"], *([verb, "--help"] for verb in VERBS)]
    commands += [["decode", "--m"], ["decode", "a", "--model_dir=absent"]]
    commands += [["train", "--model_dir=m", "--set=sed=1"], ["train", "--model_dir=m", "--data=no"]]
    commands += [["decode", MODEL, "a", flag] for flag in ("--n=0", "--temperature=0")]
    script = (
        "import sys; from rbm_tf.cli.main import run\n"
        f"print([run(command) for command in {commands}], 'tensorflow' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output.splitlines()[-1] == f"{[0] * (1 + len(VERBS)) + [2] * 6} False"
    assert not list(tmp_path.iterdir())


def test_the_version_comes_with_what_a_bug_report_needs(rbm):
    status, stdout, _ = rbm("--version")
    assert (status, stdout.splitlines()[0]) == (0, f"rbm_tf {rbm_tf.__version__}")
    assert re.search(r"tensorflow 2\..*\nCPU features: \w.*\nDevice: \w.*\nBackend: \w+\n$", stdout)


@pytest.mark.parametrize("verb", VERBS)
def test_each_launcher_is_its_verb(rbm, verb):
    output = subprocess.check_output([sys.executable, BIN / verb, "--help"], text=True)
    assert output == rbm(verb, "--help")[1]
    assert f"rbm {verb} " in output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["paraphrase"], "no command 'paraphrase'"),
        (["train"], "--model_dir"),
        (["train", "demo", "--model_dir=m"], "takes only flags"),
        (["train", "--model_dir=m", "--reward=mine"], "expected MODULE:FUNCTION"),
        (["train", "--model_dir=m", "--reward=math:nothing"], "no attribute 'nothing'"),
        (["decode", "--n=many", "a"], "--n=many"),
        (["decode"], "either sentences or --input"),
        (["decode", "--model_dir=", "a"], "--model_dir is empty"),
        (["decode", MODEL, "--input=absent.txt"], "absent.txt"),
        (["decode", "--model_dir=absent", "--input=-"], "absent: not a model"),
        (["score", "--model_dir=absent", "--input=-"], "absent: not a model"),
        (["evaluate", "--data=a", "--hypotheses=b", "--model_dir=c"], "only one"),
    ],
)
def test_bad_input_exits_2_with_one_line(rbm, words, message):
    status, stdout, stderr = rbm(*words)
    assert (status, stdout, stderr.count("\n")) == (2, "", 1)
    assert message in stderr


def test_the_public_api_is_small():
    assert dir(rbm_tf) == [
        "Paraphrase",
        "Paraphraser",
        "Paraphrases",
        "RbmError",
        "__version__",
        "augment",
        "train",
    ]
    assert all(getattr(rbm_tf, name) for name in rbm_tf.__all__)
