"""A program written against the release: its Python API, commands and serving signatures."""

import dataclasses
import functools
import importlib.util
import inspect
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import tensorflow as tf
import yaml

import rbm_tf
from rbm_tf.cli.main import run
from tests.compatibility import inputs, surface
from tests.compatibility.inputs import DATA, MODEL, PAIRS, TEXTS

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("usage")]

EARLIER = f"--model_dir={MODEL}", "--stage=pretrain"
CHOICE = "--n=2", "--min_score=0.1", "--novelty=0.2"
SEARCH = *CHOICE, "--beam_size=6"
SAMPLING = "--sample", "--temperature=1.5", "--top_k=5", "--seed=7"
TARGETS = [target for _, target, label in PAIRS if label]


@pytest.fixture(scope="module", autouse=True)
def each_model_loads_once():
    """Tracing a model's graphs again is most of what a test would cost."""
    original, loaded = rbm_tf.Paraphraser.load, {}

    @functools.wraps(original)
    def load(*by_place, **by_name):
        paraphraser = original(*by_place, **by_name)
        given = inspect.signature(original).bind(*by_place, **by_name)
        given.apply_defaults()
        key = tuple(str(given.arguments[name]) for name in ("model_dir", "stage", "backend"))
        return loaded.setdefault(key, paraphraser) if key[0] == str(MODEL) else paraphraser

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rbm_tf.Paraphraser, "load", load)
        yield


@pytest.fixture
def call(usage, listed):
    """Calls a function, and notes which arguments came by place and which by name."""

    def noting(function, *by_place, **by_name):
        name = function.__qualname__
        usage.names.update(f"{name} {key}=" for key in by_name)
        usage.names.update(f"{name} {x[0]}" for x in listed["calls"][name][: len(by_place)])
        return function(*by_place, **by_name)

    return noting


def tiny():
    return rbm_tf.Paraphraser.load(MODEL)


def plain(answers):
    return [[[[x.text, x.score] for x in row], row.reason, row.truncated] for row in answers]


def test_results_are_lists_of_frozen_records(call):
    one = call(rbm_tf.Paraphrase, "a", 0.5)
    assert {one} == {call(rbm_tf.Paraphrase, text="a", score=0.5)}
    assert dataclasses.asdict(one) == {"text": "a", "score": 0.5}
    with pytest.raises(dataclasses.FrozenInstanceError):
        one.text = "b"
    found = rbm_tf.Paraphrases([one])
    assert (found, found.reason, found.truncated) == ([one], None, False)


def test_search(call, as_released):
    paraphrase = tiny().paraphrase
    answers = call(paraphrase, iter(TEXTS), 2)
    assert type(answers[0]) is rbm_tf.Paraphrases and type(answers[0][0]) is rbm_tf.Paraphrase
    assert answers[2].reason and answers[3].truncated
    as_released("search", plain(answers))
    as_released("search by default", plain(call(paraphrase, texts=TEXTS[:2])))
    for name, value in {"n": 5, "min_score": 0.65, "novelty": 0.9, "beam_size": 16}.items():
        as_released(f"search with {name}", plain(call(paraphrase, TEXTS[:2], **{name: value})))
    for name, keep in {"all": ["founded", "far is"], "each": [["founded"], []]}.items():
        answers = call(paraphrase, TEXTS[:2], keep=keep)
        assert answers[0] and all("founded" in x.text for x in answers[0])
        as_released(f"search keeping for {name}", plain(answers))


def test_sampling_from_an_earlier_stage(call, as_released):
    earlier = call(
        rbm_tf.Paraphraser.load, model_dir=str(MODEL), stage="pretrain", backend="reference"
    )
    answers = call(earlier.paraphrase, TEXTS[:2], sample=True, temperature=1.5, top_k=5, seed=7)
    assert all(answers)
    as_released("sampling", plain(answers))


def test_score_pairs(call, as_released):
    scores = call(tiny().score, TEXTS[:3], TEXTS[1:])
    assert scores == call(tiny().score, sources=iter(TEXTS[:3]), targets=tuple(TEXTS[1:]))
    as_released("score", scores)


def test_mistakes_raise_one_error(call):
    for mistake in (
        lambda: call(rbm_tf.Paraphraser.load, "nowhere"),
        lambda: tiny().paraphrase("one string"),
        lambda: tiny().paraphrase(TEXTS, 0),
        lambda: tiny().score(TEXTS, []),
        lambda: rbm_tf.augment("nowhere.csv", "more.csv"),
        lambda: rbm_tf.train("no_such_preset", model_dir="model"),
    ):
        with pytest.raises(rbm_tf.RbmError):
            mistake()


