"""Reads a dataset's items once, and warns of what in them or in the job looks like a mistake."""

import collections
import logging
from collections.abc import Iterable, Iterator

from rbm_tf.augmenting.entities import Annotated, Entities
from rbm_tf.augmenting.formats.dataset import Item
from rbm_tf.augmenting.job import Job
from rbm_tf.augmenting.spool import Spool
from rbm_tf.data.reading.skipped import Skipped
from rbm_tf.errors import RbmError

_LABELS_NAMED = 5

logger = logging.getLogger(__name__)


class Items:
    """A dataset's items, which wait on disk and can be gone through again and again."""

    def __init__(self, name: str, items: Iterable[Item], spool: Spool, job: Job):
        self._spool, self._count, skipped = spool, 0, Skipped()
        counts: collections.Counter[str] = collections.Counter()
        for item in map(_with_checked_entities, items):
            spool.extend([item])
            self._count += 1
            if is_example(item):
                counts[item.label] += 1
            elif not item.is_held_out:
                skipped.add(item.fault, item.number)
        if not counts:
            kind = "training " * (self._count > len(skipped))
            raise RbmError(f"{name}: has no {kind}examples" + (f"; {skipped}" if skipped else ""))
        if skipped:
            logger.warning("%s: %s; they get no paraphrases", name, skipped)
        if held_out := self._count - counts.total() - len(skipped):
            logger.info("%s: held-out examples get no paraphrases: %d of them", name, held_out)
        _warn_of_labels(name, counts, job)

    def __iter__(self) -> Iterator[Item]:
        return (Item(*fields) for fields in self._spool)

    def __len__(self) -> int:
        return self._count


def is_example(item: Item) -> bool:
    return not (item.fault or item.is_held_out)


def entities_of(item: Item) -> Entities:
    return Entities(Annotated(item.text, item.entities))


def _with_checked_entities(item: Item) -> Item:
    try:
        entities_of(item)
    except ValueError as fault:
        return item._replace(fault=str(fault))
    return item


def _warn_of_labels(name: str, counts: collections.Counter[str], job: Job) -> None:
    spellings = collections.defaultdict(list)
    for label in counts:
        spellings[label.casefold()].append(repr(label))
    if alike := [" and ".join(labels) for labels in spellings.values() if len(labels) > 1]:
        listed = "; ".join(alike[:_LABELS_NAMED]) + "; ..." * (len(alike) > _LABELS_NAMED)
        logger.warning("%s: labels that differ only in case are kept apart: %s", name, listed)
    for label in job.skip_labels:
        if label not in counts:
            like = spellings.get(label.casefold())
            hint = f", though it has {like[0]}" if like else ""
            logger.warning("--skip_labels: %s has no label %r%s", name, label, hint)
    if not any(job.room(label, count) for label, count in counts.items()):
        logger.warning("%s: every label is skipped or at --target_count, so none will grow", name)
