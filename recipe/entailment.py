"""Pretrained models that say whether one sentence entails another. Needs the extra "encoder"."""

from collections.abc import Iterator, Sequence

from rbm_tf.data.pairs import Pair

# For speed, on a CPU that has it.
DTYPE = "bfloat16"
_TOKENS_PER_BATCH = 1024


class Entailment:
    def __init__(self, name: str):
        """`name` is an NLI classifier on the hub."""
        import transformers

        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(name, dtype=DTYPE)
        labels = {label.lower(): index for index, label in model.config.id2label.items()}
        self._entailment = labels["entailment"]
        self._model = model.eval()

    def both_ways(self, pairs: Sequence[Pair]) -> list[bool]:
        """Whether entailment is the likeliest label in each direction."""
        # The shorter side seldom entails the longer, so that test spares most of the others.
        sides = [(x, y) if len(x) <= len(y) else (y, x) for x, y, _ in pairs]
        forwards = self._entails(sides)
        back = [(y, x) for (x, y), holds in zip(sides, forwards, strict=True) if holds]
        backwards = iter(self._entails(back))
        return [holds and next(backwards) for holds in forwards]

    def _entails(self, pairs: list[tuple[str, str]]) -> list[bool]:
        import torch

        if not pairs:
            return []
        encoded = self._tokenizer(*map(list, zip(*pairs, strict=True)), truncation=True)
        verdicts = [False] * len(pairs)
        with torch.inference_mode():
            for rows in batches_of_one_length(encoded["input_ids"]):
                inputs = {key: torch.tensor([x[i] for i in rows]) for key, x in encoded.items()}
                labels = self._model(**inputs).logits.argmax(dim=1).tolist()
                for row, label in zip(rows, labels, strict=True):
                    verdicts[row] = label == self._entailment
        return verdicts


def batches_of_one_length(sequences: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Indices into `sequences`, in groups that need no padding."""
    by_length: dict[int, list[int]] = {}
    for index, sequence in enumerate(sequences):
        by_length.setdefault(len(sequence), []).append(index)
    for length, rows in by_length.items():
        size = max(_TOKENS_PER_BATCH // length, 1)
        yield from (rows[start : start + size] for start in range(0, len(rows), size))
