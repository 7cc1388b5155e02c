"""A larger model that is asked to paraphrase, to compare with."""

import json
from collections.abc import Sequence
from pathlib import Path

from rbm_tf.files import write_text

PEER = "google/flan-t5-base"
PROMPT = "Paraphrase this sentence: {}"
_BATCH_SIZE = 48


def peer_outputs(texts: Sequence[str], folder: Path) -> list[str]:
    """Its greedy answers, which are kept in a file in `folder`."""
    path = folder / "peer.json"
    known = json.loads(path.read_bytes()) if path.exists() else {}
    if new := sorted(set(texts) - set(known), key=lambda text: (len(text), text)):
        known |= zip(new, _generate(new), strict=True)
        write_text(path, json.dumps(known))
    return [known[text] for text in texts]


def _generate(texts: list[str]) -> list[str]:
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(PEER)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(PEER, dtype=torch.bfloat16).eval()
    outputs = []
    for start in range(0, len(texts), _BATCH_SIZE):
        prompts = [PROMPT.format(text) for text in texts[start : start + _BATCH_SIZE]]
        inputs = tokenizer(prompts, padding=True, return_tensors="pt")
        ids = model.generate(**inputs, max_new_tokens=inputs["input_ids"].shape[1] + 8)
        outputs += tokenizer.batch_decode(ids, skip_special_tokens=True)
    return outputs
