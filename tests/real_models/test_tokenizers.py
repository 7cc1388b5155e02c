"""The in-graph tokenizers against Transformers' own, on published vocabularies."""

import gzip
import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tensorflow as tf

from rbm_tf.text.subwords.loading import load_tokenizer

pytestmark = pytest.mark.real_models

MODELS = [
    "facebook/bart-base",
    "cross-encoder/nli-MiniLM2-L6-H768",
    "google-t5/t5-small",
    "google/flan-t5-small",
    "cross-encoder/nli-deberta-v3-xsmall",
    "sentence-transformers/all-MiniLM-L6-v2",
]
SENTENCE_COUNT = 10_000
# A child process keeps torch, which Transformers imports, apart from TensorFlow.
REFERENCE = """
import json, sys
from transformers import AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained(sys.argv[1])
ids = tokenizer(json.load(sys.stdin), add_special_tokens=False).input_ids
tokenizer.save_pretrained(sys.argv[2])
json.dump({"ids": ids, "size": len(tokenizer), "special": tokenizer.all_special_ids}, sys.stdout)
"""


@pytest.fixture(scope="module")
def sentences():
    if "RBM_TEST_DATA" not in os.environ:
        pytest.skip("RBM_TEST_DATA is not set")
    paths = sorted(Path(os.environ["RBM_TEST_DATA"], "open/sentences").glob("*.txt.gz"))
    rng, drawn = random.Random(0), []
    for i, path in enumerate(paths):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            lines = [" ".join(line.split()) for line in file]
        drawn += rng.sample(lines, (SENTENCE_COUNT + i) // len(paths))
    assert len(drawn) == SENTENCE_COUNT
    return drawn


@pytest.fixture(scope="module", params=MODELS)
def reference(request, sentences, hub_folder, tmp_path_factory):
    """The hub's folder, the folder that Transformers saves from it, and what Transformers says."""
    published, saved = hub_folder(request.param), tmp_path_factory.mktemp("saved")
    child = subprocess.run(
        [sys.executable, "-c", REFERENCE, published, saved],
        input=json.dumps(sentences),
        capture_output=True,
        text=True,
    )
    assert child.returncode == 0, child.stderr
    return published, saved, json.loads(child.stdout)


@pytest.mark.parametrize("layout", ["published", "saved", "old"])
def test_ids_equal_transformers(reference, sentences, layout, tmp_path):
    published, saved, expected = reference
    folder = saved if layout == "saved" else published
    if layout == "old":
        if not [*published.glob("vocab.*"), *published.glob("*.model")]:
            pytest.skip("the hub serves this vocabulary only as tokenizer.json")
        newer = shutil.ignore_patterns("tokenizer.json", "*.safetensors")
        folder = shutil.copytree(published, tmp_path / "old", ignore=newer)
    tokenizer = load_tokenizer(folder)

    found = tokenizer.encode(tf.constant(sentences)).to_list()

    compared = zip(sentences, found, expected["ids"], strict=True)
    assert [text for text, ours, theirs in compared if ours != theirs] == []
    assert tokenizer.size == expected["size"]
    assert tokenizer.special_ids == set(expected["special"])
