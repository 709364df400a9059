"""A sparse matrix times a dense block that has a row a node and a column a user."""

from typing import Any

import numpy as np
import pyarrow as pa
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import DTypeLike
from scipy.sparse import csr_array

from hinkit.arrays import Floats, Ints

# Users summed at once. 32 doubles fill half of AVX2's registers.
WIDE = 32
NARROW = 8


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
    weights = matrix.data.astype(block.dtype, copy=False)
    _multiply(matrix.indptr, matrix.indices, weights, np.ascontiguousarray(block), out)
    return out


@njit(cache=True, nogil=True)
def _multiply(indptr: Ints, indices: Ints, weights: Floats, block: Floats, out: Floats) -> None:
    users = block.shape[1]
    wide_end, narrow_end = users - users % WIDE, users - users % NARROW
    for row in range(len(out)):
        edges = np.intp(indptr[row]), np.intp(indptr[row + 1])
        for user in range(0, wide_end, WIDE):
            _sum_rows(WIDE, edges, indices, weights, block, out, row, user)
        for user in range(wide_end, narrow_end, NARROW):
            _sum_rows(NARROW, edges, indices, weights, block, out, row, user)
        for user in range(narrow_end, users):
            _sum_rows(1, edges, indices, weights, block, out, row, user)


def _define_sum_rows(
    typing: Any, lanes: Any, edges: Any, indices: Any, weights: Any, block: Any, out: Any,
    row: Any, user: Any,
) -> Any:  # fmt: skip
    """`out[row, user : user + lanes]` = the weighted sum of the block's rows that `edges` name.

    numba keeps such a sum in memory. As one LLVM vector it stays in registers, on any processor.
    """
    if not isinstance(lanes, types.IntegerLiteral) or out.dtype != block.dtype:
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        columns, values, source, result = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[2:6], arguments[2:6], strict=True)
        )
        width = builder.extract_value(source.shape, 1)
        vector = ir.VectorType(context.get_value_type(block.dtype), lanes.literal_value)
        alignment = block.dtype.bitwidth // 8

        def lanes_at(array: Any, node: Any) -> Any:
            offset = builder.add(builder.mul(node, width), arguments[7])
            return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())

        zeros = ir.Constant(vector, None)
        first_lane = ir.Constant(ir.VectorType(cgutils.int32_t, vector.count), None)
        total = cgutils.alloca_once_value(builder, zeros)
        start, stop = cgutils.unpack_tuple(builder, arguments[1])
        with cgutils.for_range(builder, stop, start=start) as loop:
            node = builder.load(builder.gep(columns.data, [loop.index]))
            node = context.cast(builder, node, indices.dtype, types.intp)
            weight = builder.load(builder.gep(values.data, [loop.index]))
            weight = builder.insert_element(zeros, weight, cgutils.int32_t(0))
            weight = builder.shuffle_vector(weight, zeros, first_lane)
            term = builder.load(lanes_at(source, node), align=alignment)
            term = builder.fmul(weight, term, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        builder.store(builder.load(total), lanes_at(result, arguments[6]), align=alignment)

    return types.void(lanes, edges, indices, weights, block, out, types.intp, types.intp), generate


_sum_rows: Any = intrinsic(prefer_literal=True)(_define_sum_rows)
