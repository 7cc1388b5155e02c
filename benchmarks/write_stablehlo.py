"""Writes the xla backend's rollouts as StableHLO, with inputs and the reference's answers.

  python -m benchmarks.write_stablehlo --model_dir=runs/benchmark --output_dir=runs/stablehlo

`run_stablehlo.py` then checks and times that program on a machine with only JAX.
"""

from pathlib import Path

import numpy as np
import tensorflow as tf
from absl import app, flags

from benchmarks.ours import load_pretrained
from rbm_tf.data.prepared import read_splits
from rbm_tf.ops import backend, random
from rbm_tf.search.rollouts import roll_out
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.text.codecs.vocabulary import Vocabulary
from rbm_tf.text.sequences import Sequences
from rbm_tf.text.tokenizer import to_tensor, tokenize

MODEL_DIR = flags.DEFINE_string("model_dir", None, "A model with an evaluator.", required=True)
OUTPUT_DIR = flags.DEFINE_string("output_dir", None, "Where the two files go.", required=True)


def write(model_dir: str, output_dir: Path) -> None:
    """Writes rollouts.mlir and rollouts.npz, for one batch at the model's own settings."""
    model = load_pretrained(model_dir)
    vocabulary, generator = model.require_generator()
    assert isinstance(vocabulary, Vocabulary)
    evaluator = model.require_evaluator()
    settings, sizes = model.config.reinforce, model.config.generator
    pairs = read_splits(ModelDirectory(model_dir).data).validation[: settings.batch_size]
    texts = to_tensor([pair.source for pair in pairs])
    source = tokenize(texts, sizes.max_source_length, sizes.max_source_length)
    inputs = vocabulary.encode_source(source), evaluator.encode(source), random.text_keys(1, texts)
    # One program can hold no text, so a table stands in for the words between the networks.
    by_word = evaluator.encode(source._replace(words=vocabulary.words[None])).ids

    def episodes(ids: Sequences, evaluator_ids: Sequences, keys: tf.Tensor) -> list[tf.Tensor]:
        judge, width = evaluator.prepare_ids(evaluator_ids), sizes.max_target_length
        table = tf.concat([tf.tile(by_word, [len(pairs), 1]), evaluator_ids.ids], axis=1)

        def score(sentences: tf.Tensor, outputs: Sequences) -> tf.Tensor:
            places = sentences[:, None] * tf.shape(table)[1] + outputs.ids
            words = tf.gather(tf.reshape(table, [-1]), places)
            return judge(sentences, Sequences(words, outputs.word_counts))

        actions, _, values = roll_out(generator, ids, score, keys, settings.rollouts, width)
        return [tf.pad(x, [[0, 0], [0, width - tf.shape(x)[1]]]) for x in (actions.ids, values)]

    words, values = episodes(*inputs)
    function = tf.function(episodes, jit_compile=True, autograph=False)
    with backend.use("xla"):
        program = function.experimental_get_compiler_ir(*inputs)(stage="stablehlo")
    # The program takes the function's arguments, and then what it captured: the weights.
    captured = [
        tf.raw_ops.ReadVariableOp(resource=x, dtype=tf.float32) if x.dtype == tf.resource else x
        for x in function.get_concrete_function(*inputs).captured_inputs
    ]
    arguments = {
        f"argument_{i:03d}": x for i, x in enumerate([*tf.nest.flatten(inputs), *captured])
    }
    output_dir.mkdir(parents=True, exist_ok=True)
    (output_dir / "rollouts.mlir").write_text(program)
    np.savez(output_dir / "rollouts.npz", words=words, values=values, **arguments)


if __name__ == "__main__":
    app.run(lambda _: write(MODEL_DIR.value, Path(OUTPUT_DIR.value)))
