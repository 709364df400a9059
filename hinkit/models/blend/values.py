"""One term's values for a few users, scaled so that each user's best candidate has 1."""

from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats, Ints
from hinkit.models.blend import kernels, sparse_kernels
from hinkit.models.user_batch import unchecked_csr


class Rows(NamedTuple):
    """The arrays of a CSR matrix, without the checks that would outlast the work on a few users."""

    starts: Ints
    nodes: Ints
    weights: Floats

    def matrix(self, columns: int) -> csr_array:
        return unchecked_csr(*self[::-1], columns)


class DenseValues:
    """A block of items by users."""

    def __init__(self, block: Floats, seen_items: Ints, seen_by: Ints) -> None:
        self._block, self._scale = block, kernels.scales(block, seen_items, seen_by)

    def add_to(self, total: Floats, linear: Floats, root: Floats) -> None:
        kernels.add_term(self._block, self._scale, linear, root, total)

    def at(self, items: Ints) -> Floats:
        """`items` has a row for each user."""
        cells = items * np.intp(len(items)) + np.arange(len(items))[:, None]
        return self._block.take(cells) * self._scale[:, None]


class SparseValues:
    """With no `seen` items to scale by the others, they are taken as they are."""

    def __init__(self, rows: Rows, width: int, seen: csr_array | None) -> None:
        self._rows, self._width = rows, width
        self._scale = (
            np.ones(len(rows.starts) - 1, np.float32)
            if seen is None
            else sparse_kernels.scales(*rows, seen.indptr, seen.indices, width)
        )

    def add_to(self, total: Floats, linear: Floats, root: Floats) -> None:
        sparse_kernels.add_term(*self._rows, self._scale, linear, root, total)

    def at(self, items: Ints) -> Floats:
        return sparse_kernels.pick(*self._rows, items, self._width) * self._scale[:, None]


class SharedValues:
    """One value an item, between 0 and 1, for every user."""

    def __init__(self, values: Floats) -> None:
        self._values = values

    def add_to(self, total: Floats, linear: Floats, root: Floats) -> None:
        kernels.add_shared_term(self._values, np.sqrt(np.sqrt(self._values)), linear, root, total)

    def at(self, items: Ints) -> Floats:
        return self._values[items]


Values: TypeAlias = DenseValues | SparseValues | SharedValues


def values_of(
    result: Rows | Floats, seen: csr_array, seen_cells: tuple[Ints, Ints], is_for_repeats: bool
) -> Values:
    if isinstance(result, Rows):
        return SparseValues(result, seen.shape[1], None if is_for_repeats else seen)
    return SharedValues(result) if result.ndim == 1 else DenseValues(result, *seen_cells)
