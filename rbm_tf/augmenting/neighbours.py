"""Two searches for the examples that have the largest cosines with a query.

Examples and queries are sparse rows of length 1, with no negative weight.
"""

import numpy as np
from scipy.sparse import csr_matrix

_SIMILARITIES_AT_ONCE = 2_000_000
_BLOCK_SIZE = 16
_BLOCKS_READ = 96
_BLOCKS_FOR_RARE_FEATURES = 80
_CANDIDATES = 192


class ExactSearch:
    """A query takes time in proportion to the number of examples."""

    def __init__(self, examples: csr_matrix):
        self._postings = examples.T.tocsr()
        self.queries_at_once = max(_SIMILARITIES_AT_ONCE // examples.shape[0], 1)

    def candidates(self, queries: csr_matrix) -> tuple[np.ndarray, np.ndarray]:
        """[1, examples] every example's row, and [queries, examples] the cosines."""
        return np.arange(self._postings.shape[1])[None], (queries @ self._postings).toarray()


class ApproximateSearch:
    """A query takes about the same time however many examples there are.

    This is an impact-ordered inverted index: each feature's postings lie in blocks, heaviest
    first. A query reads a fixed number of blocks, and the examples that lead are scored in full.
    """

    queries_at_once = 256

    def __init__(self, examples: csr_matrix):
        self._examples, postings = examples, examples.tocsc()
        lengths = np.diff(postings.indptr)
        # No weight passes 1, so this sorts each feature's postings and keeps features apart.
        keys = np.repeat(2.0 * np.arange(len(lengths)), lengths) - postings.data
        order = np.argsort(keys, kind="stable")
        self._block_counts = -(-lengths // _BLOCK_SIZE)
        self._first_blocks = _sums_before(self._block_counts)
        starts = np.repeat(postings.indptr[:-1], self._block_counts)
        starts = starts + _BLOCK_SIZE * _ranks(self._block_counts)
        self._blocks = csr_matrix(
            (postings.data[order], postings.indices[order], np.append(starts, postings.nnz)),
            shape=(len(starts), examples.shape[0]),
        )

    def candidates(self, queries: csr_matrix) -> tuple[np.ndarray, np.ndarray]:
        """[queries, candidates] the rows of the likeliest examples, and their true cosines."""
        rows = _columns_of_largest(self._blocks_to_read(queries) @ self._blocks, _CANDIDATES)
        repeated = queries[np.repeat(np.arange(len(rows)), _CANDIDATES)]
        cosines = self._examples[rows.ravel()].multiply(repeated).sum(axis=1)
        return rows, np.asarray(cosines).reshape(rows.shape)

    def _blocks_to_read(self, queries: csr_matrix) -> csr_matrix:
        """[queries, blocks] the weight of the feature, for each of its blocks that is read."""
        counts = self._block_counts[queries.indices]
        query = np.repeat(np.arange(queries.shape[0]), np.diff(queries.indptr))
        # The rarest features say the most, and are read whole.
        order, read = np.lexsort((counts, query)), np.empty_like(counts)
        before = _sums_before(counts[order])
        total = before - before[queries.indptr[query]] + counts[order]
        read[order] = np.where(total <= _BLOCKS_FOR_RARE_FEATURES, counts[order], 0)
        # The others share the blocks that are left, by their part in the query's length.
        shares = queries.data**2 * (read < counts)
        left = _BLOCKS_READ - np.bincount(query, read)
        blocks_a_share = left / np.maximum(np.bincount(query, shares), 1e-9)
        read = np.minimum(read + np.ceil(shares * blocks_a_share[query]).astype(int), counts)

        blocks = np.repeat(self._first_blocks[queries.indices], read) + _ranks(read)
        starts = np.append(0, np.cumsum(read))[queries.indptr]
        shape = queries.shape[0], self._blocks.shape[0]
        return csr_matrix((np.repeat(queries.data, read), blocks, starts), shape=shape)


def _columns_of_largest(matrix: csr_matrix, count: int) -> np.ndarray:
    """[rows, count] in no order. Column 0 fills a row that has too few."""
    lengths = np.diff(matrix.indptr)
    is_filled = np.arange(max(lengths.max(), count)) < lengths[:, None]
    # Positive floats order as their bits do. With the column below those, no two are equal, so
    # the choice does not depend on how this processor's partition breaks ties.
    keys = np.zeros(is_filled.shape, np.int64)
    bits = matrix.data.astype(np.float32, copy=False).view(np.int32)
    keys[is_filled] = bits.astype(np.int64) << 32 | matrix.indices
    keys.partition(-count, axis=1)
    return keys[:, -count:] & 0xFFFF_FFFF


def _sums_before(counts: np.ndarray) -> np.ndarray:
    return np.cumsum(counts) - counts


def _ranks(counts: np.ndarray) -> np.ndarray:
    """[2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(counts.sum()) - np.repeat(_sums_before(counts), counts)
