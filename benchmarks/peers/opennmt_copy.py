"""Trains OpenNMT-py's copy model, at about the size of ours."""

import collections
import itertools
import statistics
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any
from unittest import mock

from benchmarks.timing import serve

OPTIONS = (
    "-copy_attn -reuse_copy_attn -global_attention mlp -encoder_type brnn -bridge -layers 1"
    " -word_vec_size 128 -hidden_size 320 -share_vocab -share_embeddings -src_vocab_size 5000"
    " -tgt_vocab_size 5000 -optim adam -learning_rate 0.002 -max_grad_norm 2 -dropout 0.15"
    " -batch_type sents -num_workers 0 -bucket_size 8192 -seed 1"
)


def pretraining(
    pairs: list[list[str]], batch_size: int, steps: int, windows: int
) -> dict[str, Any]:
    """The time of `steps` whole steps on `pairs`, which are tokenised and cut already."""
    from onmt.bin import train
    from onmt.utils.optimizers import Optimizer

    ends: list[float] = []
    parameters: list[int] = []
    step = Optimizer.step

    def timed_step(optimizer: Any) -> None:
        step(optimizer)
        ends.append(time.perf_counter())
        groups = optimizer._optimizer.param_groups
        parameters[:] = [weight.numel() for group in groups for weight in group["params"]]

    with tempfile.TemporaryDirectory() as folder:
        for name, side in zip(("source", "target"), zip(*pairs, strict=True), strict=True):
            Path(folder, name).write_text("\n".join(side) + "\n")
        counts = collections.Counter(
            word for pair in pairs for text in pair for word in text.split()
        )
        Path(folder, "words").write_text("".join(f"{w}\t{n}\n" for w, n in counts.most_common()))
        data = f"{{corpus: {{path_src: {folder}/source, path_tgt: {folder}/target}}}}"
        arguments = ["train", *OPTIONS.split(), "-data", data, "-src_vocab", f"{folder}/words"]
        arguments += ["-batch_size", str(batch_size), "-save_model", f"{folder}/model"]
        arguments += ["-train_steps", str(steps * (windows + 1))]
        with (
            mock.patch.object(Optimizer, "step", timed_step),
            mock.patch.object(sys, "argv", arguments),
        ):
            train.main()
    times = [late - early for early, late in itertools.pairwise(ends[steps - 1 :: steps])]
    return {
        "seconds": statistics.median(times),
        "parameters": sum(parameters),
        "version": version("OpenNMT-py"),
    }


if __name__ == "__main__":
    serve({"pretraining": pretraining})
