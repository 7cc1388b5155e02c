"""Hard negatives: sentences that keep nearly all the words of another and lose its meaning.

The rules are for English, and are rough: now and then one leaves the meaning as it was.
"""

import collections
import itertools
import random
import re
from collections.abc import Callable, Iterable, Sequence

from rbm_tf.data.pairs import Pair, sentence_key
from rbm_tf.text import english

Words = list[str]

_ENDING = re.compile(r"[\s.?!]*\Z")
_OPENS_A_CLAUSE = re.compile(
    "and|but|or|if|when|while|because|since|after|before|that|which|who"
    "|in|on|at|for|from|with|without|by|to|about"
)
# Names on either side of one of these can trade places and mean the same.
_JOINS_EQUALS = re.compile("and|or|vs|versus|&")
_PRONOUN = re.compile("i|you|we|they|he|she|it|there|this|that")
_IRREGULAR_NEGATIVES = {"can": "can't", "will": "won't", "shall": "shan't"}
_OTHER_QUESTIONS = ("why", "when", "where", "how", "who")
# Without these, a pair that is nearly the same would nearly always be a negative.
_COPIES_PER_NEGATIVE = 0.15
_RARE_SHARE = 2e-4


def hard_negatives(pairs: Sequence[Pair], per_paraphrase: float, seed: int) -> list[Pair]:
    """Sources with a corruption of themselves or of their paraphrase, each kind about as often
    as the others; and a few sources with themselves, labelled 1."""
    paraphrases = [pair for pair in pairs if pair.is_paraphrase]
    wanted, rng = round(per_paraphrase * len(paraphrases)), random.Random(seed)
    if not wanted:
        return []
    corrupter = Corrupter((text for pair in paraphrases for text in pair[:2]), rng)
    made = []
    for kind in itertools.islice(itertools.cycle(corrupter.kinds), wanted):
        # Few sentences have two names, and some data has none.
        for source, target, _ in rng.choices(paraphrases, k=10):
            corrupted = corrupter.corrupt(kind, rng.choice((source, target)))
            if corrupted and sentence_key(corrupted) not in map(sentence_key, (source, target)):
                made.append(Pair(source, corrupted, 0))
                break
    copied = rng.choices(paraphrases, k=round(_COPIES_PER_NEGATIVE * len(made)))
    return made + [Pair(pair.source, pair.source, 1) for pair in copied]


