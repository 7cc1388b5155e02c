"""With RBM_SERVER_PYTHON, the export is loaded by that Python: TensorFlow 2.20's in .ci/run."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import rbm_tf
from rbm_tf.cli.main import run
from rbm_tf.inference.module import ServingModule
from rbm_tf.inference.request import Request
from rbm_tf.models.architectures import new_generator
from rbm_tf.text.codecs.vocabulary import Vocabulary
from tests.tiny import enumerable_model

# Those that an export may use. Each is in TensorFlow or tensorflow-text 2.20.
SERVER_OPS = Path(__file__).with_name("server_ops.txt").read_text().split()
TEXTS = ["How far is Oslo from Zanzibar?", "", "- who founded {x}", "Who is Bo? Where is Lima?"]
OWN_OPTIONS = [
    {"n": 1},
    {"n": 4, "sample": True, "temperature": 0.7, "seed": 5, "top_k": 9},
    {"n": 4, "novelty": 0.9, "beam_size": 30},
    {"n": 2, "keep": ["far is", "absent"]},
    {"n": 4, "min_score": 0.99},
]
REFUSED = {
    "n must be from 1 to 128": {"n": 129},
    "temperature must be 0 or above": {"temperature": float("nan")},
    "novelty must be from 0 to 1, or -1": {"novelty": 2},
    "keep must be at most 256 phrases and 10,000 bytes": {"keep": "a\n" * 300},
}
CLIENT = """
import json, sys
from concurrent.futures import ThreadPoolExecutor
from tensorflow.python.framework import op_def_registry
from benchmarks.session_server import SessionServer

server, (requests, small, listed) = SessionServer(sys.argv[1]), json.load(sys.stdin)

def call(request):
    signature, inputs = request
    inputs = {
        key: [x.encode(errors="surrogateescape") if isinstance(x, str) else x for x in values]
        for key, values in inputs.items()
    }
    return {key: x.tolist() for key, x in server.call(signature, **inputs).items()}

found = {name: call(request) for name, request in requests.items()}
with ThreadPoolExecutor(len(small)) as pool:
    found["at once"] = list(zip(small, pool.map(call, map(requests.get, small))))
