"""Word vectors made by giving a sentence encoder one word at a time.

The encoder runs in a child process. PyTorch and TensorFlow each bring their own OpenMP, LLVM and
CUDA libraries, and need not then share an address space; the model's memory is returned too.
"""

import importlib.util
import json
import logging
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rbm_tf.errors import RbmError

_logger = logging.getLogger(__name__)

_BATCH_SIZE = 256
_MAX_PIECES = 32


def encode_words(model: str, words: Sequence[str], size: int) -> dict[str, np.ndarray]:
    """Returns a vector [size] for each word that `model`, a hub name or a folder, can read."""
    if not all(importlib.util.find_spec(name) for name in ("torch", "transformers")):
        raise RbmError(
            'word vectors from a sentence encoder need the "encoder" extra: '
            'in the checkout, pip install ".[encoder]"'
        )
    if model.startswith(("/", ".", "~")):
        model = str(Path(model).expanduser().absolute())
        if not Path(model).is_dir():
            raise RbmError(f"{model}: there is no such folder to load a sentence encoder from")
    _logger.info(f"Embedding {len(words):,} words with {model}")
    embeddings = _embed_in_child(model, words)
    readable = [i for i, embedding in enumerate(embeddings) if embedding.any()]
    if not readable:
        return {}
    vectors = principal_components(embeddings[readable], size)
    return {words[i]: vector for i, vector in zip(readable, vectors, strict=True) if vector.any()}


def principal_components(embeddings: np.ndarray, size: int) -> np.ndarray:
    """Centres embeddings [N, D] and projects them on their main axes, giving [N, size].

    Centring removes what all one-word sentences share, which would make every two words look
    alike. Where there are fewer axes than `size`, the last columns are zero.
    """
    centred = embeddings.astype(np.float64)
    # Centring would leave nothing of a single word.
    if (centred != centred[0]).any():
        centred -= centred.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False).Vh[:size]
    # An axis's sign is arbitrary, and differs between builds of LAPACK.
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, np.newaxis]
    return np.pad(centred @ axes.T, [(0, 0), (0, size - len(axes))])


def _embed_in_child(model: str, words: Sequence[str]) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "embeddings.npy")
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__, model, str(output)],
            input=json.dumps(list(words)),
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if child.returncode:
            cause = child.stdout.strip() or f"its process ended with status {child.returncode}"
            _logger.debug(child.stderr)
            raise RbmError(f"{model}: cannot run this sentence encoder: {cause.splitlines()[-1]}")
        return np.load(output)


def _embed(name: str, words: list[str]) -> np.ndarray:
    """Returns each word's mean last hidden state [N, D]; zeros if none of its pieces is known."""
    import torch
    import transformers

    model = transformers.AutoModel.from_pretrained(name, trust_remote_code=False).float().eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if model.config.is_encoder_decoder:
        model = model.get_encoder()
    pieces = tokenizer(words, truncation=True, max_length=_MAX_PIECES)["input_ids"] if words else []

    # Words of one length need no padding. Unreadable ones would all get the same vector.
    special = set(tokenizer.all_special_ids)
    by_length = defaultdict(list)
    for index, ids in enumerate(pieces):
        if not special.issuperset(ids):
            by_length[len(ids)].append(index)

    embeddings = np.zeros((len(words), model.config.hidden_size), np.float32)
    with torch.inference_mode():
        for indices in by_length.values():
            for start in range(0, len(indices), _BATCH_SIZE):
                batch = indices[start : start + _BATCH_SIZE]
                states = model(torch.tensor([pieces[i] for i in batch])).last_hidden_state
                embeddings[batch] = states.mean(dim=1).numpy()
    return embeddings


def _child_main(model: str, output: str) -> None:
    """Embeds the JSON list of words on stdin into a file, or says on stdout why it cannot."""
    try:
        np.save(output, _embed(model, json.load(sys.stdin)))
    except Exception as error:
        print(str(error).strip().partition("\n")[0] or type(error).__name__)
        raise


if __name__ == "__main__":
    _child_main(*sys.argv[1:])