def test_augment_a_text_file(call, as_released):
    inputs.write_text("in.txt", [row[::-1] for row in inputs.EXAMPLES])
    Path("out.csv").write_text("replace me")
    reading = {"encoding": "cp437", "delimiter": "~", "header": False, "quoting": False}
    search = {"n": 2, "min_score": 0.1, "novelty": 0.2, "beam_size": 6, "keep": ["founded"]}
    others = {"model_dir": MODEL, "columns": [2, 1], "overwrite": True}
    added = call(rbm_tf.augment, "in.txt", "out.csv", **reading, **search, **others)
    assert type(added) is dict and added["founder"]
    as_released("augment text", [added, Path("out.csv").read_bytes().decode()])


def test_augment_a_workbook(call, as_released):
    files = {"input": inputs.write_workbook(Path("in.xlsx"), inputs.EXAMPLES), "output": "out.tsv"}
    reading = {"sheet": "second", "header": True, "columns": ["1", "2"]}
    sampling = {"sample": True, "temperature": 1.2, "top_k": 5, "seed": 3}
    added = call(rbm_tf.augment, **files, **reading, **sampling, model_dir=MODEL, target_count=3)
    assert added == {"founder": 1, "distance": 2}
    as_released("augment workbook", Path("out.tsv").read_bytes().decode())


@pytest.fixture
def rbm(binary, usage, listed):
    """Runs a command, and notes the flags of one that succeeds."""

    def noting(verb, *words, status=0):
        stdout = binary(verb, *words, status=status)
        for word in words if status == 0 else ():
            name = word.removeprefix("--").partition("=")[0]
            name = name if name in listed["commands"][verb] else name.removeprefix("no")
            usage.names.add(f"{verb} --{name}")
        return stdout

    return noting


def write_lines(path, lines):
    Path(path).write_text("".join(f"{line}\n" for line in lines), "cp437")
    return path


def ascii_lines(path, lines):
    return write_lines(path, [line.replace("é", "e") for line in lines])


def records(stdout):
    return [json.loads(line) for line in stdout.splitlines()]


def splits(directory):
    return {path.name: path.read_bytes().decode() for path in Path(directory).glob("*.tsv")}


def test_help(rbm, listed):
    for verb in listed["binaries"]:
        text = rbm(verb, "--help")
        assert all(name in text for name in listed["commands"][verb])
        rbm(verb, "--no_such_flag", status=2)
    command = [sys.executable, "-m", "rbm_tf", "--help"]
    text = subprocess.check_output(command, cwd=surface.CHECKOUT, text=True)
    assert all(f"rbm {verb}" in text for verb in listed["commands"])


def test_version(capsys):
    assert run(["--version"]) == 0
    assert capsys.readouterr().out.splitlines()[0] == f"rbm_tf {rbm_tf.__version__}"


def test_prepare(rbm, as_released):
    """A run that is resumed with its raw files needs the very same splits."""
    sizes = "--set=data.train_size=6", "--set=data.validation_size=2", "--set=data.test_size=2"
    for path, *flags in inputs.pair_files():
        for config in ("default", "quora1"):
            words = f"--input={path}", "--output_dir=out", f"--config={config}", *sizes, *flags
            rbm("prepare", *words, "--overwrite")
            as_released(f"prepare {config}", splits("out"))
    rbm("prepare", *words, "--set=seed=5", status=2)
    files = f"--input={DATA / 'validation.tsv'},{DATA / 'test.tsv'}"
    rbm("prepare", files, "--output_dir=two", "--config=twitter", "--set=data.validation_size=2")
    as_released("prepare twitter", splits("two"))


def test_decode(rbm, as_released, monkeypatch):
    keep = "--keep=founded", f"--keep_file={write_lines('keep.txt', ['far is'])}"
    stdout = rbm("decode", *EARLIER, "--backend=reference", *SEARCH, *keep, "--", *TEXTS[:3])
    as_released("decode text", stdout)

    lines = "\n".join([*TEXTS, "Who founded Café?"]).encode("cp437")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(lines))))
    words = "--input=-", "--encoding=cp437", "--format=jsonl"
    as_released("decode jsonl", records(rbm("decode", f"--model_dir={MODEL}", *words, *SAMPLING)))


