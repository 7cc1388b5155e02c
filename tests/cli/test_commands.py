"""One test for each thing that a user does with a model."""

import json
import shutil
import subprocess
import sys

import pytest

from rbm_tf.data.synthetic import synthetic_pairs
from rbm_tf.storage.arrays import load_arrays
from rbm_tf.storage.model_directory import ModelDirectory


def records(stdout):
    return [json.loads(line) for line in stdout.splitlines()]


def test_decode_answers_each_line_as_the_api_does(rbm, model_dir, paraphraser, tmp_path):
    lines = ["Who founded Café\u2028Acme?", "", "How old is Omar?", "Who is it? " * 9]
    (tmp_path / "in.txt").write_text("\r\n".join(lines), "utf-16")
    flags = f"--model_dir={model_dir}", f"--input={tmp_path / 'in.txt'}", "--format=jsonl", "--n=2"
    status, stdout, _ = rbm("decode", *flags)
    expected = [
        {"text": line, "paraphrases": [{"text": x.text, "score": round(x.score, 4)} for x in found]}
        | ({"truncated": True} if found.truncated else {})
        for line, found in zip(lines, paraphraser.paraphrase(lines, n=2), strict=True)
    ]
    expected[1]["reason"] = "the input is empty"
    assert expected[3]["truncated"]
    assert (status, records(stdout)) == (0, expected)


