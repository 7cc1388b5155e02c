"""The names that people give to the columns of a pair file."""

import re
import unicodedata

_NOUNS = (
    "question",
    "sentence",
    "sent",
    "text",
    "string",
    "phrase",
    "utterance",
    "query",
    "q",
    "s",
)
_LABELS = {
    *("label", "labels", "goldlabel", "class", "quality", "duplicate", "match", "same", "similar"),
    *("isduplicate", "isparaphrase", "ismatch", "issame", "issimilar"),
    *("verdict", "judgement", "judgment", "annotation"),
}
_RATINGS = {"score", "similarity", "similarityscore", "relatedness", "relatednessscore", "rating"}
_CATEGORIES = {"category", "intent", "topic"}


def _spellings(*words: str) -> set[str]:
    return {
        spelling
        for word in words
        for noun in _NOUNS
        for spelling in (noun + word, word + noun, *([word] if len(word) > 1 else []))
    }


# (source names, target names), surest first: beside `sentence1`, a `source` is a provenance.
_SIDES = (
    (_spellings("1", "first") | {noun + "a" for noun in _NOUNS},
     _spellings("2", "second") | {noun + "b" for noun in _NOUNS}),
    (_spellings("source", "src", "input", "original") | set(_NOUNS[:-2]),
     _spellings("target", "tgt", "trg", "output", "reference", "paraphrase", "paraphrased",
                "rewrite", "rewritten", "rephrased")),
)  # fmt: skip


def plain(name: str) -> str:
    """A column's name without case, spaces or punctuation: `#1 String` is `1string`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def side_columns(names: list[str]) -> tuple[list[int], list[int]] | None:
    """The columns named like a source and those named like a target, if there are both."""
    plain_names = [plain(name) for name in names]
    for source_names, target_names in _SIDES:
        sources = [i for i, name in enumerate(plain_names) if name in source_names]
        targets = [i for i, name in enumerate(plain_names) if name in target_names]
        if sources and targets:
            return sources, targets
    return None


def names_a_label(name: str) -> bool:
    """Whether a column so named says which pairs are paraphrases."""
    return plain(name) in _LABELS


def names_an_id(name: str) -> bool:
    """Whether a column so named numbers the rows or the sentences."""
    return bool(re.search(r"(?:\b|_|^q)(?:id|idx|index|row)\d?$|^unnamed", name, re.IGNORECASE))


def could_name_a_side(name: str) -> bool:
    """Whether an unknown name is one word, or a few with a noun such as "question" among them."""
    words = name.casefold().split()
    return len(words) == 1 or (len(words) <= 3 and not set(words).isdisjoint(_NOUNS))


def names_a_rating(name: str) -> bool:
    """Whether a column so named grades the pairs, so that not all need be paraphrases."""
    return plain(name) in _RATINGS


def names_a_category(name: str) -> bool:
    """Whether a column so named sorts sentences into classes, and so is no side of a pair."""
    return plain(name) in _CATEGORIES or names_a_label(name)
