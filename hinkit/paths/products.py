"""A sparse matrix times a dense block of nodes by users, or times another sparse matrix."""

from typing import Any

import numpy as np
import pyarrow as pa
from numba import njit
from numpy.typing import DTypeLike
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats, Ints
from hinkit.paths.simd import sum_and_spread, sum_into_row
from hinkit.runtime.compiling import compiled

# Users summed at once. 32 doubles fill half of AVX2's registers.
WIDE = 32
NARROW = 8
# The rows of a smaller block come so soon that asking for them ahead only costs time.
_MAX_CACHED_BYTES = 2**22
# Above this many rows, a wide block would pass 64 MB.
_MAX_WIDE_ROWS = 250_000


def block_width(nodes: int) -> int:
    """How many users to take at a time."""
    return WIDE if nodes <= _MAX_WIDE_ROWS else NARROW


def empty_block(nodes: int, users: int, dtype: DTypeLike = np.float64) -> Floats:
    """An unfilled block that starts on a cache line, so that no vector load straddles two.

    Arrow aligns its buffers so. Its pool also reuses them, where malloc would give a block back
    to the system and fault its pages in again for the next.
    """
    size = int(nodes * users) * np.dtype(dtype).itemsize
    return np.ndarray((nodes, users), dtype, pa.allocate_buffer(size))


def zero_block(nodes: int, users: int, dtype: DTypeLike) -> Floats:
    block = empty_block(nodes, users, dtype)
    block.fill(0)
    return block


def multiply(matrix: csr_array, block: Floats, out: Floats | None = None) -> Floats:
    """`matrix @ block` in the block's precision, float32 or float64, without the GIL.

    To take users one step on, pass the matrix of the flipped step, which is end by start.
    Blocks of WIDE users from `empty_block` are the fastest. A user's result does not depend
    on the block that they are in.
    """
    shape = (matrix.shape[0], block.shape[1])
    if out is None:
        out = empty_block(*shape, block.dtype)
    if matrix.shape[1] != len(block) or out.shape != shape or not out.flags.c_contiguous:
        raise ValueError(f"Cannot multiply {matrix.shape} by {block.shape} into {out.shape}.")
    _multiply(*_operands(matrix, block), out)
    return out


def there_and_back(matrix: csr_array, block: Floats, out: Floats) -> None:
    """`out = matrix.T @ (matrix @ block)`, a row at a time, with no block for the middle."""
    fits = matrix.shape[1] == len(block) and (out.shape, out.dtype) == (block.shape, block.dtype)
    if not fits or not out.flags.c_contiguous:
        raise ValueError(f"Cannot take {block.shape} through {matrix.shape} into {out.shape}.")
    out.fill(0)
    _there_and_back(*_operands(matrix, block), out)


def dense_product(left: csr_array, right: csr_array, blank: float = 0) -> Floats:
    """`left @ right` as an array in `right`'s precision, with `blank` where no entries meet."""
    if left.shape[1] != right.shape[0]:
        raise ValueError(f"Cannot multiply {left.shape} by {right.shape}.")
    out = np.empty((left.shape[0], right.shape[1]), right.dtype)
    first = left.indptr, left.indices, left.data.astype(right.dtype, copy=False)
    _dense_product(*first, right.indptr, right.indices, right.data, right.dtype.type(blank), out)
    return out


@compiled
def _dense_product(
    indptr: Ints, indices: Ints, data: Floats, starts: Ints, ends: Ints, weights: Floats,
    blank: float, out: Floats,
) -> None:  # fmt: skip
    zero = out.dtype.type(0)
    for row in range(len(out)):
        for column in range(out.shape[1]):
            out[row, column] = blank
        for entry in range(indptr[row], indptr[row + 1]):
            middle, value = indices[entry], data[entry]
            for edge in range(np.uintp(starts[middle]), np.uintp(starts[middle + 1])):
                end = np.uintp(ends[edge])
                before = out[row, end]
                out[row, end] = (zero if before == blank else before) + value * weights[edge]


def _operands(matrix: csr_array, block: Floats) -> tuple[Ints, Ints, Floats, Floats]:
    weights = matrix.data.astype(block.dtype, copy=False)
    return matrix.indptr, matrix.indices, weights, np.ascontiguousarray(block)


def _over_rows(loop: Any) -> Any:
    @njit(inline="always")
    def run(indptr: Ints, indices: Ints, weights: Floats, block: Floats, out: Floats) -> None:
        users, is_large = block.shape[1], block.size * block.itemsize > _MAX_CACHED_BYTES
        # Most rows have so few edges that the loops over users below would take time.
        if users == WIDE and not is_large:
            for row in range(len(indptr) - 1):
                edges = np.intp(indptr[row]), np.intp(indptr[row + 1])
                loop(WIDE, False, edges, indices, weights, block, out, row, 0)
            return
        wide_end, narrow_end = users - users % WIDE, users - users % NARROW
        for row in range(len(indptr) - 1 if users > 1 else 0):
            edges = np.intp(indptr[row]), np.intp(indptr[row + 1])
            for user in range(0, wide_end, WIDE):
                loop(WIDE, is_large, edges, indices, weights, block, out, row, user)
            for user in range(wide_end, narrow_end, NARROW):
                loop(NARROW, is_large, edges, indices, weights, block, out, row, user)
            # A busy server ranks a few users at a time.
            if users & 4:
                loop(4, False, edges, indices, weights, block, out, row, narrow_end)
            if users & 2:
                loop(2, False, edges, indices, weights, block, out, row, narrow_end + (users & 4))
        for row in range(len(indptr) - 1 if users & 1 else 0):
            edges = np.intp(indptr[row]), np.intp(indptr[row + 1])
            loop(1, False, edges, indices, weights, block, out, row, users - 1)

    return run


_sum_rows, _spread_rows = _over_rows(sum_into_row), _over_rows(sum_and_spread)


@compiled
def _multiply(indptr: Ints, indices: Ints, weights: Floats, block: Floats, out: Floats) -> None:
    _sum_rows(indptr, indices, weights, block, out)


@compiled
def _there_and_back(
    indptr: Ints, indices: Ints, weights: Floats, block: Floats, out: Floats
) -> None:
    _spread_rows(indptr, indices, weights, block, out)
