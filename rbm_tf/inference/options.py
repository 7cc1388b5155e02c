"""The options of a search or of sampling, and their limits. Imports no TensorFlow."""

import dataclasses
import functools
import logging
import math
import numbers
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rbm_tf.config.settings import MAX_CANDIDATES
from rbm_tf.errors import RbmError, check_integer

MAX_TEXT_BYTES = 10_000
MAX_PHRASES = 256  # to keep, in one text
# An export's defaults: the width of its batched answers, and sentences × candidates for a row.
MAX_N, MAX_WORK = 16, 1024
THREADS = 4  # batches that an export's queue works on at once
LENGTHS = ("shorter", "longer")
MODELS_OWN = -1.0  # in place of a setting from 0 to 1

Keep = Iterable[str] | Iterable[Iterable[str]]

logger = logging.getLogger(__name__)
_warn_once = functools.cache(logger.warning)


@dataclasses.dataclass(frozen=True)
class Options:
    """The arguments of `Paraphraser.paraphrase`. Refuses one that is out of range."""

    n: int = 3
    min_score: float | None = None
    novelty: float | None = None
    beam_size: int | None = None
    sample: bool = False
    temperature: float = 1.0
    top_k: int = 0
    seed: int = 0
    avoid: Sequence[str] = ()
    length: str | None = None

    def __post_init__(self) -> None:
        check_integer("n", self.n, 1, MAX_CANDIDATES)
        check_integer("seed", self.seed, 0, 2**63 - 1)
        for name in ("min_score", "novelty"):
            value = getattr(self, name)
            if value is not None and not 0 <= _as_number(value) <= 1:
                raise RbmError(f"{name} must be a number from 0 to 1, not {value!r}")
        if not 1e-6 <= _as_number(self.temperature) <= 1e6:
            raise RbmError(f"temperature must be from 1e-6 to 1e6, not {self.temperature!r}")
        check_integer("top_k", self.top_k, 0, 2**31 - 1)
        if self.beam_size is not None:
            check_integer("beam_size", self.beam_size, 1, MAX_CANDIDATES)
        if self.length not in (None, *LENGTHS):
            raise RbmError(f"length must be {' or '.join(LENGTHS)}, not {self.length!r}")
        avoid = tuple(x for x in checked_texts("avoid", self.avoid) if x.strip())
        if len(avoid) > MAX_PHRASES or sum(map(len, avoid)) > MAX_TEXT_BYTES:
            raise RbmError(
                f"avoid must be at most {MAX_PHRASES} phrases and {MAX_TEXT_BYTES:,} characters"
            )
        object.__setattr__(self, "avoid", avoid)

    def warn_of_idle(self) -> None:
        """Warns of each option that would do nothing, once in a process."""
        idle = ["beam_size"] if self.sample else ["temperature", "top_k", "seed"]
        for name in idle:
            if getattr(self, name) != getattr(Options, name):
                _warn_once(f"{name} has no effect {'with' if self.sample else 'without'} sample")

    def for_request(self) -> dict[str, Any]:
        """As the graphs take them."""
        return {
            "n": int(self.n),
            "min_score": MODELS_OWN if self.min_score is None else float(self.min_score),
            "novelty": MODELS_OWN if self.novelty is None else float(self.novelty),
            "temperature": float(self.temperature) if self.sample else 0.0,
            "beam_size": int(self.beam_size or 0),
            "top_k": int(self.top_k),
            "seed": int(self.seed),
        }


def checked_texts(name: str, texts: Any) -> list[str]:
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise RbmError(f"{name} must be a list of strings, not one {type(texts).__name__}")
    # Either would give its keys.
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):
        raise RbmError(
            f"{name} must be a list of strings, not a {type(texts).__name__}; pass the column or"
            ' the values that hold them, as in data["text"]'
        )
    texts = list(texts)
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise RbmError(f"{name}[{index}] must be a string, not {text!r}")
    return texts


def phrases_by_text(keep: Keep, texts: Sequence[str]) -> list[str]:
    """For each text, those of its phrases to keep that it may hold, one on each line.

    `keep` is one list for all texts, or a list for each.
    """
    if isinstance(keep, str | bytes) or not isinstance(keep, Iterable):
        raise RbmError(f"keep must be a list of phrases, not one {type(keep).__name__}")
    items = list(keep)
    if not items:
        return [""] * len(texts)
    if isinstance(items[0], str):
        lists = [_by_key(checked_texts("keep", items))] * len(texts)
    elif len(items) == len(texts):
        lists = [_by_key(checked_texts(f"keep[{i}]", own)) for i, own in enumerate(items)]
    else:
        raise RbmError(f"keep has {len(items)} lists of phrases, and there are {len(texts)} texts")
    return [
        "\n".join(phrase for key, phrase in phrases if key in text)
        for phrases, text in zip(lists, map(_key, texts), strict=True)
    ]


def _by_key(phrases: list[str]) -> list[tuple[str, str]]:
    return [(_key(x), " ".join(x.split())) for x in dict.fromkeys(phrases) if x.strip()]


@functools.lru_cache(maxsize=2**16)
def _key(text: str) -> str:
    """Without all that the tokenizer ignores."""
    folded = unicodedata.normalize("NFC", text).casefold().replace("’", "'")
    return "".join(filter(str.isprintable, "".join(folded.split())))


def _as_number(value: object) -> float:
    return float(value) if isinstance(value, numbers.Real) else math.nan
