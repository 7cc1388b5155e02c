"""Runs a model directory's own networks in int8, under CTranslate2 and ONNX Runtime."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.timing import bulk_and_single, serve

_CORES = len(os.sched_getaffinity(0))


def convert(model_dir: str, part: str, folder: str) -> dict[str, Any]:
    """Merges the adapters into the base, and quantises it by the peer's own tool."""
    import torch
    import transformers

    pin = json.loads(Path(model_dir, part, "base.json").read_text())
    kind = "Seq2SeqLM" if part == "generator" else "SequenceClassification"
    named = {"pretrained_model_name_or_path": pin["name"], "revision": pin["revision"]}
    model = getattr(transformers, f"AutoModelFor{kind}").from_pretrained(**named).eval()
    weights = json.loads(Path(model_dir, "model.json").read_text())[part]
    arrays = np.load(Path(model_dir, part, f"{weights}.npz"))
    for name in (x.removesuffix(".adapter_a") for x in arrays if x.endswith(".adapter_a")):
        [layer] = (x for full, x in model.named_modules() if full.endswith(name.split("/")[1]))
        down, up = (arrays[f"{name}.adapter_{x}"].astype(np.float32) for x in "ab")
        change = 2 * down @ up
        layer.weight.data += torch.from_numpy(change.T)
    transformers.AutoTokenizer.from_pretrained(**named).save_pretrained(folder)
    if part == "generator":
        from ctranslate2.converters import TransformersConverter

        model.save_pretrained(folder)
        TransformersConverter(folder).convert(f"{folder}/int8", quantization="int8", force=True)
    else:
        from onnxruntime.quantization import quantize_dynamic

        model.config.save_pretrained(folder)
        names, ids = ["input_ids", "attention_mask"], torch.ones(2, 9, dtype=torch.long)
        axes = {name: {0: "batch", 1: "width"} for name in names}
        exported = f"{folder}/float.onnx"
        torch.onnx.export(
            model, (ids, ids), exported, input_names=names, dynamic_axes=axes, dynamo=False
        )
        # Without the reduced range, its sums overflow on AVX2.
        quantize_dynamic(exported, f"{folder}/int8.onnx", per_channel=True, reduce_range=True)
    return {}


def decoding(
    folder: str,
    texts: list[str],
    singles: int,
    tag: str,
    batch_size: int,
    frequent_share: float | None = None,
) -> dict[str, Any]:
    """Beam 4. With `frequent_share`, it may write only those first pieces and the source's."""
    # The converter's import of torch would count as the decoder's memory.
    sys.modules["torch"] = sys.modules["transformers"] = None  # type: ignore[assignment]
    import ctranslate2
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    opening = ["<s>"] if tokenizer.token_to_id("<s>") is not None else []
    before = [*opening, *tokenizer.encode(tag, add_special_tokens=False).tokens]
    if frequent_share:
        pieces = [*map(tokenizer.id_to_token, range(tokenizer.get_vocab_size()))]
        always = " ".join(pieces[: int(frequent_share * len(pieces))])
        lines = [f"\t{always}", *(f"{piece}\t{piece}" for piece in pieces)]
        Path(folder, "int8", "vmap.txt").write_text("\n".join(lines), encoding="utf-8")
    # Its faster arrangement for each job: a batch on each core, or one sentence on all.
    for_bulk, for_one = (
        ctranslate2.Translator(f"{folder}/int8", inter_threads=inter, intra_threads=intra)
        for inter, intra in ((_CORES, 1), (1, _CORES))
    )

    def decode(texts: list[str]) -> list[str]:
        encodings = tokenizer.encode_batch(texts, add_special_tokens=False)
        results = (for_bulk if len(texts) > 1 else for_one).translate_batch(
            [[*before, *encoding.tokens, "</s>"] for encoding in encodings],
            target_prefix=[opening] * len(texts) if opening else None,
            max_batch_size=batch_size,
            beam_size=4,
            max_decoding_length=88,
            use_vmap=bool(frequent_share),
        )
        ids = [[*map(tokenizer.token_to_id, result.hypotheses[0])] for result in results]
        return [text.strip() for text in tokenizer.decode_batch(ids)]

    return bulk_and_single(decode, texts, singles) | {"version": version("ctranslate2")}


def scoring(folder: str, pairs: list[list[str]], batch_size: int) -> dict[str, Any]:
    """The probability of entailment, with a batch of like lengths on each core."""
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.enable_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(f"{folder}/int8.onnx", options)
    labels = json.loads(Path(folder, "config.json").read_text())["label2id"]

    def score_batch(pairs: list[list[str]]) -> np.ndarray:
        encodings = tokenizer.encode_batch([*map(tuple, pairs)])
        ids, mask = (
            np.array([getattr(x, y) for x in encodings]) for y in ("ids", "attention_mask")
        )
        odds = np.exp(session.run(None, {"input_ids": ids, "attention_mask": mask})[0])
        return odds[:, labels["entailment"]] / odds.sum(axis=1)

    def score(pairs: list[list[str]]) -> list[float]:
        lengths = [sum(x.attention_mask) for x in tokenizer.encode_batch([*map(tuple, pairs)])]
        order = np.argsort(lengths)
        batches = np.split(order, range(batch_size, len(order), batch_size))
        with ThreadPoolExecutor(_CORES) as pool:
            scores = [*pool.map(lambda rows: score_batch([pairs[i] for i in rows]), batches)]
        return np.concatenate(scores)[np.argsort(order)].tolist()

    return bulk_and_single(score, pairs, 0) | {"version": version("onnxruntime")}


if __name__ == "__main__":
    serve({f.__name__: f for f in (convert, decoding, scoring)})
