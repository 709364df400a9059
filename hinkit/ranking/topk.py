"""Each row's best items, with ties broken by a hash of the row's and the item's id."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from hinkit.arrays import Floats, Ints, Keys
from hinkit.hashing import pair_hash

# Scores this close, in relative terms, differ only by rounding.
TIE_TOLERANCE = 1e-10
NO_ITEM = -1


class TopLists(NamedTuple):
    """One list a row, best first. A short list is padded with NO_ITEM and a score of -inf."""

    items: Ints
    scores: Floats


def top_k(
    scores: Floats, k: int, row_keys: Keys, item_keys: Keys, excluded: csr_array | None = None
) -> TopLists:
    """Rank each row of `scores`, leaving out its `excluded` items and those scored -inf."""
    rows, items = scores.shape
    excluded = csr_array((rows, items)) if excluded is None else excluded
    width = min(k, items)
    top = TopLists(np.full((rows, width), NO_ITEM, np.int32), np.full((rows, width), -np.inf))
    if width:
        _fill_lists(scores, row_keys, item_keys, excluded.indptr, excluded.indices, *top)
    return top


@njit(cache=True, nogil=True)
def _fill_lists(
    scores: Floats,
    row_keys: Keys,
    item_keys: Keys,
    indptr: Ints,
    indices: Ints,
    top_items: Ints,
    top_scores: Floats,
) -> None:
    k = top_items.shape[1]
    for row in range(len(scores)):
        values = scores[row].astype(np.float64)
        values[indices[indptr[row] : indptr[row + 1]]] = -np.inf
        kth = np.partition(values, len(values) - k)[len(values) - k]
        items = np.flatnonzero((values > -np.inf) & (values >= kth - abs(kth) * TIE_TOLERANCE))
        items = items[np.argsort(-values[items])]
        start = 0
        while start < min(k, len(items)):
            floor = values[items[start]] - abs(values[items[start]]) * TIE_TOLERANCE
            end = start + 1
            while end < len(items) and values[items[end]] >= floor:
                end += 1
            tied = items[start:end].copy()
            hashes = np.array([pair_hash(row_keys[row], item_keys[item]) for item in tied])
            items[start:end] = tied[np.argsort(hashes)]
            start = end
        for rank in range(min(k, len(items))):
            top_items[row, rank] = items[rank]
            top_scores[row, rank] = values[items[rank]]
