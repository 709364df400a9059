"""The top-k of a sparse matrix's rows, in time that grows with its entries and not its width."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats, Ints, Keys
from hinkit.ranking.kernel import TIE_TOLERANCE, lowest_candidate, sort_first
from hinkit.ranking.selection import sort_part
from hinkit.ranking.topk import plain_keys
from hinkit.runtime.compiling import compiled

_BAND_CELLS = 2**21


def row_bands(cells: Ints | Floats) -> list[slice]:
    """Runs of rows that hold a few million cells together, given each row's."""
    sizes = np.asarray(cells, np.int64)
    bands = (sizes.cumsum() - sizes) // _BAND_CELLS
    firsts = np.flatnonzero(np.diff(bands, prepend=-1)).tolist()
    return [slice(*bounds) for bounds in pairwise([*firsts, len(cells)])]


def keep_top(matrix: csr_array, k: int, row_keys: Keys, column_keys: Keys) -> csr_array:
    """Each row's `k` highest entries, with ties broken as by `top_k`."""
    sizes = np.diff(matrix.indptr)
    if sizes.max(initial=0) <= k:
        return matrix
    starts = np.concatenate([[0], np.minimum(sizes, k)]).cumsum(dtype=matrix.indptr.dtype)
    kept = np.empty(starts[-1], np.intp)
    keys = plain_keys(row_keys), plain_keys(column_keys)
    values, longest = matrix.data.astype(np.float64, copy=False), sizes.max()
    room = (np.zeros(longest + 1, kind) for kind in (float, np.intp, np.intp, np.intp, np.uint64))
    _choose(matrix.indptr, matrix.indices, values, *keys, starts, kept, *room)
    return csr_array((matrix.data[kept], matrix.indices[kept], starts), matrix.shape)


@compiled
def _choose(
    indptr: Ints, indices: Ints, data: Floats, row_keys: Keys, column_keys: Keys, starts: Ints,
    kept: Ints, order: Floats, places: Ints, spare: Ints, entries: Ints, keys: Keys,
) -> None:  # fmt: skip
    """Fill `kept` with the entries' numbers. The arrays after it are scratch."""
    for row in range(len(starts) - 1):
        first, end, k = indptr[row], indptr[row + 1], starts[row + 1] - starts[row]
        if k == end - first:
            for place in range(k):
                kept[starts[row] + place] = first + place
            continue
        least, count = lowest_candidate(data[first:end], k, order, places, spare), 0
        for entry in range(first, end):
            entries[np.uintp(count)] = entry
            count += data[np.uintp(entry)] >= least
        for place in range(count):
            places[place], order[place] = place, -data[entries[place]]
            keys[place] = column_keys[indices[entries[place]]]
        # Only those that tie with the last one need an order.
        sort_part(order, places, spare, (0, count), (k - 1, k))
        bar, sure = order[k - 1] - 2 * TIE_TOLERANCE * abs(order[k - 1]), 0
        for place in range(k):
            if order[place] < bar:
                order[place], order[sure] = order[sure], order[place]
                places[place], places[sure] = places[sure], places[place]
                sure += 1
        sort_first(order[sure:], places[sure:], spare, count - sure, k - sure, row_keys[row], keys)
        for place in range(k):
            kept[starts[row] + place] = entries[places[place]]