def test_augment(rbm, as_released):
    inputs.write_text("in.txt", [row[::-1] for row in inputs.EXAMPLES])
    Path("out.csv").write_text("replace me")
    words = "--input=in.txt", "--output=out.csv", "--columns=2,1", *inputs.TEXT_FLAGS, *EARLIER
    words += "--keep=founded", f"--keep_file={write_lines('keep.txt', ['far is'])}", *SEARCH
    rbm("augment", *words, status=2)
    report = rbm("augment", *words, "--overwrite", "--backend=reference")
    as_released("rbm augment text", [report.split("\n\n")[0], Path("out.csv").read_text()])

    inputs.write_workbook("in.xlsx", inputs.EXAMPLES)
    words = "--input=in.xlsx", "--output=out.tsv", "--columns=1,2", *inputs.SHEET_FLAGS
    rbm("augment", f"--model_dir={MODEL}", *words, *SAMPLING, "--target_count=3")
    as_released("rbm augment workbook", Path("out.tsv").read_text())


def test_score_files(rbm, as_released):
    text, workbook = (
        (f"--model_dir={MODEL}", f"--input={path}", *flags) for path, *flags in inputs.pair_files()
    )
    as_released("rbm score", records(rbm("score", *text, "--format=jsonl")))
    rows = [line.split("\t") for line in rbm("score", *workbook).splitlines()]
    as_released("rbm score text", [[float(score), *cells] for score, *cells in rows])


def figures(stdout):
    """The report, with its notes for people reduced to whether they are there."""
    report = json.loads(stdout)
    return report | {key: bool(report[key]) for key in ("method", "decoding") if key in report}


def test_evaluate_a_model(rbm, as_released):
    words = f"--data={DATA}", "--split=validation", "--backend=reference", "--format=json"
    as_released("evaluate model", figures(rbm("evaluate", *EARLIER, *words)))


def test_evaluate_hypotheses(rbm, as_released):
    ascii_lines("mine.txt", [text.replace("By whom", "Who") for text in TARGETS])
    ascii_lines("more.txt", [text.replace("By whom was", "Who") for text in TARGETS])
    text, workbook = (
        ("--hypotheses=mine.txt", f"--data={path}", *flags) for path, *flags in inputs.pair_files()
    )
    more = "--references=more.txt", "--merge_sources", "--tokens=characters"
    as_released("evaluate characters", figures(rbm("evaluate", *text, *more, "--format=json")))
    as_released("evaluate text", rbm("evaluate", *workbook).split("\n\n")[0])


def test_evaluate_with_meteor(rbm, usage, as_released):
    if not importlib.util.find_spec("pycocoevalcap") or not shutil.which("java"):
        usage.names.add("evaluate --meteor")  # The skip already tells of the gap.
        pytest.skip("needs the meteor extra and Java")
    Path("pairs.tsv").write_text("source\ttarget\nWho began it?\tWho started the firm?\n")
    words = f"--hypotheses={write_lines('mine.txt', ['Who starts a firm?'])}", "--data=pairs.tsv"
    as_released("evaluate meteor", figures(rbm("evaluate", *words, "--meteor", "--format=json")))


def test_sheets(rbm, as_released):
    system = "--hypotheses=mine=mine.txt"
    ascii_lines("mine.txt", [text.replace("By whom", "Who") for text in TARGETS])
    for path, *flags in inputs.pair_files():
        design = "--count=3", "--raters=3", "--seed=4"
        rbm("sheets", f"--data={path}", *flags, system, f"--output_dir={path}.study", *design)
        as_released("sheets", json.loads(Path(f"{path}.study/key.json").read_bytes()))
        assert len([*Path(f"{path}.study/for_raters").glob("rater_?.xlsx")]) == 3

    data = f"--data={surface.RELEASE / 'prepared'}", "--split=validation", "--raters=2"
    rbm("sheets", *data, f"--hypotheses=a={write_lines('a.txt', ['One'])}", "--output_dir=one")
    as_released("sheets of a split", json.loads(Path("one/key.json").read_bytes()))


def test_ratings_of_sheets_that_the_release_wrote(rbm, as_released):
    study = shutil.copytree(surface.RELEASE / "study", Path("study"))
    for rater, path in enumerate(sorted(study.glob("for_raters/*.xlsx"))):
        workbook = openpyxl.load_workbook(path)
        for index, row in enumerate(workbook.active.iter_rows(min_row=2)):
            row[3].value, row[4].value = 1 + index, 1 + (index * index + rater) % 5
        workbook.save(path)
    as_released("ratings", figures(rbm("ratings", "--sheets_dir=study", "--format=json")))
    as_released("ratings text", rbm("ratings", "--sheets_dir=study").split("\n\n")[0])


def ask(model, signature, **columns):
    function = model.signatures[signature]
    specs = function.structured_input_signature[1]
    outputs = function(**{key: tf.constant(x, specs[key].dtype) for key, x in columns.items()})
    return {
        name: (
            x.numpy() if x.dtype != tf.string else np.char.decode(x.numpy().astype(bytes))
        ).tolist()
        for name, x in outputs.items()
    }


