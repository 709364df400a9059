"""Alternating least squares for implicit feedback, by conjugate gradients (Takács et al., 2011).

All factors are turned so that the fixed side's Gram matrix is diagonal. That changes no product and
no step of the gradients, and saves a product with that matrix at each step.
"""

from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats, Ints
from hinkit.ranking.sparse import row_bands
from hinkit.runtime.compiling import compiled
from hinkit.runtime.parallel import Workers, thread_limit

_STEPS = 3
# Of a squared residual. Below the first, factors would shrink into slow subnormal numbers.
_LEAST_RESIDUAL, _EXACT_SHARE = 1e-20, 1e-28
# A pair counts as so many cells of a band, so that a thread's task is worth starting.
_CELLS_A_PAIR = 32


def factorise(
    pairs: csr_array, users: Floats, items: Floats, confidence: float, penalty: float, rounds: int
) -> Floats:
    """The items' factors, in float32, from these starts. A pair weighs `confidence`, others 1."""
    sides = [
        (*_arrays(rows), row_bands(np.diff(rows.indptr) * np.int64(_CELLS_A_PAIR)))
        for rows in (pairs, pairs.T.tocsr())
    ]
    moving, fixed = users, items
    with thread_limit():
        for starts, columns, bands in (side for _ in range(rounds) for side in sides):
            sizes, turn = np.linalg.eigh((fixed.T @ fixed).astype(float))
            moving, fixed = (factors @ turn.astype(np.float32) for factors in (moving, fixed))
            diagonal = (sizes.clip(0) + penalty).astype(np.float32)
            given = columns, fixed, diagonal, np.float32(confidence)
            improve = partial(_improve_band, starts, given, moving)
            list((Workers().map if len(bands) > 1 else map)(improve, bands))
            moving, fixed = fixed, moving
    return fixed


def solve_users(histories: csr_array, items: Floats, confidence: float) -> Floats:
    """Their factors, exact to rounding. The items' penalised Gram matrix must be the identity."""
    users, ones = np.zeros((histories.shape[0], items.shape[1])), np.ones(items.shape[1])
    # Without rounding, it would take no more steps than there are factors.
    _improve(*_arrays(histories), items, ones, confidence, users, 50 * len(ones), 0.0)
    return users


def _arrays(rows: csr_array) -> tuple[Ints, Ints]:
    """One type for each, so that the kernel compiles once for a precision."""
    return rows.indptr.astype(np.intp, copy=False), rows.indices.astype(np.int32, copy=False)


def _improve_band(starts: Ints, given: tuple[Any, ...], moving: Floats, band: slice) -> None:
    _improve(starts[band.start : band.stop + 1], *given, moving[band], _STEPS, _LEAST_RESIDUAL)


@compiled(fastmath=True, error_model="numpy")
def _improve(
    starts: Ints, columns: Ints, fixed: Floats, diagonal: Floats, confidence: float,
    moving: Floats, steps: int, least: float,
) -> None:  # fmt: skip
    """Move each row towards its best factors, by at most so many `steps`."""
    size, number = len(diagonal), diagonal.dtype.type
    residual, direction, image = np.empty_like(diagonal), diagonal.copy(), diagonal.copy()
    extra = confidence - number(1)
    for row in range(len(moving)):
        own, first, end = moving[row], starts[row], starts[row + 1]
        for d in range(size):
            direction[d] = own[d] = own[d] if end > first else 0
        error = enough = number(0)
        # Step 0 takes the start itself through the system, to find the first residual.
        for step in range(steps + 1):
            wanted = confidence if step == 0 else number(0)
            for d in range(size):
                image[d] = diagonal[d] * direction[d]
            for edge in range(first, end):
                other, score = np.uintp(columns[np.uintp(edge)]), number(0)
                for d in range(size):
                    score += fixed[other, d] * direction[d]
                pull = extra * score - wanted
                for d in range(size):
                    image[d] += pull * fixed[other, d]
            if step == 0:
                for d in range(size):
                    residual[d] = -image[d]
            else:
                curvature = number(0)
                for d in range(size):
                    curvature += direction[d] * image[d]
                length = error / curvature
                for d in range(size):
                    own[d] += length * direction[d]
                    residual[d] -= length * image[d]
            last, error = error, number(0)
            for d in range(size):
                error += residual[d] * residual[d]
            if step == 0:
                enough = number(least + _EXACT_SHARE * error)
            if error <= enough:
                break
            kept = error / last if step else number(0)
            for d in range(size):
                direction[d] = residual[d] + kept * direction[d]
