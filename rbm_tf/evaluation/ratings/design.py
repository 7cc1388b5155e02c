"""Samples the sources, merges identical outputs, and deals the items out to raters."""

import hashlib
import logging
import random
import re
from collections.abc import Mapping, Sequence

from rbm_tf.data.pairs import Pair, sentence_key
from rbm_tf.errors import RbmError
from rbm_tf.evaluation.ratings.cells import shown
from rbm_tf.evaluation.ratings.key import Assignment, Item, Key

logger = logging.getLogger(__name__)

REFERENCE = "reference"

_STYLES = {
    "capital letters": lambda text: text != text.lower(),
    "a space before punctuation": lambda text: bool(re.search(r" [.,?!](?: |$)", text)),
}


def design_study(
    pairs: Sequence[Pair],
    hypotheses: Mapping[str, Sequence[str]],
    count: int,
    raters: int,
    seed: int,
) -> Key:
    """Plans the sheets for `count` sources. Each system has one hypothesis for each pair."""
    if REFERENCE in hypotheses:
        raise RbmError(f'the system name "{REFERENCE}" is taken by the targets of the data')
    generator = random.Random(seed)
    chosen = _sample(pairs, count, generator)
    systems = {**hypotheses, REFERENCE: [pair.target for pair in pairs]}
    writers: dict[tuple[int, str], list[str]] = {}
    for index in chosen:
        for system, outputs in systems.items():
            writers.setdefault((index, shown(outputs[index])), []).append(system)
    if raters > 2 * len(writers):
        raise RbmError(f"{len(writers)} items, each rated twice, are too few for {raters} raters")
    _warn_of_styles({system: [lines[i] for i in chosen] for system, lines in systems.items()})

    entries = list(writers)
    assignments: list[list[Assignment]] = [[] for _ in entries]
    for rater, hand in enumerate(_deal(len(entries), raters, generator), 1):
        for row, entry in enumerate(hand, 1):
            index, paraphrase = entries[entry]
            # The digest lets a sheet from another study be told from one of this.
            digest = hashlib.sha256(f"{shown(pairs[index].source)}\n{paraphrase}".encode())
            code = f"r{rater}-{row:0{len(str(len(hand)))}}-{digest.hexdigest()[:6]}"
            assignments[entry].append(Assignment(rater=rater, code=code))
    items = [
        Item(
            pair=index + 1,
            source=shown(pairs[index].source),
            paraphrase=paraphrase,
            systems=writers[index, paraphrase],
            assignments=(first, second),
        )
        for (index, paraphrase), (first, second) in zip(entries, assignments, strict=True)
    ]
    return Key(seed=seed, raters=raters, systems=list(systems), items=items)


def _sample(pairs: Sequence[Pair], count: int, generator: random.Random) -> list[int]:
    """One pair for each of `count` different sources, since a t-test takes them as independent."""
    by_source: dict[str, list[int]] = {}
    for index, pair in enumerate(pairs):
        by_source.setdefault(sentence_key(pair.source), []).append(index)
    if len(by_source) < count:
        logger.warning("the data has %d different sources, not %d", len(by_source), count)
    groups = generator.sample(list(by_source.values()), min(count, len(by_source)))
    return sorted(generator.choice(group) for group in groups)


def _deal(items: int, raters: int, generator: random.Random) -> list[list[int]]:
    """Each rater's items, shuffled. Loads differ by one at most, and partners vary."""
    hands: list[list[int]] = [[] for _ in range(raters)]
    for item in generator.sample(range(items), items):
        for hand in sorted(generator.sample(hands, raters), key=len)[:2]:
            hand.append(item)
    for hand in hands:
        generator.shuffle(hand)
    return hands


def _warn_of_styles(outputs: Mapping[str, Sequence[str]]) -> None:
    """Shuffling cannot hide a system that alone is lower-cased or tokenised."""
    for style, has_style in _STYLES.items():
        shares = {name: sum(map(has_style, lines)) / len(lines) for name, lines in outputs.items()}
        most, least = max(shares, key=shares.__getitem__), min(shares, key=shares.__getitem__)
        if shares[most] - shares[least] > 0.5:
            logger.warning(
                "raters could tell systems apart by %s: in %.0f%% of %s and %.0f%% of %s",
                *(style, 100 * shares[most], most, 100 * shares[least], least),
            )
