"""A tag for each token: BIO and its kin, bare types, or the numbers of tags."""

import itertools
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

_OUTSIDE = ("O", "o", "0", "NoLabel")
_PREFIXED = re.compile(r"([BIMESLU])[-_](\S+)")


class Run(NamedTuple):
    """An entity's tokens, from `first` to `last`."""

    first: int
    last: int
    type: str  # empty where the tags are numbers, whose meaning the file does not give


def is_tag(tag: Any) -> bool:
    return isinstance(tag, str) and (tag in ("O", "NoLabel") or bool(_PREFIXED.fullmatch(tag)))


def are_tags(rows: Iterable[list[Any]]) -> bool:
    """Whether nearly all are BIO tags, and not one label a row."""
    rows = [row for row in rows if row]
    tags = list(itertools.chain.from_iterable(rows))
    return len(tags) > len(rows) and sum(map(is_tag, tags)) >= 0.9 * len(tags)


def are_chunks(rows: Iterable[list[Any]]) -> bool:
    """Phrase chunks are in BIO too, but cover the sentence, and are no entities."""
    return any("B-NP" in row or "I-NP" in row for row in rows)


def runs(tags: list[Any]) -> list[Run]:
    found: list[Run] = []
    is_open = False
    for index, tag in enumerate(tags):
        prefix, kind = _parts(tag)
        is_inside = str(tag) not in _OUTSIDE
        if is_inside and is_open and prefix not in ("B", "S", "U") and found[-1].type == kind:
            found[-1] = found[-1]._replace(last=index)
        elif is_inside:
            found.append(Run(index, index, kind))
        is_open = is_inside and prefix not in ("E", "L", "S", "U")
    return found


def retagged(tags: list[Any], places: list[list[int]], length: int) -> list[Any]:
    """Tags in the same scheme for `length` new tokens, given the tokens that each run has now."""
    old = runs(tags)
    zero = type(tags[0])(0) if str(tags[0]).isdecimal() else "O"
    new = [next((tag for tag in tags if str(tag) in _OUTSIDE), zero)] * length
    prefixes = [prefix for prefix, _ in map(_parts, tags) if prefix]
    for tokens, run in sorted(zip(places, old, strict=True)):
        own = tags[run.first : run.last + 1]
        if _parts(own[0])[0]:
            follows_its_type = tokens[0] > 0 and _parts(new[tokens[0] - 1])[1] == run.type
            own = [x + own[0][1:] for x in _prefixes(prefixes, len(tokens), follows_its_type)]
        for index, tag in zip(
            tokens, itertools.chain(own, itertools.repeat(own[-1])), strict=False
        ):
            new[index] = tag
    return new


def _prefixes(seen: list[str], count: int, follows_its_type: bool) -> str:
    for single, end in ("SE", "UL"):
        if single in seen or end in seen:
            inside = "M" if "M" in seen else "I"
            return single if count == 1 else "B" + inside * (count - 2) + end
    # In IOB1, only the second of two neighbours begins with B.
    return ("B" if seen[0] == "B" or follows_its_type else "I") + "I" * (count - 1)


def _parts(tag: Any) -> tuple[str, str]:
    if match := _PREFIXED.fullmatch(str(tag)):
        return match[1], match[2]
    return "", "" if str(tag).isdecimal() else str(tag)
