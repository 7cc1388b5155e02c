"""A larger model that is asked to paraphrase, to compare with."""

from collections.abc import Sequence
from pathlib import Path

from recipe.cache import remembered
from recipe.entailment import DTYPE
from recipe.judges import is_reworded

PEER = "google/flan-t5-base"
# With shorter prompts it often answers a question instead.
PROMPT = "Generate a paraphrase of this sentence.\nSentence: {}\nParaphrase:"
_BEAMS = 4
_BATCH_SIZE = 24


def peer_outputs(texts: Sequence[str], folder: Path) -> list[str]:
    """The best beam that rewords each text, or "". They are kept in a file in `folder`."""
    by_length = sorted(texts, key=lambda text: (len(text), text))  # so that batches pad little
    outputs = remembered(folder / "peer.json", by_length, _generate)
    by_text = dict(zip(by_length, outputs, strict=True))
    return [by_text[text] for text in texts]


def _generate(texts: list[str]) -> list[str]:
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(PEER)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(PEER, dtype=DTYPE).eval()
    outputs = []
    for start in range(0, len(texts), _BATCH_SIZE):
        batch = texts[start : start + _BATCH_SIZE]
        inputs = tokenizer(list(map(PROMPT.format, batch)), padding=True, return_tensors="pt")
        longest = inputs["input_ids"].shape[1]
        ids = model.generate(
            **inputs, max_new_tokens=longest, num_beams=_BEAMS, num_return_sequences=_BEAMS
        )
        for text, beams in zip(batch, ids.reshape(len(batch), _BEAMS, -1), strict=True):
            written = tokenizer.batch_decode(beams, skip_special_tokens=True)
            outputs.append(next((x for x in written if is_reworded(text, x)), ""))
    return outputs
