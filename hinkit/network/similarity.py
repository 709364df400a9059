"""Each row's nearest other rows by cosine."""

import numpy as np
from scipy.sparse import csr_array, vstack

from hinkit.arrays import Keys
from hinkit.network.parts import Pairs
from hinkit.parallel import in_threads
from hinkit.ranking.topk import top_k

_BLOCK_CELLS = 4_000_000


def nearest_rows(profiles: csr_array, k: int, keys: Keys, shrink: float = 0.0) -> csr_array:
    """Rows by rows: the `k` highest cosines of each row, where they are positive.

    `shrink` is added to the product of the two lengths, which distrusts rows with few entries.
    """
    transposed = profiles.T.tocsr()
    lengths = np.sqrt((profiles * profiles).sum(axis=1))
    height = max(1, _BLOCK_CELLS // len(keys))

    def nearest(start: int) -> csr_array:
        cosines = profiles[start : start + height] @ transposed
        rows = np.repeat(np.arange(start, start + cosines.shape[0]), np.diff(cosines.indptr))
        cosines.data /= lengths[rows] * lengths[cosines.indices] + shrink
        cosines.data[rows == cosines.indices] = 0
        cosines.eliminate_zeros()
        crowded = np.flatnonzero(np.diff(cosines.indptr) > k)
        if not len(crowded):
            return cosines
        top = top_k(cosines[crowded].toarray(), k, keys[start + crowded], keys)
        best = Pairs(np.repeat(crowded, k), top.items.ravel())
        cosines.data[
            np.isin(np.arange(cosines.shape[0]), crowded).repeat(np.diff(cosines.indptr))
        ] = 0
        return cosines + best.matrix(cosines.shape, top.scores.ravel())

    blocks = in_threads(nearest, range(0, len(keys), height), "Finding neighbours")
    return csr_array(vstack(blocks, format="csr"))