def export(rbm, *words):
    assert rbm("export", "--output_dir=served", *EARLIER, *words) == "served/1\n"
    assert Path("served/1/assets.extra/tf_serving_warmup_requests").stat().st_size
    return tf.saved_model.load("served/1")


def test_export_that_samples(rbm, as_released):
    model = export(rbm, *CHOICE, *SAMPLING)
    as_released("serving_default sampling", ask(model, "serving_default", text=TEXTS))


def test_export_and_every_signature(rbm, as_released):
    model = export(rbm, *SEARCH)
    as_released("signatures", surface.signatures(model))
    as_released("serving_default", ask(model, "serving_default", text=TEXTS))
    as_released("serving score", ask(model, "score", source=TEXTS[:3], target=TEXTS[1:]))

    own = {"text": TEXTS[0], "n": 3, "keep": "", "min_score": -1, "novelty": -1}
    own |= {"beam_size": 0, "temperature": 0, "top_k": 0, "seed": 0}
    changes = [{}, {"n": 1}, {"n": 0}, {"keep": "founded\nZorblat"}, {"min_score": 0.65}]
    changes += [{"novelty": 0.9}, {"beam_size": 128}, {"temperature": 1.5, "top_k": 5, "seed": 7}]
    columns = {key: [(own | change)[key] for change in changes] for key in own}
    as_released("serving paraphrase", ask(model, "paraphrase", **columns))
    widest = ask(model, "paraphrase", **{key: [x] for key, x in (own | {"n": 128}).items()})
    assert len(widest["scores"][0]) == 128 and widest["count"][0] > 16


def test_train_in_python_and_resume_by_command(call, rbm, listed, monkeypatch):
    Path("released_rewards.py").write_text(
        "seen = set()\n"
        "def brevity(sources, candidates, references):\n"
        "    seen.update(zip(sources, references))\n"
        "    return [-len(text) for text in candidates]\n"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    rewards = importlib.import_module("released_rewards")
    arguments = {"model_dir": "mine", "data": PAIRS, "reward": rewards.brevity}
    arguments |= {"init_from": MODEL, "init_stage": "pretrain", "init_only": "generator"}
    arguments |= {"overrides": {"reinforce.steps": 1}}
    reinforce = {"batch_size": 4, "rollouts": 0, "both_directions": False}
    config = {"stages": ["reinforce"], "reinforce": reinforce}
    assert isinstance(call(rbm_tf.train, config, **arguments), rbm_tf.Paraphraser)
    assert rewards.seen and rewards.seen <= {pair[:2] for pair in PAIRS if pair[2]}
    before = Path("mine/model.json").read_bytes()
    manifest = json.loads(before)
    assert (manifest["generator"], manifest["evaluator"]) == ("reinforce", None)
    assert manifest["reward"] == "released_rewards:brevity"
    assert manifest["stages"]["reinforce"]["outcome"] == "completed"

    # A run is resumed only if it is given the same pairs, settings and reward.
    call(rbm_tf.train, config=config, **arguments)
    Path("mine.yaml").write_text(yaml.safe_dump(config))
    words = "--model_dir=mine", "--config=mine.yaml", "--set=reinforce.steps=1"
    words += f"--init_from={MODEL}", "--init_stage=pretrain", "--init_only=generator"
    words += ("--reward=released_rewards:brevity",)
    for path, *flags in inputs.pair_files():
        assert not rbm("train", *words, f"--data={path}", *flags)
    rbm("train", *words, f"--data={DATA}", status=2)
    assert Path("mine/model.json").read_bytes() == before

    rbm("train", "--model_dir=mine", "--set=decode.beam_size=2")
    stored = surface.presets.flatten(yaml.safe_load(Path("mine/config.yaml").read_bytes()))
    assert stored.keys() >= listed["settings"].keys()
    assert (stored["decode.beam_size"], stored["generator.hidden_size"]) == (2, 16)


def test_the_program_uses_every_argument_and_flag(usage, listed):
    wanted = [f"{verb} --{name}" for verb, flags in listed["commands"].items() for name in flags]
    wanted += [f"augment {name}=" for name in listed["augment_options"]]
    for call, parameters in listed["calls"].items():
        for name, kind, *_ in parameters:
            wanted += [f"{call} {name}="] * (kind != "VAR_KEYWORD")
            wanted += [f"{call} {name}"] * (kind == "POSITIONAL_OR_KEYWORD")
    assert usage.missing(wanted) == []
