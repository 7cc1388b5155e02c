"""Holds out whole groups of linked sentences, so that no sentence is in two splits.

Paraphrase pairs join sentences into groups, which are never cut. Negative pairs cannot do the
same, because they tend to chain most of a corpus into one piece. So they join groups only into
clusters of bounded size, and a negative pair left between two splits is dropped.
"""

import array

import numpy as np

from rbm_tf.data.links import Links
from rbm_tf.data.sizes import HeldOut
from rbm_tf.errors import RbmError

TRAIN, VALIDATION, TEST, BETWEEN = 0, 1, 2, -1

# A held-out split is filled from clusters of at most a twentieth of its size, while any are left.
_SHARES = (20, 10, 5, 2, 1)


def assign_groups(links: Links, sizes: HeldOut, random: np.random.RandomState) -> np.ndarray:
    """Each pair's split, or BETWEEN. A held-out split misses its size if no groups fit it."""
    positive = links.positive
    wanted = {part: size for part, size in zip((VALIDATION, TEST), sizes, strict=True) if size}
    ends = _cluster_ends(links, min(wanted.values()))
    clusters = _Clusters(ends, positive, random)
    groups = np.count_nonzero(clusters.positives)
    if groups <= len(wanted):
        raise RbmError(
            f"too little data: the paraphrase pairs form {groups} group(s) of linked sentences, "
            f"and data.split=group needs {len(wanted) + 1}; add pairs, or --set=data.split=pair"
        )

    total = int(positive.sum())
    # The largest cluster trains, so the held-out splits share what is left.
    scale = min(1.0, (total - clusters.positives.max()) / sum(sizes))
    wanted = {part: max(1, int(size * scale)) for part, size in wanted.items()}
    for part, size in wanted.items():
        clusters.start(part, size)
    for part, size in wanted.items():
        clusters.fill(part, size)
    for part, size in wanted.items():
        clusters.add_negatives(part, -(-size * (len(positive) - total) // total))
    parts = clusters.part[ends]
    return np.where(parts[:, 0] == parts[:, 1], parts[:, 0], BETWEEN)


def _cluster_ends(links: Links, smallest_split: int) -> np.ndarray:
    """`links.ends` with each sentence replaced by its cluster."""
    sets = _DisjointSets(links.sentences)
    positive = links.positive
    for first, second in _iter_ends(links.ends[positive]):
        sets.join(sets.find(first), sets.find(second))
    roots = sets.roots()[links.ends[positive, 0]]
    counts = np.bincount(roots, minlength=links.sentences)
    positives = array.array("q", counts.astype(np.int64).tobytes())

    # Two groups of the usual size must fit, or small corpora would hold out no negatives.
    usual = int(np.median(counts[counts > 0]))
    max_positives = min(max(smallest_split // _SHARES[0], 2 * usual), len(roots) // 5)
    max_sentences = max(20, 10 * max_positives)
    for first, second in _iter_ends(links.ends[~positive]):
        first, second = sets.find(first), sets.find(second)
        joined = positives[first] + positives[second]
        fits = joined <= max_positives or not (positives[first] and positives[second])
        if first != second and fits and sets.size[first] + sets.size[second] <= max_sentences:
            positives[sets.join(first, second)] = joined
    # Numbered by first appearance, so that the sentences' own numbers decide nothing.
    _, first_seen, ends = np.unique(sets.roots()[links.ends], True, True)
    return np.argsort(np.argsort(first_seen))[ends].reshape(-1, 2)


def _iter_ends(ends: np.ndarray) -> "zip[tuple[int, int]]":
    return zip(map(int, ends[:, 0]), map(int, ends[:, 1]), strict=True)


class _DisjointSets:
    def __init__(self, count: int) -> None:
        self._parent = array.array("q", range(count))
        self.size = array.array("q", [1]) * count

    def find(self, item: int) -> int:
        while (parent := self._parent[item]) != item:
            item = parent
        return item

    def join(self, first: int, second: int) -> int:
        """Joins two roots, the smaller under the larger, and returns the root that is left."""
        if self.size[first] < self.size[second]:
            first, second = second, first
        if first != second:
            self._parent[second] = first
            self.size[first] += self.size[second]
        return first

    def roots(self) -> np.ndarray:
        roots = np.array(self._parent)
        while (roots != roots[roots]).any():
            roots = roots[roots]
        return roots


class _Clusters:
    """Clusters, each in TRAIN until it is picked, and a seeded order to pick them in."""

    def __init__(
        self, ends: np.ndarray, positive: np.ndarray, random: np.random.RandomState
    ) -> None:
        count = int(ends.max()) + 1
        inside = ends[:, 0] == ends[:, 1]
        self.positives = np.bincount(ends[positive, 0], minlength=count)
        self.part = np.full(count, TRAIN, np.int8)
        self._negative_ends = ends[~positive]
        self._negatives = np.bincount(ends[inside & ~positive, 0], minlength=count)
        self._is_cut = np.bincount(ends[~inside].ravel(), minlength=count) > 0
        order = random.permutation(count)
        # Training keeps the largest cluster, and the one with the most negatives if it can.
        kept = [order[self.positives[order].argmax()]]
        if not self._negatives[kept[0]] and self._negatives.any():
            richest = order[self._negatives[order].argmax()]
            kept += [richest] * bool(np.count_nonzero(self.positives) > 3)
        self._order = order[~np.isin(order, kept)]

    def start(self, part: int, size: int) -> None:
        """Gives a split its first cluster: a small one, with a negative pair if there is one."""
        free = self._free(self.positives > 0)
        limit = max(size // _SHARES[0], self.positives[free].min())
        has_negatives = self._negatives[free] > 0
        for suits in (
            has_negatives & (self.positives[free] <= limit),
            has_negatives & (self.positives[free] <= max(size, 2 * limit)),
            self.positives[free] <= limit,
        ):
            if suits.any():
                self.part[free[suits][0]] = part
                return

    def fill(self, part: int, size: int) -> None:
        """Adds clusters until a split has `size` paraphrase pairs, or none fits."""
        room = size - int(self.positives[self.part == part].sum())
        for share in _SHARES:
            small = (self.positives > 0) & (self.positives <= size // share)
            room = self._pick(part, self._free(small), self.positives, room)

    def add_negatives(self, part: int, size: int) -> None:
        """Brings a split up to `size` negatives, from clusters that have nothing else."""
        room = size - int((self.part[self._negative_ends] == part).all(axis=1).sum())
        only_negatives = (self.positives == 0) & (self._negatives > 0)
        for is_cut in (False, True):  # Moving a cluster with links to others loses those links.
            free = self._free(only_negatives & (self._is_cut == is_cut))
            room = self._pick(part, free, self._negatives, room)

    def _free(self, mask: np.ndarray) -> np.ndarray:
        return self._order[(mask & (self.part == TRAIN))[self._order]]

    def _pick(self, part: int, clusters: np.ndarray, weights: np.ndarray, room: int) -> int:
        for cluster in clusters:
            if room <= 0:
                break
            if weights[cluster] <= room:
                self.part[cluster] = part
                room -= int(weights[cluster])
        return room
