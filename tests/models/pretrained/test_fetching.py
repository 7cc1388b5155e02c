import errno
import hashlib
import http.server
import json
import logging
import os
import shutil
import subprocess
import sys
import threading

import huggingface_hub
import numpy as np
import pydantic
import pytest
import safetensors.numpy
from huggingface_hub import constants, file_download, hf_api

from rbm_tf.errors import RbmError
from rbm_tf.models.pretrained.base import Pin
from rbm_tf.models.pretrained.fetching import fetch, reopen

NAME = "someone/tiny"
FIRST, SECOND = "1" * 40, "2" * 40
TYPES = ("t5", "bart")
INDEX = "model.safetensors.index.json"


def weights(value=1.0):
    return safetensors.numpy.save({"w": np.full((4, 4), value, np.float32)})


def index(*shards):
    return json.dumps({"weight_map": {f"w{i}": shard for i, shard in enumerate(shards)}}).encode()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


NEEDED = {
    "config.json": b'{"model_type": "bart", "is_encoder_decoder": true}',
    "tokenizer.json": b"{}",
    "tokenizer_config.json": b"{ }",
    "model.safetensors": weights(),
}
FILES = NEEDED | {"pytorch_model.bin": b"pickle", "modeling.py": b"code", "onnx/vocab.txt": b"a"}
CHECKSUMS = {file: sha256(content) for file, content in NEEDED.items()}


