"""Ridge regression of each item on the others, in closed form (EASE; Steck, 2019)."""

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats
from hinkit.errors import InputError
from hinkit.paths.products import dense_product

_BAND = 512


def item_weights(interactions: csr_array, penalty: float) -> Floats:
    """Items by items: what a user's row of `interactions` is multiplied by to give scores."""
    weights = gram_inverse(interactions.T.tocsr(), penalty)
    weights /= -weights.diagonal().copy()
    np.fill_diagonal(weights, 0)
    return weights


def gram_inverse(rows: csr_array, penalty: float) -> Floats:
    """The inverse of `rows @ rows.T + penalty * I`, in float32, in the room of one such matrix."""
    from scipy.linalg import lapack

    rows = rows.astype(np.float32)
    gram, size = dense_product(rows, rows.T.tocsr()), rows.shape[0]
    gram.flat[:: size + 1] += penalty
    # LAPACK works in place on column-major arrays, so its lower triangle is the upper one here.
    factor, failed = lapack.spotrf(gram.T, lower=True, clean=False, overwrite_a=True)
    if failed:
        raise InputError(f"The penalty {penalty:g} is too small for this data. Use a larger one.")
    inverse = lapack.spotri(factor, lower=True, overwrite_c=True)[0].T
    for band in (slice(start, start + _BAND) for start in range(0, size, _BAND)):
        corner = np.triu(inverse[band, band])
        inverse[band, band] = corner + np.triu(corner, 1).T
        inverse[band.stop :, band] = inverse[band, band.stop :].T
    return inverse
