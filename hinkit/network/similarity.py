"""Each row's nearest other rows by cosine."""

import numpy as np
from scipy.sparse import csr_array, vstack

from hinkit.core.arrays import Floats, Ints, Keys
from hinkit.ranking.kernel import TIE_TOLERANCE
from hinkit.ranking.sparse import keep_top, row_bands
from hinkit.runtime.compiling import compiled
from hinkit.runtime.parallel import in_threads

# A cosine's bin is the first 16 bits of its double. The last bin is that of 2.
_SHIFT, _LAST_BIN, _BINS = 48, 0x4000, 1024


def nearest_rows(profiles: csr_array, k: int, keys: Keys, shrink: float = 0.0) -> csr_array:
    """Rows by rows: the `k` highest cosines of each row of positive entries.

    `shrink` is added to the product of the two lengths, which distrusts rows with few entries.
    """
    if not (profiles.data > 0).all():
        raise ValueError("A profile has an entry that is not positive.")
    transposed = profiles.T.tocsr()
    lengths = np.sqrt(profiles.power(2).sum(axis=1), dtype=float)
    cells = np.minimum(profiles.astype(bool) @ np.diff(transposed.indptr).astype(int), len(keys))
    # One type for every argument, so that the kernel compiles once.
    arrays = [
        array.astype(kind, copy=False)
        for one in (profiles, transposed)
        for array, kind in ((one.indptr, np.intp), (one.indices, np.uint32), (one.data, float))
    ]

    def nearest(band: slice) -> csr_array:
        starts, room = np.zeros(len(cells[band]) + 1, np.int32), cells[band].sum() + 1
        found = np.empty(room), np.empty(room, np.int32), starts
        _high_cosines(*arrays, lengths, float(shrink), k, band.start, *found)
        cosines, others = (array[: starts[-1]].copy() for array in found[:2])
        high = csr_array((cosines, others, starts), (len(starts) - 1, len(keys)))
        return keep_top(high, k, keys[band], keys)

    return csr_array(vstack(in_threads(nearest, row_bands(cells), "Finding neighbours"), "csr"))


@compiled(error_model="numpy")
def _high_cosines(
    indptr: Ints, indices: Ints, data: Floats, back_indptr: Ints, back_indices: Ints,
    back_data: Floats, lengths: Floats, shrink: float, k: int, first: int,
    cosines: Floats, others: Ints, starts: Ints,
) -> None:  # fmt: skip
    """The rows from `first` on, each cut to the bins that hold its `k` highest cosines."""
    sums, counts = np.zeros(len(lengths)), np.empty(_BINS, np.int32)
    reached, own = np.empty(len(lengths) + 1, np.uint32), np.empty(len(lengths) + 1)
    bits, kept = own.view(np.int64), 0
    for row in range(first, first + len(starts) - 1):
        # Writing always and moving on only after a match leaves the processor nothing to guess.
        size, sums[row] = 0, np.inf
        for edge in range(indptr[row], indptr[row + 1]):
            middle, weight = indices[edge], data[edge]
            for back in range(np.uintp(back_indptr[middle]), np.uintp(back_indptr[middle + 1])):
                other = back_indices[back]
                reached[np.uintp(size)] = other
                size += sums[other] == 0
                sums[other] += weight * back_data[back]
        sums[row], counts[:] = 0, 0
        for place in range(size):
            other = reached[place]
            own[place], sums[other] = sums[other] / (lengths[row] * lengths[other] + shrink), 0
        for place in range(size):
            counts[np.uintp(min(_LAST_BIN - (bits[place] >> _SHIFT), _BINS - 1))] += 1
        depth, above = 0, counts[0]
        while above < k and depth < _BINS - 1:
            depth += 1
            above += counts[depth]
        bits[size] = (_LAST_BIN - depth) << _SHIFT if depth < _BINS - 1 else 0
        bar = own[size] * (1 - TIE_TOLERANCE)
        for place in range(size):
            cosines[np.uintp(kept)], others[np.uintp(kept)] = own[place], reached[place]
            kept += own[place] > bar
        starts[row - first + 1] = kept
