"""Measures rbm_tf. `speed.py` runs each function in a process of its own."""

import itertools
import math
import time
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np
import tensorflow as tf

from benchmarks.textbook import textbook_values
from benchmarks.timing import median_seconds, peak_megabytes, serve
from rbm_tf.config.presets import load_config
from rbm_tf.config.settings import Part
from rbm_tf.data.pairs import Pair
from rbm_tf.data.splits import Splits
from rbm_tf.models.architectures import new_generator, pretrained_evaluator, pretrained_generator
from rbm_tf.models.layers.building import named_weights
from rbm_tf.models.model import Model
from rbm_tf.models.pretrained.families import MODEL_TYPES
from rbm_tf.models.pretrained.fetching import fetch
from rbm_tf.ops import backend as backends
from rbm_tf.ops import random
from rbm_tf.ops.backend_choice import resolve
from rbm_tf.ops.compilation import graph_function
from rbm_tf.rl.rewards import EvaluatorReward
from rbm_tf.search.rollouts import roll_out
from rbm_tf.storage.model import load_model
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.text.codecs.codec import Candidates
from rbm_tf.text.codecs.vocabulary import Vocabulary
from rbm_tf.text.sequences import END, Sequences
from rbm_tf.text.tokenizer import to_tensor, tokenize
from rbm_tf.training.stages.fit_evaluator import FitEvaluator
from rbm_tf.training.stages.pretrain import Pretrain
from rbm_tf.training.stages.reinforce import Reinforce

Result = dict[str, Any]


