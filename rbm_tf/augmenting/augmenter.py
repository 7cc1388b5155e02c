"""Decides which paraphrases become new examples."""

import collections
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rbm_tf.augmenting.entities import Annotated, Entities, Mention
from rbm_tf.augmenting.formats.dataset import Augmented, Item, NewExample
from rbm_tf.augmenting.index import ExampleIndex
from rbm_tf.augmenting.intake import entities_of, is_example
from rbm_tf.augmenting.job import Job
from rbm_tf.augmenting.padding import is_padded
from rbm_tf.augmenting.report import Report
from rbm_tf.augmenting.rewording import Reword
from rbm_tf.augmenting.swaps import Swapper
from rbm_tf.progress import in_chunks

_EXAMPLES_AT_ONCE = 256
_SCORE_OF_OWN_WORDING = 1.0


class Augmenter:
    """Goes through `items` once when it is made, and once in each of its two steps.

    All that it knows of a held-out item is that no new example may have the same text.
    """

    def __init__(self, items: Iterable[Item], job: Job):
        self._items, self._job, self._index = items, job, ExampleIndex()
        mentions: set[Mention] = set()
        for chunk in in_chunks(items, _EXAMPLES_AT_ONCE):
            examples = list(filter(is_example, chunk))
            sources = list(map(entities_of, examples))
            self._index.add([x.plain for x in sources], [x.label for x in examples])
            if job.swap_entities:
                mentions.update(mention for source in sources for mention in source.mentions)
            for item in chunk:
                if item.is_held_out:
                    self._index.claim(item.text if item.fault else entities_of(item).plain)
        self._swapper = Swapper(mentions, job)
        self.report = Report(self._index.counts, job)
        # For each label, how many examples have a first paraphrase, a second, and so on.
        self._supply: dict[str, list[int]] = collections.defaultdict(lambda: [0] * job.options.n)

    @property
    def can_swap(self) -> bool:
        return self._swapper.has_choices

    def paraphrase(self, reword: Reword) -> Iterator[list[NewExample]]:
        """Each item's new examples, best first."""
        for chunk in in_chunks(self._items, _EXAMPLES_AT_ONCE):
            wanted = list(filter(self._wants_more, chunk))
            new = self._new_examples(reword, wanted)
            if self._job.swap_entities:
                self._swap_entities(wanted, new)
            for item, examples in zip(wanted, new, strict=True):
                for rank in range(len(examples)):
                    self._supply[item.label][rank] += 1
            found = iter(new)
            yield from (next(found) if self._wants_more(item) else [] for item in chunk)

    def within_target(self, found: Iterable[Sequence[Sequence[Any]]]) -> Augmented:
        """Takes every example's best paraphrase before any second best, until a label is full."""
        quotas = {}
        for label, supply in self._supply.items():
            taken_before = itertools.accumulate(supply, initial=0)
            quotas[label] = [self._room(label) - taken for taken in taken_before]
        for item, new in zip(self._items, found, strict=True):
            kept = []
            for rank, example in enumerate(new):
                if quotas[item.label][rank] > 0:
                    quotas[item.label][rank] -= 1
                    self.report.added[item.label] += 1
                    kept.append(NewExample(*example))
            yield item, kept

    def _wants_more(self, item: Item) -> bool:
        return is_example(item) and not item.is_marked and self._room(item.label) > 0

    def _room(self, label: str) -> int:
        return self._job.room(label, self._index.counts[label])

    def _new_examples(self, reword: Reword, items: list[Item]) -> list[list[NewExample]]:
        sources = list(map(entities_of, items))
        answers = reword(sources)
        self.report.unanswered.update(found.reason for found in answers if found.reason)
        candidates = [(row, x) for row, found in enumerate(answers) for x in found]
        strays = self._index.nearer_another_label(
            [x.text for _, x in candidates], [items[row].label for row, _ in candidates]
        )
        new: list[list[NewExample]] = [[] for _ in items]
        for (row, found), is_astray in zip(candidates, strays, strict=True):
            if len(new[row]) == self._job.options.n:
                continue
            if answers[row].truncated:
                self.report.dropped["the text passes the model's length limit"] += 1
            elif is_astray:
                self.report.dropped["nearer another label's examples"] += 1
            elif (example := sources[row].carried_to(found.text)) is None:
                self.report.dropped["an entity has no sure place"] += 1
            elif is_padded(sources[row], found.text):
                self.report.dropped["the example has too few words to reword"] += 1
            elif not self._index.claim(found.text):
                self.report.dropped["the data has them already"] += 1
            else:
                new[row].append(NewExample(*example, found.score))
        return new

    def _swap_entities(self, items: list[Item], new: list[list[NewExample]]) -> None:
        """Swaps in each paraphrase that stays sound, then fills up to `n` with the item's own
        wording. That is neither shorter nor longer, so it will not do if `length` is set."""
        options, swaps = self._job.options, []
        for row, item in enumerate(items):
            own = NewExample(item.text, item.entities, _SCORE_OF_OWN_WORDING)
            gaps = 0 if options.length else options.n - len(new[row])
            for rank, (text, entities, score) in enumerate([*new[row], *[own] * gaps]):
                if swapped := self._swapper.swap(Annotated(text, entities), rank):
                    place = rank if rank < len(new[row]) else None
                    swaps.append((row, place, NewExample(*swapped, score), Entities(swapped).plain))
        strays = self._index.nearer_another_label(
            [plain for *_, plain in swaps], [items[row].label for row, *_ in swaps]
        )
        for (row, place, example, plain), is_astray in zip(swaps, strays, strict=True):
            if is_astray or not self._index.claim(plain):
                continue
            if place is None:
                new[row].append(example)
            else:
                new[row][place] = example
