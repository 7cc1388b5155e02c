"""Decides whether an output passes, by models that had no part in training or ranking."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from rbm_tf.data.pairs import Pair
from recipe.cache import remembered
from recipe.entailment import DTYPE, Entailment, batches_of_one_length

Verdict = Literal["no answer", "not fluent", "other meaning", "passes"]

MOST_EXTRA_LOSS = 0.75  # nats a token, above the source's


class Panel(NamedTuple):
    entailment: str
    language: str


FINAL = Panel("facebook/bart-large-mnli", "distilbert/distilgpt2")
# Settings are tuned against these, so that the final judges choose nothing.
STAND_INS = Panel("cross-encoder/nli-deberta-v3-xsmall", "openai-community/gpt2")


def is_reworded(source: str, output: str) -> bool:
    """Punctuation, case and the order of the words do not count."""
    before, after = (sorted(re.findall(r"\w+", text.lower())) for text in (source, output))
    return bool(after) and after != before


class Judges:
    """Keeps its verdicts in a file in `folder`."""

    def __init__(self, panel: Panel, folder: Path):
        self._panel = panel
        self._path = folder / f"{panel.entailment.rpartition('/')[2]}.json"

    def __call__(self, pairs: Sequence[Pair]) -> list[Verdict]:
        """The models' verdict on each pair, however alike its sides."""
        keys = [f"{pair.source}\t{pair.target}" for pair in pairs]
        by_key = dict(zip(keys, pairs, strict=True))
        return remembered(self._path, keys, lambda new: self._judge([by_key[x] for x in new]))

    def _judge(self, pairs: list[Pair]) -> list[Verdict]:
        before = self._language.losses([pair.source for pair in pairs])
        after = self._language.losses([pair.target for pair in pairs])
        is_fluent = [y <= x + MOST_EXTRA_LOSS for x, y in zip(before, after, strict=True)]
        fluent = [pair for pair, holds in zip(pairs, is_fluent, strict=True) if holds]
        entailed = iter(self._entailment.both_ways(fluent))
        return [
            ("passes" if next(entailed) else "other meaning") if holds else "not fluent"
            for holds in is_fluent
        ]

    @functools.cached_property
    def _entailment(self) -> Entailment:
        return Entailment(self._panel.entailment)

    @functools.cached_property
    def _language(self) -> "LanguageModel":
        return LanguageModel(self._panel.language)


class LanguageModel:
    def __init__(self, name: str):
        import transformers

        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self._model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=DTYPE).eval()
        self._losses: dict[str, float] = {}

    def losses(self, texts: list[str]) -> list[float]:
        """Each text's mean nats a token, its first token included."""
        if new := sorted(set(texts) - set(self._losses)):
            self._losses |= zip(new, self._measure(new), strict=True)
        return [self._losses[text] for text in texts]

    def _measure(self, texts: list[str]) -> list[float]:
        import torch

        start = self._tokenizer.bos_token_id
        ids = [[start, *row] for row in self._tokenizer(texts)["input_ids"]]
        losses = [0.0] * len(texts)
        with torch.inference_mode():
            for rows in batches_of_one_length(ids):
                batch = torch.tensor([ids[row] for row in rows])
                log_probs = self._model(batch[:, :-1]).logits.float().log_softmax(dim=2)
                means = -log_probs.gather(2, batch[:, 1:, None]).mean(dim=(1, 2))
                for row, mean in zip(rows, means.tolist(), strict=True):
                    losses[row] = mean
        return losses
