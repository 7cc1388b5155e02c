"""The ways that people write "paraphrase" and "not a paraphrase"."""

import enum
import functools
import re
import unicodedata

from rbm_tf.data.reading.options import ReadOptions


class Verdict(enum.Enum):
    """What a label cell says."""

    YES = enum.auto()
    NO = enum.auto()
    UNLABELLED = enum.auto()  # Said outright, as `write_splits` does. The pair is kept.
    UNDECIDED = enum.auto()  # Left empty, or the annotators tied. The pair is skipped.
    UNKNOWN = enum.auto()


_RELATIONS = ("duplicate", "dup", "paraphrase", "equivalent", "same", "similar", "match")
_WORDS = {
    Verdict.YES: {
        *("1", "true", "t", "yes", "y", "positive", "pos"),
        *("wahr", "vrai", "verdadero", "ja", "oui", "sí"),
        *"✓✔☑✅√👍",
        *(prefix + word for prefix in ("", "is") for word in _RELATIONS),
    },
    Verdict.NO: {
        *("0", "false", "f", "no", "n", "negative", "neg", "different", "dissimilar"),
        *("falsch", "faux", "falso", "nein", "non"),
        *"✗✘✕✖×☒❌❎👎",
        *(prefix + word for prefix in ("not", "non", "no", "nota") for word in _RELATIONS),
    },
    Verdict.UNLABELLED: {"unlabelled", "unlabeled"},
    Verdict.UNDECIDED: {
        *("", "?", "na", "n/a", "#n/a", "nan", "null", "none"),
        *("unknown", "unsure", "undecided", "debatable", "maybe"),
    },
}
_VERDICTS = {word: verdict for verdict, words in _WORDS.items() for word in words}
_VOTES_OF_SIX = re.compile(r"\(([0-6]),6\)")
_SCORE = re.compile(
    r"\s*([-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)\s*(?:%|/\s*(?:5|10|100))?\s*"
)
# Also what picks an emoji's style and skin tone.
_IGNORED = re.compile(r"[\s_\-\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]+")


def judge(cell: str, options: ReadOptions) -> Verdict:
    """Reads one label. With `options.labels`, any label that it does not list is undecided."""
    return _judge(cell, options.labels)


def as_score(cell: str) -> float | None:
    """The number in a cell such as `4.2`, `4,2`, `4/5` or `85%`."""
    found = _SCORE.fullmatch(unicodedata.normalize("NFKC", cell)) if len(cell) < 40 else None
    return as_number(found[1].replace("−", "-")) if found else None


def as_number(cell: str) -> float | None:
    """The cell's value if it is a number, with a decimal point or a decimal comma."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


@functools.lru_cache(maxsize=256)
def _judge(cell: str, labels: tuple[tuple[str, ...], tuple[str, ...]] | None) -> Verdict:
    word = _spelling(cell)
    if labels is not None:
        for verdict, listed in zip((Verdict.YES, Verdict.NO), labels, strict=True):
            if word in map(_spelling, listed):
                return verdict
        return Verdict.UNDECIDED
    if votes := _VOTES_OF_SIX.fullmatch(word):
        # The Twitter URL corpus's own rule (Lan et al., 2017).
        count = int(votes[1])
        return Verdict.YES if count > 3 else Verdict.NO if count < 3 else Verdict.UNDECIDED
    return _VERDICTS.get(word, Verdict.UNKNOWN)


def _spelling(cell: str) -> str:
    cell = unicodedata.normalize("NFKC", cell).casefold()
    number = as_number(cell)
    return _IGNORED.sub("", cell) if number is None else f"{number:.15g}"
