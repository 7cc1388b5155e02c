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
# Whether such a column is the label shows only in what it holds.
_PERHAPS_LABELS = {
    *("target", "paraphrase", "output", "equivalent", "isequivalent"),
    *("correct", "iscorrect", "valid", "isvalid"),
}
_LABEL_WORDS = {
    *_LABELS, *_RATINGS,
    *("scores", "sim", "sts", "cos", "cosine", "bertscore", "bleu", "distance", "grade", "stars"),
    *("prob", "probability", "confidence", "gold", "relation", "relationship", "entailment", "nli"),
    *("meaning", "adequacy", "equivalence", "relevance", "votes", "decision", "result"),
    *("correct", "valid", "ok", "good", "keep", "accept", "accepted", "approved"),
    *("outcome", "assessment", "evaluation", "agreement", "avg", "average", "mean"),
}  # fmt: skip
_OTHER_DETAILS = {
    *_CATEGORIES,
    *("weight", "length", "len", "count", "words", "tokens", "chars", "frequency", "freq", "price"),
    *("time", "seconds", "duration", "date", "year", "version", "turn", "fold", "split", "page"),
    *("source", "origin", "dataset", "domain", "service", "language", "lang", "locale", "url"),
    *("speaker", "author", "annotator", "worker", "user", "model", "temperature", "difficulty"),
    *("note", "notes", "comment", "comments", "context", "title", "parse", "genre", "style"),
    *("priority", "batch", "round", "epoch", "step", "seed", "cluster", "cost", "latency", "age"),
    *("editdistance", "levenshtein"),
}  # fmt: skip
# What tells `paraphrase 2` or `second paraphrase` from `paraphrase`.
_NUMBERING = re.compile(r"\d+|[a-z]|first|second|third|fourth|fifth|one|two|three|four|five|list")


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
_TARGET_STEMS = _SIDES[1][1] | {
    *("ref", "para", "rephrase", "rephrasing", "rewording", "variant", "variation", "alternative"),
}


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
    targets = [i for i, name in enumerate(names) if target_stem(name)] if sources else []
    return (sources, targets) if targets else None


def is_a_usual_target(name: str) -> bool:
    """Whether the name alone shows that the column is the target."""
    return any(plain(name) in target_names for _, target_names in _SIDES)


def target_stem(name: str) -> str | None:
    """What `paraphrase`, `paraphrase 2` and `paraphrases` share, if `name` is such a one."""
    stem = "".join(word for word in _words(name) if not _NUMBERING.fullmatch(word))
    return next((x for x in (stem.removesuffix("s"), stem) if x in _TARGET_STEMS), None)


def names_paraphrases(name: str) -> bool:
    """Whether a column so named has several in a cell. `targets` may well have just one."""
    stem = target_stem(name)
    return stem not in (None, "target", "output") and plain(name) in (f"{stem}s", f"{stem}list")


def names_a_label(name: str) -> bool:
    """Whether a column so named says which pairs are paraphrases."""
    return plain(name) in _LABELS


def may_name_a_label(name: str) -> bool:
    """Whether a column so named is the label if it holds yes and no."""
    return plain(name) in _PERHAPS_LABELS


def hints_at_a_label(name: str) -> bool:
    """Whether a word of the name is about judging pairs, as in `human_score`."""
    return not _LABEL_WORDS.isdisjoint([plain(name), *_words(name)])


def names_other_details(name: str) -> bool:
    """Whether a column so named is about something else than how alike the sides are."""
    words = [word for word in _words(name) if not word.isdecimal()]
    return bool(words) and not _OTHER_DETAILS.isdisjoint([words[-1], "".join(words)])


def names_an_id(name: str) -> bool:
    """Whether a column so named numbers the rows or the sentences."""
    # pandas calls any column that has no title `Unnamed: N`, and only the first is its index.
    return bool(re.search(r"(?i)(?:\b|_|^q)(?:id|idx|index|row)\d?$|^unnamed(?!: [1-9])", name))


def could_name_a_side(name: str) -> bool:
    """Whether an unknown name is one word, or a few with a noun such as "question" among them."""
    words = name.casefold().split()
    has_noun = target_stem(name) or not set(words).isdisjoint(_NOUNS)
    return len(words) == 1 or (len(words) <= 3 and bool(has_noun))


def names_a_rating(name: str) -> bool:
    """Whether a column so named grades the pairs, so that not all need be paraphrases."""
    return plain(name) in _RATINGS


def names_a_category(name: str) -> bool:
    """Whether a column so named sorts sentences into classes, and so is no side of a pair."""
    return plain(name) in _CATEGORIES or names_a_label(name)


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())
