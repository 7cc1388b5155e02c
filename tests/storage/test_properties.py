import json

import pytest
from hypothesis import given

from rbm_tf.errors import RbmError
from rbm_tf.storage.model_directory import ModelDirectory
from tests.properties import EDITS, SWAPS, at_worst_refused, damaged, misshapen, seeded

SOUND = {
    "model.json": {"format": 1, "generator": "pretrain", "stages": {}},
    "generator/vocabulary.json": ["oslo", "far"],
    "generator/spellings.json": {"oslo": "Oslo"},
}


def read(folder, name, content):
    (folder / "generator").mkdir(exist_ok=True)
    for other, value in SOUND.items():
        (folder / other).write_bytes(content if other == name else json.dumps(value).encode())
    directory = ModelDirectory(folder)
    return directory.read_manifest(), directory.read_spellings()


@pytest.mark.parametrize("name", SOUND)
@seeded(20)
@given(EDITS, SWAPS)
def test_a_damaged_file_is_read_or_refused(tmp_path, name, edits, swaps):
    sound = json.dumps(SOUND[name]).encode()
    assert read(tmp_path, name, sound)[1] == {"oslo": "Oslo", "far": "far"}
    for content in damaged(sound, edits), json.dumps(misshapen(SOUND[name], swaps)).encode():
        with at_worst_refused():
            assert all(isinstance(x, str) for x in read(tmp_path, name, content)[1].values())


def test_a_deeply_nested_file_is_refused(tmp_path):
    with pytest.raises(RbmError, match="damaged"):
        read(tmp_path, "model.json", b"[" * 100_000)