def test_decode_prints_only_its_answers_and_ends_quietly_at_a_closed_pipe(model_dir, monkeypatch):
    monkeypatch.delenv("TF_CPP_MIN_LOG_LEVEL")  # the command must silence TensorFlow by itself
    command = [sys.executable, "-m", "rbm_tf", "decode", f"--model_dir={model_dir}", "--n=1"]
    sentences = ["Who founded \x1bAcme?", *[f"Who founded {'a' * 999}?"] * 200]
    with subprocess.Popen(
        [*command, "--backend=reference", *sentences],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        lines = [process.stdout.readline() for _ in range(2)]
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141
    assert lines[0] == b"Who founded  Acme?\n"
    assert lines[1].startswith(b"  0.")


def test_score_gives_a_line_for_each_row(rbm, model_dir, paraphraser, tmp_path):
    (tmp_path / "pairs.csv").write_text('source,target\n"Who, me?",=1+1\nalone,\n')
    [score] = paraphraser.score(["Who, me?"], ["=1+1"])
    flags = f"--model_dir={model_dir}", f"--input={tmp_path / 'pairs.csv'}"
    assert records(rbm("score", *flags, "--format=jsonl")[1]) == [
        {"source": "Who, me?", "target": "=1+1", "score": pytest.approx(score, abs=1e-4)},
        {"source": "alone", "target": "", "score": 0},
    ]
    assert rbm("score", *flags)[1].splitlines()[0] == f'{score:.4f}\tWho, me?\t" =1+1"'


def test_evaluate_agrees_with_the_validation_of_training(rbm, model_dir):
    flags = f"--model_dir={model_dir}", f"--data={model_dir / 'data'}", "--split=validation"
    report = json.loads(rbm("evaluate", *flags, "--stage=pretrain", "--format=json")[1])
    stages = ModelDirectory(model_dir).read_manifest().stages
    best = {
        name: next(past.scores for past in stage.validations if past.step == stage.best_step)
        for name, stage in stages.items()
    }
    copy, generator, *others = report["rows"]
    assert (copy["system"], copy["scores"]["self_bleu4"]) == ("copy the input", 100)
    assert generator["scores"]["bleu2"] == pytest.approx(best["pretrain"]["bleu2"], abs=1e-3)
    assert [row["subset"] for row in others] == ["unseen", "unseen"]
    assert report["evaluator"]["scores"]["auc"] == pytest.approx(
        best["fit_evaluator"]["auc"], abs=1e-3
    )
    assert "beam 4" in report["decoding"]


def test_evaluate_scores_another_systems_lines(rbm, tmp_path):
    header = "source\ttarget\tlabel\n"
    (tmp_path / "train.tsv").write_text(f"{header}one\tIS IT far\t1\n")
    (tmp_path / "validation.tsv").write_text(f"{header}x\ty\t1\n")
    (tmp_path / "test.tsv").write_text(f"{header}Is it far?\tHow far?\t1\na\tb\t0\nc d\te f\t1\n")
    (tmp_path / "mine.txt").write_text("how far ?\nC d\n")
    flags = f"--hypotheses={tmp_path / 'mine.txt'}", f"--data={tmp_path}"
    rows = json.loads(rbm("evaluate", *flags, "--format=json")[1])["rows"]
    mine = {r["subset"]: (r["scores"]["rouge2"], r["scores"]["copy_rate"]) for r in rows[1::2]}
    assert mine == {"all": (50, 50), "seen": (100, 0), "unseen": (0, 100)}
    status, _, stderr = rbm("evaluate", *flags, "--split=validation")
    assert status == 2
    assert "has 2 lines, and the data has 1 paraphrase pairs" in stderr


def test_train_with_ones_own_file_sentences_and_reward(rbm, model_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    rows = ({"src": a, "trg": b} for a, b, label in synthetic_pairs(120, 5) if label)
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "sentences.txt").write_text("A sentence with no pair\n")
    (tmp_path / "my_rewards.py").write_text(
        "seen = set()\n"
        "def brevity(sources, candidates):\n"
        "    seen.update(sources)\n"
        "    return [-len(text) for text in candidates]\n"
    )
    settings = "reinforce.sentences=sentences.txt", "reinforce.batch_size=99", "stages=[reinforce]"
    flags = f"--init_from={model_dir}", "--init_stage=pretrain", "--reward=my_rewards:brevity"
    status, stdout, stderr = rbm(
        "train", "--data=pairs.jsonl", "--model_dir=mine", *flags, *(f"--set={s}" for s in settings)
    )
    assert (status, stdout) == (0, "")
    assert "Backend: " in stderr and "Device: " in stderr
    assert "Reinforcement will use the reward my_rewards:brevity" in stderr
    assert "A sentence with no pair" in sys.modules.pop("my_rewards").seen
    initial = load_arrays(tmp_path / "mine/generator/initial.npz")
    pretrained = load_arrays(model_dir / "generator/pretrain.npz")
    assert all((initial[name] == pretrained[name]).all() for name in pretrained)

    (tmp_path / "sentences.txt").unlink()
    shutil.rmtree(tmp_path / "mine" / "data")
    assert rbm("train", "--model_dir=mine", "--set=decode.beam_size=2")[0] == 0
    assert rbm("score", "--model_dir=mine", "--input=pairs.jsonl")[0] == 0
    assert "my_rewards" not in sys.modules


def scores_of_lines(rbm, folder, lines, *flags):
    (folder / "mine.txt").write_text(lines)
    files = f"--hypotheses={folder / 'mine.txt'}", f"--data={folder / 'pairs.tsv'}"
    status, stdout, stderr = rbm("evaluate", *files, "--format=json", *flags)
    if status:
        return stderr
    row = json.loads(stdout)["rows"][1]
    return row["count"], row["scores"]["rouge2"]


def test_evaluate_takes_several_references(rbm, tmp_path):
    (tmp_path / "pairs.tsv").write_text("source\ttarget\na b\tc d\ne f\tg h\na b\ti j\n")
    (tmp_path / "more.txt").write_text("\nx y\n\n")
    more = f"--references={tmp_path / 'more.txt'}"
    lines = "i j\nx y\ni j\n"
    assert scores_of_lines(rbm, tmp_path, lines) == (3, pytest.approx(100 / 3, abs=1e-3))
    assert scores_of_lines(rbm, tmp_path, lines, more) == (3, pytest.approx(200 / 3, abs=1e-3))
    assert scores_of_lines(rbm, tmp_path, "i j\nx y\n", "--merge_sources") == (2, 50)
    assert scores_of_lines(rbm, tmp_path, "i j\nx y\n", "--merge_sources", more) == (2, 100)
    assert "has 2 distinct sources" in scores_of_lines(rbm, tmp_path, lines, "--merge_sources")
    (tmp_path / "more.txt").write_text("x y\n")
    assert "more.txt: has 1 lines" in scores_of_lines(rbm, tmp_path, lines, more)


def test_evaluate_counts_characters_when_asked(rbm, tmp_path):
    (tmp_path / "pairs.tsv").write_text("source\ttarget\nx\tab cd\n")
    assert scores_of_lines(rbm, tmp_path, "abc\n") == (1, 0)
    assert scores_of_lines(rbm, tmp_path, "abc\n\n \n") == (1, 0)
    assert scores_of_lines(rbm, tmp_path, "abc\n", "--tokens=characters") == (1, 80)
