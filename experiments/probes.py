"""Corruptions that destroy a sentence's meaning, for testing the evaluator.

They were written without sight of the corruptions that it trains on, and must share no code with
them. Each returns None rather than risk an output that is still a paraphrase.
"""

import random
import re
from collections.abc import Callable
from itertools import pairwise

AUX = r"(?:is|are|was|were|do|does|did|can|could|should|would|will|has|have)"
PRONOUN = r"(?:I|you|we|one|people)"
NEGATION = re.compile(r"\b(?:not|no|never|cannot)\b|n['’]t\b", re.I)
# A second sentence often restates the first, and so undoes a corruption of it.
SENTENCES = re.compile(r"[?.!] +\S")
# A whole run of capitalised words inside a sentence, such as "New York".
NAME = re.compile(r"(?<=[a-z,] )(?!I\b)[A-Z][A-Za-z]++(?: (?!I\b)[A-Z][A-Za-z]++)*+(?=[ ,?]|\.?$)")
NUMBER = re.compile(r"(?<![^\s$(])\d+(?=[?.,]?(?:\s|$)|%)")
# Unlikely in the input, so that the new name isn't an alias of the old one.
PLACES = ("Portugal", "Kenya", "Uruguay", "Helsinki", "Manila", "Nairobi")
OTHERS = ("Siemens", "Toshiba", "Mozart", "Napoleon", "Ikea", "Darwin")
# What stands between two names whose order matters.
DIRECTED = re.compile(r"\b(?:than|over|into|to|beat|attack|invade|hate|buy|support)s? $")
SYMMETRIC = re.compile(r"\b(?:and|or|vs|versus|between|differ\w*|compar\w+|similar|relat\w+)\b")
MUTUAL = re.compile(r"\b(?:far|distance|close|next|equal|equivalent|married|(?:connect|link)\w*)\b")
CLAUSE = re.compile(
    r",? (?:and (?:how|why|what|where|who)|without|if|because|unless|after|before|while|when) "
    r"(?=\w+ \w)|(?<=[a-z]) (?:in|for|under) (?=[A-Z][a-z]|\d)"
)
# A question that stops on one of these has lost its object, not a detachable clause.
DANGLING = re.compile(rf"\b(?:{AUX}|the|an?|and|or|but|of|to|even|know|tell|happens?|mean)$", re.I)
QUESTIONS = (
    (rf"(Can|Should) (?={PRONOUN} )(?!you )", ("Why should ", "When should ")),
    (rf"How (do|can|should) (?={PRONOUN} )", (r"Why \1 ", r"When \1 ")),
    (r"Why (do|does|did|will|should) ", (r"When \1 ", r"Where \1 ")),
    (r"(?:When|Where) (do|does|did|can|will|should) ", (r"Why \1 ",)),
    (r"(Is(?= it )|Does|Did|Will) (?!any)", (r"Why \1 ",)),
)


def _splice(sentence: str, match: re.Match[str], new: str) -> str:
    return sentence[: match.start()] + new + sentence[match.end() :]


def _words(sentence: str) -> tuple[list[str], str]:
    body = sentence.rstrip("?.! ")
    return body.split(), sentence[len(body) :]


def _names(sentence: str) -> list[re.Match[str]]:
    # In Title Case a capital says nothing about names.
    lower = sum(word.islower() for word in sentence.split())
    if 3 * lower < len(sentence.split()):
        return []
    return [name for name in NAME.finditer(sentence) if not re.fullmatch(AUX, name[0], re.I)]


def shuffled(sentence: str, rng: random.Random) -> str | None:
    words, end = _words(sentence)
    if len(words) < 6:  # A reader puts a shorter one back in order at a glance.
        return None
    neighbours = set(pairwise(words))
    for _ in range(30):
        rng.shuffle(words)
        if neighbours.isdisjoint(pairwise(words)):
            return " ".join(words) + end
    return None