def q_values(
    model_dir: str,
    batches: list[list[str]],
    method: str,
    rollouts: int = 4,
    max_length: int = 20,
    vocabulary_size: int | None = None,
    never_end: bool = False,
    count_flops: bool = True,
) -> Result:
    """From text to Q values, scoring included. `method` is "textbook" or a backend."""
    model = load_pretrained(model_dir)
    if vocabulary_size:
        _grow_vocabulary(model, vocabulary_size)
    codec, generator = model.require_generator()
    if never_end:
        bias = named_weights(generator)["to_vocabulary/bias"]
        bias.assign_sub(tf.one_hot(END, bias.shape[0], 100.0))
    evaluator = model.require_evaluator()
    backend = resolve("reference" if method == "textbook" else method)

    def values(texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        source = tokenize(texts, max_length, max_length if backend == "xla" else 1)
        ids, judge = codec.encode_source(source), evaluator.prepare(source)

        def score(sentences: tf.Tensor, outputs: Sequences) -> tf.Tensor:
            return judge(Candidates(codec, source, sentences, outputs))

        if method == "textbook":
            sample, found = textbook_values(generator, ids, score, rollouts, max_length)
        else:
            keys = random.text_keys(1, texts)
            sample, _, found = roll_out(generator, ids, score, keys, rollouts, max_length)
        return sample.lengths, found

    function = graph_function(values, [tf.TensorSpec([None], tf.string)], backend)
    inputs, outputs = [to_tensor(batch) for batch in batches], []
    seconds = median_seconds(lambda texts: outputs.append(function(texts)), inputs)
    words = sum(int(tf.reduce_sum(lengths)) for lengths, _ in outputs)
    result = {
        "seconds": seconds,
        "megabytes": peak_megabytes(),
        "mean_length": words / sum(len(lengths) for lengths, _ in outputs),
        "mean_q": sum(float(tf.reduce_sum(found)) for _, found in outputs) / words,
    }
    if count_flops and backend != "xla":
        counted = inputs[:1] if method == "textbook" else inputs
        with backends.use(backend):
            result["flops"] = float(np.median([_matmul_flops(values, x) for x in counted]))
    return result


def pretraining(
    model_dir: str, pairs: list[list[str]], batch_size: int, steps: int, windows: int
) -> Result:
    """The time of `steps` whole steps: reading, tokenising, both passes, and Adam."""
    model = load_pretrained(
        model_dir,
        {"backend": "native", "pretrain": {"batch_size": batch_size, "both_directions": False}},
    )
    stage = Pretrain(model, _splits(pairs))
    batches = stage.train.for_training(1, 0)

    def train(_: object) -> None:
        for step in range(steps):
            float(stage.train_step(next(batches), step)["loss"])

    result = {"seconds": median_seconds(train, range(windows)), "megabytes": peak_megabytes()}
    # The backward pass makes two products for each one of the forward pass.
    sample = itertools.islice(stage.train.for_training(1, 0), steps * (windows + 1))
    forward = np.mean([_matmul_flops(stage.monitor.reference_details, batch) for batch in sample])
    return {
        **result,
        "flops": 3 * float(forward) * steps,
        "parameters": model.network("generator").count_params(),
    }


def reinforcement(model_dir: str, pairs: list[list[str]], steps: int) -> Result:
    """One whole step of Algorithm 1."""
    model = load_pretrained(model_dir, {"backend": "native"})
    stage = Reinforce(model, _splits(pairs), EvaluatorReward(model.require_evaluator()))
    stage.optimizer.set_learning_rate(model.config.reinforce.learning_rate)
    batches = stage.train.for_training(1, 0)
    seconds = median_seconds(
        lambda step: float(stage.train_step(next(batches), step)["loss"]), range(steps)
    )
    return {"seconds": seconds}


def adapter_training(
    name: str,
    part: Part,
    rank: int,
    pairs: list[list[Any]],
    batch_size: int,
    steps: int,
    precision: str = "float32",
) -> Result:
    """The time of `steps` whole steps after a first, and the batches of them all."""
    stage_name = "pretrain" if part == "generator" else "fit_evaluator"
    changes = {
        part: {"pretrained": name, "adapter_rank": rank},
        stage_name: {"batch_size": batch_size},
        "fit_evaluator.hard_negatives": 0,
        "precision": precision,
    }
    model, base = Model(load_config("transformer", changes)), fetch(name, None, MODEL_TYPES[part])
    train = [Pair(*pair) for pair in pairs]
    if part == "generator":
        model.generator = pretrained_generator(model.config, base)
    else:
        model.evaluator = pretrained_evaluator(model.config, base)
    stage = (Pretrain if part == "generator" else FitEvaluator)(
        model, Splits(train, train[:10], [])
    )
    stage.total_steps = 1 + steps
    taken = stage.steps(0)
    next(taken)
    started = time.perf_counter()
    for _ in range(steps):
        next(taken)
    seconds = time.perf_counter() - started
    batches = itertools.islice(stage.train.for_training(model.config.seed, 0), 1 + steps)
    return {
        "seconds": seconds,
        "trained": model.network(part).count_params(),
        "batches": [[stage.train.pairs[row] for row in batch.rows.numpy()] for batch in batches],
    }


def load_pretrained(model_dir: str, overrides: dict[str, Any] | None = None) -> Model:
    directory = ModelDirectory(model_dir)
    config = load_config(directory.read_config().model_dump(), overrides)
    return load_model(directory, "pretrain", config)


def _splits(pairs: list[list[str]]) -> Splits:
    train = [Pair(source, target, 1) for source, target in pairs]
    return Splits(train, train[:10], [])


def _grow_vocabulary(model: Model, size: int) -> None:
    """Adds words too unlikely to be written, so that the work grows and the sentences do not."""
    vocabulary, trained = model.require_generator()
    assert isinstance(vocabulary, Vocabulary)
    extra = {f"<{number}>": "" for number in range(size - len(vocabulary))}
    model.generator = new_generator(model.config, Vocabulary(vocabulary.spellings | extra))
    old = named_weights(trained)
    for name, weight in named_weights(model.generator.network).items():
        growth = [(0, new - was) for new, was in zip(weight.shape, old[name].shape, strict=True)]
        fill = -30 if name == "to_vocabulary/bias" else 0
        weight.assign(np.pad(old[name].numpy(), growth, constant_values=fill))


def _matmul_flops(function: Callable[[Any], object], argument: object) -> int:
    """Twice the multiplications in all the matrix products of one eager call."""
    counts, matmul = [], tf.matmul

    def counting(a: tf.Tensor, b: tf.Tensor, **options: Any) -> tf.Tensor:
        product = matmul(a, b, **options)
        counts.append(2 * math.prod(product.shape) * a.shape[-1])
        return product

    with (
        mock.patch.object(tf, "matmul", counting),
        mock.patch("rbm_tf.ops.backend.is_native_on_a_cpu", lambda: False),
    ):
        function(argument)
    return sum(counts)


if __name__ == "__main__":
    serve({f.__name__: f for f in (q_values, pretraining, reinforcement, adapter_training)})
