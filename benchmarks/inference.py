"""Measures rbm_tf's inference. `int8.py` runs each function in a process of its own."""

import functools
from typing import Any

import numpy as np
import tensorflow as tf

from benchmarks.timing import bulk_and_single, median_seconds, serve
from rbm_tf import Paraphraser
from rbm_tf.config.presets import load_config
from rbm_tf.inference.paraphraser import best_texts
from rbm_tf.ops import backend
from rbm_tf.ops.int8 import Int8Matrix
from rbm_tf.storage.model import load_model
from rbm_tf.storage.model_directory import ModelDirectory

Result = dict[str, Any]

# The search alone, as the peers have it.
_PLAIN = {
    "beam_size": 4,
    "skip_copies": False,
    "checks": False,
    "protect": False,
    "by_sentence": False,
    "evaluator_weight": 0,
}


def decoding(
    model_dir: str, texts: list[str], singles: int, int8: bool = True, shortlist: bool = True
) -> Result:
    directory = ModelDirectory.named(model_dir)
    settings = {"decode": _PLAIN | {"shortlist": shortlist}}
    config = load_config(directory.read_config().model_dump(), settings)
    model = load_model(directory, config=config, parts=["generator"], int8=int8)
    return bulk_and_single(
        functools.partial(best_texts, Paraphraser(model, "native")), texts, singles
    )


def scoring(model_dir: str, pairs: list[list[str]], precision: str = "int8") -> Result:
    paraphraser = Paraphraser.load(model_dir, precision=precision)
    return bulk_and_single(lambda rows: paraphraser.score(*zip(*rows, strict=True)), pairs, 0)


def as_shipped(model_dir: str, texts: list[str], singles: int, precision: str) -> Result:
    """Three paraphrases each, with the model's own settings, checks and reranking."""
    paraphraser = Paraphraser.load(model_dir, precision=precision)
    return bulk_and_single(
        lambda texts: [x[0].text if x else "" for x in paraphraser.paraphrase(texts)],
        texts,
        singles,
    )


def exported(folder: str, texts: list[str], singles: int) -> Result:
    loaded = tf.saved_model.load(folder)

    def decode(texts: list[str]) -> list[str]:
        found = loaded.signatures["serving_default"](text=tf.constant(texts))["paraphrases"]
        return [text.decode() for text in found.numpy()[:, 0]]

    return bulk_and_single(decode, texts, singles)


def products(library: str, shapes: list[list[int]]) -> Result:
    """Seconds on one thread for each (rows, depth, columns), from float32 to float32."""
    tf.config.threading.set_intra_op_parallelism_threads(1)
    rng, seconds = np.random.default_rng(0), []
    for rows, depth, columns in shapes:
        left, kernel = (
            rng.standard_normal(x, np.float32) for x in ((rows, depth), (depth, columns))
        )
        with backend.use("native"):
            seconds.append(median_seconds(_PRODUCTS[library](left, kernel), range(200)))
    return {"each": seconds}


def _our_product(left: np.ndarray, kernel: np.ndarray) -> Any:
    matrix, inputs = Int8Matrix.of(kernel), tf.constant(left)
    return lambda _: matrix(inputs)


def _xnnpack_product(left: np.ndarray, kernel: np.ndarray) -> Any:
    product = tf.function(lambda x: tf.matmul(x, kernel)).get_concrete_function(tf.constant(left))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([product])
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    interpreter = tf.lite.Interpreter(model_content=converter.convert(), num_threads=1)
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], left)
    return lambda _: interpreter.invoke()


def _torch_product(engine: str, left: np.ndarray, kernel: np.ndarray) -> Any:
    import torch

    torch.set_num_threads(1)
    torch.backends.quantized.engine = engine
    weight = torch.quantize_per_tensor(torch.from_numpy(kernel.T.copy()), 0.05, 0, torch.qint8)
    packed, inputs = torch.ops.quantized.linear_prepack(weight), torch.from_numpy(left)
    return lambda _: torch.ops.quantized.linear_dynamic(inputs, packed, True)


_PRODUCTS: dict[str, Any] = {
    "rbm_tf": _our_product,
    "XNNPACK": _xnnpack_product,
    "oneDNN": functools.partial(_torch_product, "onednn"),
    "FBGEMM": functools.partial(_torch_product, "fbgemm"),
}

if __name__ == "__main__":
    serve({f.__name__: f for f in (decoding, scoring, as_shipped, exported, products)})
