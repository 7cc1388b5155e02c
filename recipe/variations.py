"""Changes to both sides of a pair that keep it a paraphrase, and make it harder to memorise."""

import collections
import random
import re
import string
from collections.abc import Iterable

from rbm_tf.data.pairs import Pair

# A whole word of four letters or more: no part of a contraction or a placeholder.
_WORD = re.compile(r"(?<![\w'{\[])[A-Za-z]{4,}(?![\w'}\]])")
_COMMON_WORDS = 150
_CHANCE_FOR_A_WORD = 0.35
_CHANCE_OF_NONSENSE = 0.4
_JOINTS = (", and ", ", but ", " because ", ", so ", "; ", " and ", ", although ")


class Variations:
    """Takes the words that it puts in from `sentences`."""

    def __init__(self, sentences: Iterable[str], rng: random.Random):
        counts = collections.Counter(x.lower() for text in sentences for x in _WORD.findall(text))
        ranked = counts.most_common()
        self._common = {word for word, _ in ranked[:_COMMON_WORDS]}
        # By the root of its count, so that rare words are met more often than they would be.
        self._others = [word for word, n in ranked[_COMMON_WORDS:] for _ in range(round(n**0.5))]
        self._rng = rng

    def with_other_words(self, pair: Pair) -> Pair:
        """Some words that both sides share become other words, or ones in no vocabulary."""
        rng, in_target = self._rng, set(_WORD.findall(pair.target))
        swaps = {}
        for old in dict.fromkeys(_WORD.findall(pair.source)):
            is_free = old in in_target and old.lower() not in self._common
            if is_free and rng.random() < _CHANCE_FOR_A_WORD:
                new = rng.choice(self._others)
                if rng.random() < _CHANCE_OF_NONSENSE:
                    # Of equally rare words, a vocabulary takes the first by the alphabet.
                    new = "zz" + "".join(rng.choices(string.ascii_lowercase, k=5))
                swaps[old] = new.capitalize() if old[0].isupper() else new
        source, target = (_WORD.sub(lambda x: swaps.get(x[0], x[0]), text) for text in pair[:2])
        return Pair(source, target, pair.label)

    def joined(self, pairs: list[Pair]) -> Pair:
        """One long sentence on each side, with a clause from each pair."""
        source, target, _ = pairs[0]
        for pair in pairs[1:]:
            joint = self._rng.choice(_JOINTS)
            source = source.rstrip(".") + joint + _as_clause(pair.source)
            target = target.rstrip(".") + joint + _as_clause(pair.target)
        return Pair(source, target, 1)


def _as_clause(sentence: str) -> str:
    return sentence if re.match(r"I\b", sentence) else sentence[0].lower() + sentence[1:]