graph = server.meta_graph.graph_def
nodes = [*graph.node, *(node for f in graph.library.function for node in f.node_def)]
found["ops"] = sorted({node.op for node in nodes})
found["unknown ops"] = [op for op in listed if op_def_registry.get(op) is None]
found["inputs"] = {name: sorted(x.inputs) for name, x in server.meta_graph.signature_def.items()}
found["warmed up"] = server.warmed_up
assert "rbm_tf" not in sys.modules
print(json.dumps(found, default=bytes.decode))
"""


def own_options_request():
    rows = [
        {
            **options,
            "keep": "\n".join(options.get("keep", [])),
            "temperature": options.get("temperature", 0),
        }
        for options in OWN_OPTIONS
    ]
    usual = {"text": TEXTS[0], "n": 1, "keep": "", "min_score": -1, "novelty": -1, "seed": 0}
    rows = [
        {**usual, "temperature": 0, "beam_size": 0, "top_k": 0, **row}
        for row in [*rows, *REFUSED.values()]
    ]
    return {name: [row[name] for row in rows] for name in Request._fields}


@pytest.fixture(scope="module")
def exported(trained, tmp_path_factory, pytestconfig):
    """The model that was exported, and what a moved copy of the export answered."""
    folder = tmp_path_factory.mktemp("export")
    directory = shutil.copytree(trained[0], folder / "model")
    settings = {"by_sentence": True, "evaluator_weight": 0.5, "novelty": 0.1, "checks": True}
    settings["protect"] = True
    rbm_tf.train(model_dir=directory, overrides={"decode": settings})
    exact = rbm_tf.Paraphraser.load(directory, precision="float32")
    (folder / "served" / "7").mkdir(parents=True)
    flags = f"--model_dir={directory}", f"--output_dir={folder / 'served'}"
    assert run(["export", *flags, "--n=2", "--beam_size=24", "--max_n=4"]) == 0
    assert sorted(path.name for path in (folder / "served").iterdir()) == ["7", "8"]
    shutil.rmtree(directory)
    moved = shutil.move(folder / "served" / "8", folder / "moved")

    awkward = ["bad \udcff bytes", "word " * 400_000, "word " * 30, "\0"]
    own = own_options_request()
    requests = {
        "default": ("serving_default", {"text": TEXTS}),
        "large": ("serving_default", {"text": [*TEXTS * 30, *awkward]}),
        "none": ("serving_default", {"text": []}),
        "own": ("paraphrase", own),
        "heavy": ("serving_default", {"text": ["Who is Bo? " * 42, "Who is Bo? " * 43]}),
        **{
            f"part {at}": ("paraphrase_batched", {key: x[at : at + 3] for key, x in own.items()})
            for at in (0, 3, 6)
        },
        "one": ("paraphrase_batched", {key: x[:1] for key, x in own.items()}),
        "scores": ("score", {"source": TEXTS * 80 + awkward, "target": TEXTS[::-1] * 81}),
    }
    at_once = ["default", "none", "part 0", "part 3", "part 6", "one"] * 5
    output = subprocess.check_output(
        [os.environ.get("RBM_SERVER_PYTHON", sys.executable), "-c", CLIENT, moved],
        input=json.dumps([requests, at_once, SERVER_OPS]).encode(),
        cwd=pytestconfig.rootpath,
    )
    return exact, json.loads(output)


def assert_row(answers, row, expected, width):
    padding = width - len(expected)
    assert answers["paraphrases"][row] == [item.text for item in expected] + [""] * padding
    scores = [item.score for item in expected] + [0] * padding
    assert answers["scores"][row] == pytest.approx(scores, abs=1e-4)
    assert answers["count"][row] == len(expected)
    assert answers["reason"][row] == (expected.reason or "")
    assert answers["truncated"][row] == expected.truncated


def test_the_default_signature_answers_as_decode_does_in_a_batch_of_any_size(exported):
    exact, served = exported
    expected = exact.paraphrase(TEXTS, n=2, beam_size=24)
    assert any(expected)
    for row in range(len(TEXTS) * 30):
        assert_row(served["large"], row, expected[row % len(TEXTS)], width=2)
    assert {key: x[: len(TEXTS)] for key, x in served["large"].items() if key != "scores"} == {
        key: x for key, x in served["default"].items() if key != "scores"
    }
    assert served["none"] == {key: [] for key in served["default"]}


def test_an_awkward_string_gets_its_own_reason(exported):
    answers = exported[1]["large"]
    assert {len(column) for column in answers.values()} == {len(TEXTS) * 30 + 4}
    assert answers["reason"][-3:] == [
        "the input is longer than 10,000 bytes",
        "the sentence is longer than the model reads",
        "the input is empty",
    ]
    assert answers["truncated"][-3:] == [True, True, False]


def test_each_row_may_have_its_own_options_and_a_bad_one_fails_alone(exported):
    exact, served = exported
    for row, options in enumerate(OWN_OPTIONS):
        assert_row(served["own"], row, exact.paraphrase(TEXTS[:1], **options)[0], width=4)
    assert served["own"]["reason"][len(OWN_OPTIONS) :] == list(REFUSED)


def test_the_parts_of_a_request_that_the_server_splits_can_be_joined(exported):
    served = exported[1]
    # The parts' largest n are 4, 4 and 1.
    joined = {
        key: np.concatenate([served[f"part {at}"][key] for at in (0, 3, 6)]).tolist()
        for key in served["own"]
    }
    assert joined["paraphrases"] == served["own"]["paraphrases"]
    assert joined["reason"] == [x.replace("128", "4") for x in served["own"]["reason"]]
    assert np.shape(served["one"]["scores"]) == (1, 4)


def test_callers_at_once_get_the_answers_that_each_gets_alone(exported):
    served = exported[1]
    for name, answers in served["at once"]:
        assert answers | {"scores": None} == served[name] | {"scores": None}
        np.testing.assert_allclose(answers["scores"], served[name]["scores"], atol=1e-5)


def test_a_row_of_too_much_work_fails_alone(exported):
    light, heavy = exported[1]["heavy"]["reason"]
    assert "1,024" in heavy and "1,024" not in light


def test_pairs_are_scored_as_score_does(exported):
    exact, served = exported
    expected = exact.score(TEXTS, TEXTS[::-1]) * 80
    assert served["scores"]["score"][:-4] == pytest.approx(expected, abs=1e-5)
    assert served["scores"]["truncated"][-4:] == [False, True, False, False]


def test_it_needs_only_the_servers_ops_and_warms_every_signature(exported):
    served = exported[1]
    assert set(served["ops"]) <= set(SERVER_OPS)
    assert served["unknown ops"] == []
    assert not [op for op in SERVER_OPS if op.startswith(("Rbm", "Cudnn")) or "PyFunc" in op]
    assert served["warmed up"] == ["serving_default", "paraphrase", "paraphrase_batched", "score"]


def test_the_signatures_never_gain_or_lose_an_input(exported):
    own = ["beam_size", "keep", "min_score", "n", "novelty", "seed", "temperature", "text", "top_k"]
    assert {name: exported[1]["inputs"][name] for name in exported[1]["warmed up"]} == {
        "serving_default": ["text"],
        "paraphrase": own,
        "paraphrase_batched": own,
        "score": ["source", "target"],
    }


@pytest.mark.slow
@pytest.mark.parametrize("architecture", ["residual_lstm", "vae"])
def test_the_other_kinds_of_model_need_only_the_servers_ops_too(architecture):
    settings = {"generator.architecture": architecture, "generator.layers": 2}
    model = enumerable_model(
        {**settings, "evaluator.architecture": "contextual", "tokens": "characters"}
    )
    model.generator = new_generator(model.config, Vocabulary({"a": "a"}, "characters"))
    module = ServingModule(model, "reference")
    for function in (module.search_or_sample, module.score):
        graph = function.get_concrete_function().graph.as_graph_def()
        nodes = [*graph.node, *(node for f in graph.library.function for node in f.node_def)]
        assert {node.op for node in nodes} - set(SERVER_OPS) == set()


def test_an_export_that_fails_midway_leaves_no_version(rbm, model_dir, tmp_path):
    def write_half(path, **_):
        Path(path).mkdir()
        assert not list(tmp_path.glob("[0-9]*"))
        raise OSError(errno.ENOSPC, "No space left on device")

    with mock.patch("rbm_tf.inference.export._archive", lambda *_: mock.Mock(write_out=write_half)):
        status, _, stderr = rbm("export", f"--model_dir={model_dir}", f"--output_dir={tmp_path}")
    assert (status, "make room" in stderr, list(tmp_path.iterdir())) == (2, True, [])