def repeated(sentence: str, rng: random.Random) -> str | None:
    words, end = _words(sentence)
    if len(words) < 4:
        return None
    size = rng.randint(1, 3)
    stop = rng.randint(size, len(words))
    # At least two extra copies: one would pass for a typing slip or for emphasis.
    words[stop:stop] = words[stop - size : stop] * rng.randint(2, 3)
    return " ".join(words) + end


def clause_dropped(sentence: str, rng: random.Random) -> str | None:
    words, end = _words(sentence)
    body = " ".join(words)
    if SENTENCES.search(body) or re.search(r'["(]|^Why .* when ', body):
        return None
    heads = [body[: match.start()] for match in CLAUSE.finditer(body)]
    heads = [head for head in heads if len(head.split()) >= 5 and not DANGLING.search(head)]
    return rng.choice(heads) + end if heads else None


def negated(sentence: str, rng: random.Random) -> str | None:
    # "Isn't it late?" asks what "Is it late?" asks, and so does "... or not?".
    yes_no = re.search(rf"(?:^|, )(?:{AUX}|ca|wo)(?:n['’]t)?\b", sentence, re.I)
    if yes_no or SENTENCES.search(sentence) or re.search(r"\b(?:or|why) not\b", sentence, re.I):
        return None
    if NEGATION.search(sentence):
        match = re.search(r"\b(?:can['’]t|cannot|won['’]t)\b|n['’]t\b| not\b(?! only)", sentence)
        return match and _splice(sentence, match, {"c": "can", "w": "will"}.get(match[0][0], ""))
    if match := re.match(rf"(?:How|Why|What) {AUX} {PRONOUN} (?!of )|.*?\bways? to ", sentence):
        return _splice(sentence, match, match[0] + rng.choice(("not ", "never ")))
    if match := re.match(r"Why (?:is|are|was|were|do|does|did)\b", sentence):
        return _splice(sentence, match, match[0] + "n't")
    return None


def name_or_number_changed(sentence: str, rng: random.Random) -> str | None:
    found = [*_names(sentence), *NUMBER.finditer(sentence)]
    # A second mention would still give the original away.
    found = [match for match in found if sentence.count(match[0]) == 1]
    if not found:
        return None
    match = rng.choice(found)
    if match[0].isdigit():
        old = int(match[0])
        new = old - rng.randint(5, 30) if 1900 <= old <= 2100 else max(old, 1) * rng.randint(3, 7)
        return _splice(sentence, match, str(new))
    pool = PLACES if sentence[: match.start()].endswith((" in ", " from ")) else OTHERS
    unused = [name for name in pool if name not in sentence]
    return _splice(sentence, match, rng.choice(unused)) if unused else None


def names_swapped(sentence: str, rng: random.Random) -> str | None:
    if SYMMETRIC.search(sentence.lower()) or MUTUAL.search(sentence.lower()):
        return None
    pairs = [
        (a, b)
        for a, b in pairwise(_names(sentence))
        if sentence.count(a[0]) == sentence.count(b[0]) == 1
        and DIRECTED.search(sentence[a.end() : b.start()])
    ]
    if not pairs:
        return None
    first, second = rng.choice(pairs)
    return _splice(_splice(sentence, second, first[0]), first, second[0])


def question_changed(sentence: str, rng: random.Random) -> str | None:
    if SENTENCES.search(sentence) or re.search(
        r"\b(?:and|or|so) (?:how|why|when|where)\b", sentence
    ):
        return None  # Another part may already ask the new question.
    for pattern, openings in QUESTIONS:
        if match := re.match(pattern, sentence):
            return _splice(sentence, match, match.expand(rng.choice(openings)).capitalize())
    return None


KINDS: dict[str, Callable[[str, random.Random], str | None]] = {
    "shuffled": shuffled,
    "repeated": repeated,
    "clause dropped": clause_dropped,
    "negated": negated,
    "name or number changed": name_or_number_changed,
    "names swapped": names_swapped,
    "question changed": question_changed,
}
