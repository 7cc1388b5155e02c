"""Gives an example's entities other values of their types, from the same data."""

import collections
import json
import random
from collections.abc import Iterable

from rbm_tf.augmenting.articles import with_fitting_article
from rbm_tf.augmenting.entities import Annotated, Entities, Mention, places
from rbm_tf.augmenting.job import Job

_VALUES_TRIED = 8


class Swapper:
    def __init__(self, mentions: Iterable[Mention], job: Job):
        self._job = job
        self._values: dict[str, list[Mention]] = collections.defaultdict(list)
        for mention in sorted(set(mentions), key=repr):
            self._values[mention.type].append(mention)

    @property
    def has_choices(self) -> bool:
        return any(len({x.text.casefold() for x in values}) > 1 for values in self._values.values())

    def swap(self, example: Annotated, turn: int) -> Annotated | None:
        """None if no entity can change. The seed, the text and `turn` decide the values."""
        rng = random.Random(json.dumps([int(self._job.options.seed), example.text, turn]))
        source, result = Entities(example), example
        for own in dict.fromkeys(source.mentions):
            values = self._values[own.type]
            for other in rng.sample(values, min(len(values), _VALUES_TRIED)):
                # "From Oslo to Lima" must not become "from Lima to Lima".
                is_taken = any(_holds(x.plain, other.text) for x in (source, Entities(result)))
                if is_taken or self._is_avoided(other.text):
                    continue
                if swapped := self._replaced(result, own, other):
                    result = swapped
                    break
        return None if result is example or self._is_avoided(Entities(result).plain) else result

    def _replaced(self, example: Annotated, own: Mention, other: Mention) -> Annotated | None:
        """With `other` wherever `own` was, unless that breaks a phrase to keep."""
        entities = before = Entities(example)
        count = before.mentions.count(own)
        if count != len(places(own.text, before.plain)):  # The old words would stay elsewhere.
            return None
        for _ in range(count):
            if not (swapped := entities.swapped(entities.mentions.index(own), other)):
                return None
            example, entities = swapped, Entities(swapped)
        if any(_holds(before.plain, x) and not _holds(entities.plain, x) for x in self._job.keep):
            return None
        text = entities.plain
        for start, _ in reversed(places(other.text, text)):
            text = with_fitting_article(text[:start], other.text) + text[start:]
        return example if text == entities.plain else entities.carried_to(text)

    def _is_avoided(self, text: str) -> bool:
        return any(_holds(text, phrase) for phrase in self._job.options.avoid)


def _holds(text: str, phrase: str) -> bool:
    text, phrase = (" ".join(x.casefold().split()) for x in (text, phrase))
    return bool(phrase and phrase in text and places(phrase, text))