class Hub(http.server.HTTPServer):
    """Serves the one model NAME, whose last commit is its main branch."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.commits = {FIRST: dict(FILES)}
        self.is_gated = False
        self.is_down = False
        self.requests = []
        self.downloads = []


class HubHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(self.path)
        if hub.is_down:
            return
        before, name, after = self.path.partition("?")[0].partition(NAME)
        if not name:
            return self.refuse(404, "RepoNotFound")
        revision, _, file = after.removeprefix("/").partition("/")[2].partition("/")
        commit = list(hub.commits)[-1] if revision in ("", "main") else revision
        if commit not in hub.commits:
            return self.refuse(404, "RevisionNotFound")
        files = hub.commits[commit]
        if before == "/api/models/":
            info = {"id": NAME, "sha": commit, "siblings": [{"rfilename": f} for f in files]}
            return self.answer(200, {}, json.dumps(info).encode())
        if hub.is_gated:
            return self.refuse(403, "GatedRepo")
        if file not in files:
            return self.refuse(404, "EntryNotFound")
        if self.command == "GET":
            hub.downloads.append(file)
        etag = sha256(files[file])[: 64 if file.endswith(".safetensors") else 40]
        self.answer(200, {"X-Repo-Commit": commit, "ETag": f'"{etag}"'}, files[file])

    do_HEAD = do_GET

    def refuse(self, status, code):
        self.answer(status, {"X-Error-Code": code}, b"")

    def answer(self, status, headers, body):
        self.send_response(status)
        always = {"Content-Length": len(body), "X-HF-Warning": "unauthenticated; Set a token"}
        for key, value in (headers | always).items():
            self.send_header(key, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """The only hub that these tests can reach, and an empty cache."""
    server = Hub()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    monkeypatch.setattr(hf_api.api, "endpoint", server.url)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def folder(tmp_path):
    for file, content in FILES.items():
        (tmp_path / "tiny" / file).parent.mkdir(exist_ok=True)
        (tmp_path / "tiny" / file).write_bytes(content)
    return tmp_path / "tiny"


@pytest.fixture
def own_copy(tmp_path):
    return tmp_path / "model" / "base"


def refusal(function, *arguments):
    with pytest.raises(RbmError) as raised:
        function(*arguments)
    assert "\n" not in str(raised.value)
    return str(raised.value)


def test_a_folder_is_pinned_by_its_absolute_path(folder, hub, monkeypatch):
    monkeypatch.setenv("HOME", str(folder.parent))
    for name in ("tiny", "~/tiny", str(folder)):
        base = fetch(name, None, TYPES)
        assert base.pin == Pin(name=str(folder), revision=None, checksums=CHECKSUMS)
        assert (base.folder, base.config["model_type"]) == (folder, "bart")
    assert not hub.requests


def test_a_folder_wins_over_a_hub_name_but_not_over_a_hub_pin(folder, own_copy):
    pin = fetch(NAME, None, TYPES).pin
    named_alike = shutil.copytree(folder, folder.parent / NAME)
    assert fetch(NAME, None, TYPES).folder == named_alike
    assert reopen(pin, own_copy).folder != named_alike


@pytest.mark.parametrize(
    ("name", "revision", "message"),
    [
        ("./absent", None, "no such folder"),
        ("~nobody-here/x", None, "no such folder"),
        ("a/b/c", None, "no such folder"),
        ("tiny/config.json", None, "is a file"),
        ("tiny/onnx", None, "has no config.json"),
        ("tiny", "main", "a folder has no revisions"),
        ("two words", None, "neither a folder nor a hub name"),
        ("", None, "neither a folder nor a hub name"),
        ("x" * 300, None, "neither a folder nor a hub name"),
    ],
)
def test_a_bad_name_is_refused_without_the_hub(folder, hub, name, revision, message):
    assert message in refusal(fetch, name, revision, TYPES)
    assert not hub.requests


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", b'{"model_type": "ba', "damaged"),
        ("config.json", b"[]", "expected a JSON object"),
        ("tokenizer.json", b"\xff{", "damaged"),
        ("tokenizer_config.json", b"", "it is empty"),
        ("model.safetensors", weights()[:-1], "cut short"),
        ("model.safetensors", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_a_damaged_file_is_named(folder, file, content, message):
    (folder / file).write_bytes(content)
    line = refusal(fetch, "tiny", None, TYPES)
    assert line.startswith(f"{folder / file}: ") and message in line


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (index("a.safetensors", "b.safetensors"), "b.safetensors: missing"),
        (index("../tiny/a.safetensors"), f"{INDEX}: damaged"),
        (index("pytorch_model.bin"), f"{INDEX}: damaged"),
        (index(["a.safetensors"]), f"{INDEX}: damaged"),
        (b"{}", f"{INDEX}: damaged"),
    ],
)
def test_an_index_must_name_shards_beside_it(folder, content, message):
    (folder / "model.safetensors").rename(folder / "a.safetensors")
    (folder / INDEX).write_bytes(content)
    assert message in refusal(fetch, "tiny", None, TYPES)


def test_only_what_is_read_is_downloaded(hub):
    base = fetch(NAME, None, TYPES)
    assert base.pin == Pin(name=NAME, revision=FIRST, checksums=CHECKSUMS)
    assert hub.downloads == list(NEEDED)


@pytest.mark.parametrize("older", [("vocab.json", "merges.txt"), ("vocab.txt",), ("spm.model",)])
def test_an_older_vocabulary_is_downloaded_only_without_tokenizer_json(hub, older):
    hub.commits[FIRST] |= dict.fromkeys(older, b"{}")
    assert fetch(NAME, None, TYPES).pin.checksums == CHECKSUMS
    assert hub.downloads == list(NEEDED)
    del hub.commits[FIRST]["tokenizer.json"]
    assert set(fetch(NAME, None, TYPES).pin.checksums) == {*NEEDED, *older} - {"tokenizer.json"}


def test_shards_are_downloaded_and_pinned(hub, own_copy):
    shards = {"a.safetensors": weights(1), "b.safetensors": weights(2)}
    hub.commits[FIRST] |= shards | {INDEX: index(*shards), "other.safetensors": weights(3)}
    del hub.commits[FIRST]["model.safetensors"]
    base = fetch(NAME, None, TYPES)
    assert set(base.pin.checksums) == {*NEEDED, INDEX, *shards} - {"model.safetensors"}
    assert reopen(base.pin, own_copy) == base


def test_another_type_is_refused_before_its_weights_are_downloaded(hub):
    line = refusal(fetch, NAME, None, ["t5", "bert"])
    assert "'bart'" in line and "bert, t5" in line
    assert hub.downloads == ["config.json"]


def test_pickled_weights_are_left_with_a_way_to_convert_them(hub):
    del hub.commits[FIRST]["model.safetensors"]
    line = refusal(fetch, NAME, None, TYPES)
    assert f'from_pretrained("{NAME}", revision="{FIRST}")' in line
    assert "AutoModelForSeq2SeqLM" in line
    assert hub.downloads == ["config.json"]


def test_a_cached_model_prints_nothing(hub, tmp_path):
    # In a process of its own, because the library gives each warning only once.
    fetch(NAME, None, TYPES)
    script = f"""
