import json
import subprocess
import sys

import pytest

TEXTS = ["How far is Oslo from Zanzibar?", "", "who founded acme"]

# Loads as TF Serving does, in a process that has never imported rbm_tf or Keras's layers.
CLIENT = """
import json, sys
import tensorflow as tf, tensorflow_text

texts = [text.encode() for text in sys.argv[2:]]
with tf.compat.v1.Session(graph=tf.Graph()) as session:
    meta_graph = tf.compat.v1.saved_model.loader.load(session, ["serve"], sys.argv[1])

    def call(name, **inputs):
        signature = meta_graph.signature_def[name]
        assert set(signature.inputs) == set(inputs)
        fetches = {key: output.name for key, output in signature.outputs.items()}
        found = session.run(fetches, {signature.inputs[key].name: x for key, x in inputs.items()})
        return {key: value.tolist() for key, value in found.items()}

    answers = call("serving_default", text=[*texts, b"bad \\xff bytes " * 99])
    scores = call("score", source=texts, target=texts[::-1])
graph = meta_graph.graph_def
nodes = [*graph.node, *(node for f in graph.library.function for node in f.node_def)]
assert "rbm_tf" not in sys.modules
print(json.dumps([answers, scores, list({node.op for node in nodes})], default=bytes.decode))
"""


def test_the_export_loads_as_tf_serving_would_and_answers_alike(
    rbm, model_dir, paraphraser, tmp_path
):
    (tmp_path / "7").mkdir()
    status, stdout, _ = rbm(
        "export", f"--model_dir={model_dir}", f"--output_dir={tmp_path}", "--n=2"
    )
    assert (status, stdout) == (0, f"{tmp_path / '8'}\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["7", "8"]

    command = [sys.executable, "-c", CLIENT, tmp_path / "8", *TEXTS]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    answers, scores, ops = json.loads(output)
    for row, found in enumerate(paraphraser.paraphrase(TEXTS, n=2)):
        assert answers["truncated"][row] == found.truncated
        assert answers["paraphrases"][row] == ([item.text for item in found] or ["", ""])
        expected = [item.score for item in found] or [0, 0]
        assert answers["scores"][row] == pytest.approx(expected, abs=1e-4)
    assert answers["count"] == [2, 0, 2, 2]
    assert answers["reason"] == ["", "the input is empty", "", ""]
    assert answers["truncated"][1::2] == [False, True]
    assert scores["score"] == pytest.approx(paraphraser.score(TEXTS, TEXTS[::-1]), abs=1e-5)
    assert not [op for op in ops if op.startswith(("Rbm", "Cudnn")) or "PyFunc" in op]
