"""The integer hash behind tie-breaks and per-row random streams in the numba kernels."""

import numpy as np
from numba import njit

from hinkit.core import text_keys

GOLDEN = np.uint64(0x9E3779B97F4A7C15)

scramble = njit(inline="always")(text_keys.scramble)


@njit(inline="always")
def pair_hash(first: np.uint64, second: np.uint64) -> np.uint64:
    return scramble(first * GOLDEN + second)