import logging, sys
from rbm_tf.models.pretrained.fetching import fetch
logging.basicConfig()
logging.getLogger("rbm_tf").setLevel(logging.INFO)
fetch("{NAME}", None, ["bart"])
assert not {{"tensorflow", "torch", "transformers"}} & set(sys.modules)
"""
    environment = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
    environment |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path)}
    environment |= {"HF_HUB_CACHE": constants.HF_HUB_CACHE, "PYTHONPATH": os.pathsep.join(sys.path)}
    child = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert (child.returncode, child.stdout, child.stderr) == (0, b"", b"")


def test_a_download_is_announced_and_the_librarys_log_level_is_restored(caplog):
    level = huggingface_hub.logging.get_verbosity()
    with caplog.at_level(logging.INFO, "rbm_tf"):
        fetch(NAME, None, TYPES)
    assert f"Downloading model.safetensors of {NAME}" in caplog.messages
    assert huggingface_hub.logging.get_verbosity() == level


def test_without_the_hub_only_a_cached_model_works(hub, monkeypatch):
    hub.is_down = True
    line = refusal(fetch, NAME, None, TYPES)
    assert "check the network" in line and f"hf download {NAME} " in line
    hub.is_down = False
    base = fetch(NAME, None, TYPES)
    hub.is_down = True
    assert fetch(NAME, None, TYPES) == base
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert fetch(NAME, FIRST, TYPES) == base
    (base.folder / "model.safetensors").unlink()
    assert "HF_HUB_OFFLINE is set" in refusal(fetch, NAME, None, TYPES)


@pytest.mark.parametrize(
    ("name", "revision", "message"),
    [
        ("someone/else", None, "no such folder or hub model"),
        (NAME, "v9", "no revision v9"),
        (NAME, None, "a gated model"),
    ],
)
def test_the_hubs_refusal_is_explained(hub, name, revision, message):
    hub.is_gated = True
    line = refusal(fetch, name, revision, TYPES)
    assert message in line and f"hf download {name} " in line


def test_a_full_disk_names_the_cache(monkeypatch):
    def fill(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(file_download, "http_get", fill)
    line = refusal(fetch, NAME, None, TYPES)
    assert f"cannot write in {constants.HF_HUB_CACHE}: No space left" in line


def test_a_corrupt_blob_is_caught_and_the_remedy_mends_it():
    base = fetch(NAME, None, TYPES)
    (base.folder / "model.safetensors").write_bytes(weights(2))
    command = f"hf download {NAME} model.safetensors --revision {FIRST} --force-download"
    assert refusal(fetch, NAME, None, TYPES).endswith(command)
    huggingface_hub.hf_hub_download(NAME, "model.safetensors", revision=FIRST, force_download=True)
    assert fetch(NAME, None, TYPES) == base


def test_reopening_a_cached_model_makes_no_request(hub, own_copy):
    base = fetch(NAME, None, TYPES)
    hub.requests.clear()
    assert reopen(Pin.model_validate_json(base.pin.model_dump_json()), own_copy) == base
    assert not hub.requests


def test_reopening_downloads_the_pinned_commit_after_the_branch_has_moved(hub, own_copy):
    base = fetch(NAME, None, TYPES)
    shutil.rmtree(constants.HF_HUB_CACHE)
    hub.commits[SECOND] = FILES | {"model.safetensors": weights(2)}
    assert fetch(NAME, None, TYPES).pin.revision == SECOND
    assert reopen(base.pin, own_copy) == base


def test_a_base_that_is_gone_says_where_to_put_it(folder, own_copy, monkeypatch):
    pin = fetch("tiny", None, TYPES).pin
    shutil.rmtree(folder)
    line = refusal(reopen, pin, own_copy)
    assert "is gone" in line and str(own_copy) in line
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    line = refusal(reopen, Pin(name=NAME, revision=FIRST, checksums=CHECKSUMS), own_copy)
    assert f"hf download {NAME} {' '.join(NEEDED)} --revision {FIRST}" in line
    assert "HF_HUB_OFFLINE" in line and str(own_copy) in line


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", weights(2), "model.safetensors has changed"),
        ("tokenizer.json", None, "tokenizer.json is missing"),
        ("added_tokens.json", b"{}", "added_tokens.json was not part of it"),
    ],
)
def test_any_difference_from_the_pin_is_refused(folder, own_copy, file, content, message):
    pin = fetch("tiny", None, TYPES).pin
    (folder / file).unlink(missing_ok=True)
    if content:
        (folder / file).write_bytes(content)
    assert message in refusal(reopen, pin, own_copy)


@pytest.mark.parametrize("single_is_pinned", [True, False])
def test_weights_in_the_other_layout_are_a_difference(folder, own_copy, single_is_pinned):
    (folder / "a.safetensors").write_bytes(weights())
    (folder / INDEX).write_bytes(index("a.safetensors"))
    if not single_is_pinned:
        (folder / "model.safetensors").unlink()
    base = fetch("tiny", None, TYPES)
    (folder / "model.safetensors").write_bytes(weights())
    if single_is_pinned:
        # As in Transformers, the single file hides the shards, which are never read.
        assert reopen(base.pin, own_copy) == base
    else:
        assert "model.safetensors was not part of it" in refusal(reopen, base.pin, own_copy)


def test_a_copy_stands_alone(hub, own_copy):
    base = fetch(NAME, None, TYPES)
    base.copy_to(own_copy)
    base.copy_to(own_copy)
    shutil.rmtree(constants.HF_HUB_CACHE)
    hub.requests.clear()
    copy = reopen(base.pin, own_copy)
    copy.copy_to(own_copy)
    assert (copy.pin, copy.folder, hub.requests) == (base.pin, own_copy, [])
    assert {path.name: path.read_bytes() for path in own_copy.iterdir()} == NEEDED


def test_a_failed_copy_leaves_nothing(folder, own_copy):
    base = fetch("tiny", None, TYPES)
    (folder / "model.safetensors").write_bytes(weights(2))
    assert "has changed" in refusal(base.copy_to, own_copy)
    (folder / "model.safetensors").unlink()
    assert "model.safetensors: cannot read" in refusal(base.copy_to, own_copy)
    assert not list(own_copy.parent.iterdir())


def test_a_copy_replaces_no_other_files(folder, own_copy):
    own_copy.mkdir(parents=True)
    (own_copy / "notes.txt").touch()
    assert "is not a copy" in refusal(fetch("tiny", None, TYPES).copy_to, own_copy)
    assert [path.name for path in own_copy.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("file", ["../x", "/x", "a/b", "a\\b", "..", "", "x\n", "--force"])
def test_a_pin_names_only_plain_files(file):
    with pytest.raises(pydantic.ValidationError, match="not a plain file name"):
        Pin(name=NAME, revision=FIRST, checksums={file: "0" * 64})


@pytest.mark.parametrize("revision", ["main", "../x"])
def test_a_pins_revision_is_a_commit(revision):
    with pytest.raises(pydantic.ValidationError):
        Pin(name=NAME, revision=revision, checksums=CHECKSUMS)
