"""Decides which paraphrases become new examples."""

import collections
import dataclasses
import itertools
import logging
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from rbm_tf.augmenting.entities import Annotated, Entities
from rbm_tf.augmenting.formats.dataset import Augmented, Dataset, Item, NewExample
from rbm_tf.augmenting.index import ExampleIndex
from rbm_tf.augmenting.report import Report
from rbm_tf.augmenting.spool import Spool
from rbm_tf.config.settings import MAX_CANDIDATES
from rbm_tf.data.reading.skipped import Skipped
from rbm_tf.errors import RbmError, check_integer
from rbm_tf.inference.options import Options
from rbm_tf.progress import in_chunks, progress_bar

if TYPE_CHECKING:
    from rbm_tf.inference.paraphraser import Paraphraser

# Beyond the `n` that are wanted, since some will be dropped.
_SPARE_PARAPHRASES = 2
_EXAMPLES_AT_ONCE = 256

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Job:
    options: Options
    keep: list[str]
    target_count: int | None

    def __post_init__(self) -> None:
        if self.target_count is not None:
            check_integer("target_count", self.target_count, 1, 10**9)


class Augmenter:
    """Reads and indexes the dataset when it is made, and leaves its items in `items`."""

    def __init__(self, name: str, dataset: Dataset, items: Spool, job: Job):
        self._items, self._job, self._index = items, job, ExampleIndex()
        self._item_count, skipped = 0, Skipped()
        for chunk in in_chunks(map(_with_checked_entities, dataset.items()), _EXAMPLES_AT_ONCE):
            items.extend(chunk)
            self._item_count += len(chunk)
            examples = [item for item in chunk if not item.fault]
            self._index.add([_entities(x).plain for x in examples], [x.label for x in examples])
            for item in chunk:
                if item.fault:
                    skipped.add(item.fault, item.number)
        if not self._index.counts:
            raise RbmError(f"{name}: has no examples" + (f"; {skipped}" if skipped else ""))
        if skipped:
            logger.warning("%s: %s; they are copied with no paraphrases", name, skipped)
        self.report = Report(self._index.counts, job.target_count)
        # For each label, how many examples have a first paraphrase, a second, and so on.
        self._supply: dict[str, list[int]] = collections.defaultdict(lambda: [0] * job.options.n)

    def paraphrase(self, paraphraser: "Paraphraser") -> Iterator[list[NewExample]]:
        """Each item's new examples, best first."""
        with progress_bar("augment", self._item_count, "row") as bar:
            for chunk in in_chunks((Item(*fields) for fields in self._items), _EXAMPLES_AT_ONCE):
                wanted = [item for item in chunk if self._wants_more(item)]
                found = iter(self._new_examples(paraphraser, wanted))
                yield from (next(found) if self._wants_more(item) else [] for item in chunk)
                bar.update(len(chunk))

    def within_target(self, found: Iterable[list[list[Any]]]) -> Augmented:
        """Takes every example's best paraphrase before any second best, until a label is full."""
        quotas = {}
        for label, supply in self._supply.items():
            missing = (self._job.target_count or sys.maxsize) - self._index.counts[label]
            taken_before = itertools.accumulate(supply, initial=0)
            quotas[label] = [missing - taken for taken in taken_before]
        for fields, new in zip(self._items, found, strict=True):
            item, kept = Item(*fields), []
            for rank, example in enumerate(new):
                if quotas[item.label][rank] > 0:
                    quotas[item.label][rank] -= 1
                    self.report.added[item.label] += 1
                    kept.append(NewExample(*example))
            yield item, kept

    def _wants_more(self, item: Item) -> bool:
        is_full = self._index.counts[item.label] >= (self._job.target_count or sys.maxsize)
        return not (item.fault or item.is_marked or is_full)

    def _new_examples(
        self, paraphraser: "Paraphraser", items: list[Item]
    ) -> list[list[NewExample]]:
        n, sources = self._job.options.n, [_entities(item) for item in items]
        asked = dataclasses.replace(
            self._job.options, n=min(n + _SPARE_PARAPHRASES, MAX_CANDIDATES)
        )
        answers = paraphraser.paraphrase(
            [source.plain for source in sources],
            keep=[[*source.phrases, *self._job.keep] for source in sources],
            **dataclasses.asdict(asked),
        )
        self.report.unanswered.update(found.reason for found in answers if found.reason)
        candidates = [(row, x) for row, found in enumerate(answers) for x in found]
        strays = self._index.nearer_another_label(
            [x.text for _, x in candidates], [items[row].label for row, _ in candidates]
        )
        new: list[list[NewExample]] = [[] for _ in items]
        for (row, found), is_astray in zip(candidates, strays, strict=True):
            text = found.text
            if len(new[row]) == n:
                continue
            if answers[row].truncated:
                self.report.dropped["the text passes the model's length limit"] += 1
            elif is_astray:
                self.report.dropped["nearer another label's examples"] += 1
            elif (example := sources[row].carried_to(text)) is None:
                self.report.dropped["an entity has no sure place"] += 1
            elif not self._index.claim(text):
                self.report.dropped["the data has them already"] += 1
            else:
                self._supply[items[row].label][len(new[row])] += 1
                new[row].append(NewExample(*example, found.score))
        return new


def _entities(item: Item) -> Entities:
    return Entities(Annotated(item.text, item.entities))


def _with_checked_entities(item: Item) -> Item:
    try:
        _entities(item)
    except ValueError as fault:
        return item._replace(fault=str(fault))
    return item
