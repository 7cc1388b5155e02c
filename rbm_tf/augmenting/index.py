"""What is kept in memory of the examples: hashes of their words, and their labels."""

import collections
import functools
import re

import numpy as np
import scipy.sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from rbm_tf.augmenting.neighbours import ApproximateSearch, ExactSearch
from rbm_tf.storage.seen import fingerprints

# Chinese and Japanese put no spaces between words, so there a character is one.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
# With so few examples, the exact search is the quicker one too.
_EXACT_UP_TO = 5_000


class ExampleIndex:
    """Add every example, then ask. Nearness is the cosine of TF-IDF over words and word pairs."""

    def __init__(self, exact_up_to: int = _EXACT_UP_TO):
        self.counts: collections.Counter[str] = collections.Counter()
        self._exact_up_to = exact_up_to
        self._hasher = HashingVectorizer(
            token_pattern=WORD.pattern,
            ngram_range=(1, 2),
            alternate_sign=False,
            norm=None,
            dtype=np.float32,
        )
        self._weigher = TfidfTransformer(sublinear_tf=True)
        self._label_ids: dict[str, int] = {}
        self._blocks: list[tuple[scipy.sparse.csr_matrix, np.ndarray]] = []
        self._keys: set[int] = set()

    def add(self, texts: list[str], labels: list[str]) -> None:
        if texts:
            self.counts.update(labels)
            self._keys.update(fingerprints(texts).tolist())
            ids = [self._label_ids.setdefault(label, len(self._label_ids)) for label in labels]
            self._blocks.append((self._hasher.transform(texts), np.array(ids, np.int32)))

    def claim(self, text: str) -> bool:
        """Whether no example has this text yet. From now on, one has."""
        size = len(self._keys)
        self._keys.update(fingerprints([text]).tolist())
        return len(self._keys) > size

    def nearer_another_label(self, texts: list[str], labels: list[str]) -> list[bool]:
        """For each text, whether an example of another label is nearer than any of its own."""
        (search, example_labels), verdicts = self._search, []
        for start in range(0, len(texts), search.queries_at_once):
            chunk = slice(start, start + search.queries_at_once)
            queries = self._weigher.transform(self._hasher.transform(texts[chunk]))
            rows, cosines = search.candidates(queries)
            own = np.array([self._label_ids[label] for label in labels[chunk]])
            is_own = own[:, None] == example_labels[rows]
            nearest_own = np.max(cosines, axis=1, where=is_own, initial=0)
            verdicts += (cosines.max(axis=1) > nearest_own).tolist()
        return verdicts

    @functools.cached_property
    def _search(self) -> tuple[ExactSearch | ApproximateSearch, np.ndarray]:
        """Over all the examples, with each one's label."""
        counts, labels = zip(*self._blocks, strict=True)
        self._blocks.clear()
        vectors = self._weigher.fit_transform(scipy.sparse.vstack(counts))
        search = ExactSearch if vectors.shape[0] <= self._exact_up_to else ApproximateSearch
        return search(vectors), np.concatenate(labels)