class Corrupter:
    """Takes the names and rare words that it puts in from `sentences`."""

    def __init__(self, sentences: Iterable[str], rng: random.Random):
        self._rng = rng
        self._counts: collections.Counter[str] = collections.Counter()
        names: set[str] = set()
        for words in map(str.split, sentences):
            self._counts.update(map(_plain, words))
            names.update(_bare(words[i]) for i in _names_and_numbers(words))
        self._rare_count = max(_RARE_SHARE * self._counts.total(), 2)
        self._names = sorted(filter(str.isalpha, names))
        self._rare = [word for word in self._counts if word.isalpha() and self._is_rare(word)]
        self.kinds: dict[str, Callable[[Words], Words | None]] = {
            "shuffled": self._shuffle,
            "repeated": self._repeat,
            "clause dropped": self._drop_clause,
            "negated": self._negate,
            "name or number changed": self._change_name,
            "rare word changed": self._change_rare_word,
            "names swapped": self._swap_names,
            "question changed": self._change_question,
        }

    def corrupt(self, kind: str, text: str) -> str | None:
        """None where this kind does not apply to the text."""
        body = _ENDING.sub("", text)
        words = body.split()
        changed = self.kinds[kind](words) if len(words) > 1 else None
        return " ".join(changed) + text[len(body) :] if changed and changed != words else None

    def _shuffle(self, words: Words) -> Words:
        size = self._rng.randint(min(4, len(words)), len(words))
        start = self._rng.randint(0, len(words) - size)
        mixed = self._rng.sample(words[start : start + size], size)
        return words[:start] + mixed + words[start + size :]

    def _repeat(self, words: Words) -> Words:
        size = min(self._rng.choice((1, 1, 2, 3, 4, len(words))), len(words))
        start = self._rng.randint(0, len(words) - size)
        place = self._rng.choice((start + size, start + size, len(words)))
        return words[:place] + words[start : start + size] + words[place:]

    def _drop_clause(self, words: Words) -> Words | None:
        cuts = [
            i
            for i in range(3, len(words))
            if _OPENS_A_CLAUSE.fullmatch(_plain(words[i])) or words[i - 1][-1] in ",;.?!"
        ]
        clauses = [
            (start, end)
            for start, end in itertools.combinations([*cuts, len(words)], 2)
            if end - start > 1 and any(self._is_rare(_plain(word)) for word in words[start:end])
        ]
        if not clauses:
            return None
        start, end = self._rng.choice(clauses)
        return words[:start] + words[end:]

    def _negate(self, words: Words) -> Words | None:
        plain = [_plain(word) for word in words]
        regular = {negative: word for word, negative in _IRREGULAR_NEGATIVES.items()}
        for i, word in enumerate(plain):
            if word in ("not", "never"):
                return _with(words, i)
            if word.endswith("n't"):
                return _with(words, i, regular.get(word, word.removesuffix("n't")))
        for i, word in enumerate(plain[:-1]):
            if word in english.AUXILIARIES:
                if word not in ("am", "may") and self._rng.random() < 0.4:
                    return _with(words, i, _IRREGULAR_NEGATIVES.get(word, word + "n't"))
                i += bool(_PRONOUN.fullmatch(plain[i + 1]))
                return _with(words, i, words[i], self._rng.choice(("not", "not", "never")))
        if _PRONOUN.fullmatch(plain[0]):
            return _with(words, 0, words[0], self._rng.choice(("don't", "never")))
        return None

    def _change_name(self, words: Words) -> Words | None:
        if not (places := _names_and_numbers(words)):
            return None
        place = self._rng.choice(places)
        old = _bare(words[place])
        new = re.sub(r"\d", lambda _: str(self._rng.randrange(10)), old)
        if old.isalpha() and self._names:
            new = self._rng.choice(self._names)
        return _with(words, place, words[place].replace(old, new))

    def _change_rare_word(self, words: Words) -> Words | None:
        places = [i for i, word in enumerate(words) if self._is_rare(_plain(word))]
        if not (places and self._rare):
            return None
        return _with(words, self._rng.choice(places), self._rng.choice(self._rare))

    def _swap_names(self, words: Words) -> Words | None:
        options = [
            (first, second)
            for first, second in itertools.pairwise(_names_and_numbers(words))
            if second > first + 1
            and not any(_JOINS_EQUALS.fullmatch(_plain(word)) for word in words[first:second])
        ]
        if not options:
            return None
        first, second = self._rng.choice(options)
        return _with(_with(words, first, words[second]), second, words[first])

    def _change_question(self, words: Words) -> Words | None:
        first, second = map(_plain, words[:2])
        other = self._rng.choice([word for word in _OTHER_QUESTIONS if word != first])
        if first in english.AUXILIARIES:
            return [other, *words]
        if first not in english.QUESTION_WORDS:
            return None
        if second in english.AUXILIARIES and self._rng.random() < 0.4:
            return words[1:]
        return _with(words, 0, other)

    def _is_rare(self, word: str) -> bool:
        return 0 < self._counts[word] <= self._rare_count and word != ""


def _names_and_numbers(words: Words) -> list[int]:
    """The places of words with a digit, and of those with a capital in mid-sentence."""
    return [
        i
        for i, word in enumerate(words)
        if re.search(r"\d", word)
        or (i and words[i - 1][-1] not in ".?!" and re.fullmatch(r"[A-Z][A-Za-z]+", _bare(word)))
    ]


def _with(words: Words, place: int, *new: str) -> Words:
    return [*words[:place], *new, *words[place + 1 :]]


def _bare(word: str) -> str:
    return word.strip("\"'“”‘’()[],;:.?!")


def _plain(word: str) -> str:
    return _bare(word).lower().replace("’", "'")
