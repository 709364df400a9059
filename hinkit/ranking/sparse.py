"""The top-k of a sparse matrix's rows, in time that grows with its entries and not its width."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats, Ints, Keys
from hinkit.ranking.kernel import rank_rows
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
    _choose(matrix.indptr, matrix.indices, matrix.data, *keys, starts, kept)
    return csr_array((matrix.data[kept], matrix.indices[kept], starts), matrix.shape)


@compiled
def _choose(
    indptr: Ints,
    indices: Ints,
    data: Floats,
    row_keys: Keys,
    column_keys: Keys,
    starts: Ints,
    kept: Ints,
) -> None:
    """Fill `kept` with the entries' numbers. Each row's entries are ranked as one dense row."""
    no_marks = np.zeros(2, np.intp)
    # A literal 1 would make numba compile `rank_rows` again.
    stride = len(no_marks) - 1
    for row in range(len(starts) - 1):
        first, size = indptr[row], indptr[row + 1] - indptr[row]
        k = starts[row + 1] - starts[row]
        top, keys = np.empty((1, k), np.int32), np.empty(size, np.uint64)
        if k < size:
            for entry in range(size):
                keys[entry] = column_keys[indices[first + entry]]
            rank_rows(
                data[first : first + size].reshape(1, size), stride, min(size, 8 * k),
                row_keys[row : row + 1], keys, no_marks, no_marks,
                top, np.empty((1, k), np.float64),
            )  # fmt: skip
        for place in range(k):
            kept[starts[row] + place] = first + (top[0, place] if k < size else place)
