"""Each row's best items, with ties broken by a hash of the row's and the item's id."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats, Ints, Keys
from hinkit.ranking.kernel import NO_ITEM, TIE_TOLERANCE, rank_rows

__all__ = ["NO_ITEM", "TIE_TOLERANCE", "TopLists", "top_k"]


class TopLists(NamedTuple):
    """One list a row, best first. A short list is padded with NO_ITEM and a score of -inf."""

    items: Ints
    scores: Floats

    def listed(self) -> list[Ints]:
        """Each row's items, without the padding."""
        return [row[row != NO_ITEM] for row in self.items]


def top_k(
    scores: Floats, k: int, row_keys: Keys, item_keys: Keys, excluded: csr_array | None = None
) -> TopLists:
    """Rank each row of `scores`, leaving out its `excluded` items and those scored -inf.

    The transpose of a block of items by users is ranked as it lies, without a copy.
    """
    rows, items = shape = len(row_keys), len(item_keys)
    for given in (scores.shape, shape if excluded is None else excluded.shape):
        if given != shape:
            raise ValueError(f"There are keys for {shape} rows and items, not {given}.")
    k = min(k, items)
    top = TopLists(np.empty((rows, k), np.int32), np.empty((rows, k)))
    if rows and k:
        stride = rows if scores.flags.f_contiguous else 1
        cells = (scores.T if stride > 1 else scores).ravel()
        if cells.dtype == np.float32:
            singles, doubles = cells, np.empty(0)
        else:
            singles, doubles = np.empty(0, np.float32), cells.astype(np.float64, copy=False)
        # An odd number keeps a group's items out of each other's cache sets.
        groups = min(items, max(4 * math.isqrt(items), 2 * k) | 1)
        # One type for every argument, so that the kernel compiles once.
        keys = plain_keys(row_keys), plain_keys(item_keys)
        marks = np.zeros(rows + 1, np.intp), np.zeros(0, np.intp)
        if excluded is not None:
            marks = excluded.indptr.astype(np.intp), excluded.indices.astype(np.intp)
        rank_rows(singles, doubles, stride, groups, *keys, *marks, *top)
    return top


def plain_keys(keys: Keys) -> Keys:
    return np.require(keys, np.uint64, ["C", "W"])
