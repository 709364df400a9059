"""The stage that goes from items to items by ridge regression, as EASE does."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats
from hinkit.models.blend.scorer import NODE_WORK, Scorer, Stage
from hinkit.models.blend.tables import Tables
from hinkit.models.blend.values import Rows
from hinkit.models.blend.walks import push
from hinkit.models.ridge import gram_inverse, item_weights
from hinkit.network.view import View
from hinkit.paths.products import WIDE, multiply, there_and_back

# A matrix of up to so many users or items is inverted. Past that, only the leading directions are.
MAX_INVERTED = 3000
RANK = 384
_MAX_FACTOR_CELLS = 2**25
# BLAS does this many products in the time of one edge.
_DENSE_SPEED = 8
_BAND = 2048
_EXPONENTS = (0.3, 0.2)
# As a multiple of the mean diagonal of the matrix that is inverted.
_PENALTY = 4.0


@dataclass(frozen=True)
class Ridge(Stage):
    @property
    def key(self) -> str:
        return "ridge"

    def apply(self, scorer: Scorer, before: Rows) -> Floats:
        first, *rest = self._factors(scorer.tables)
        block = push(before, first)
        for factor in rest:
            block = factor @ block if isinstance(factor, np.ndarray) else multiply(factor, block)
        return block

    def cost(self, view: View, before: Stage | None) -> float:
        users, items = view.interactions.shape
        if min(users, items) <= MAX_INVERTED:
            return view.interactions.nnz + NODE_WORK * items
        return (_rank(items) / _DENSE_SPEED + NODE_WORK) * items

    def _factors(self, tables: Tables) -> list[Floats | csr_array]:
        """Their product is the weights. The first is start by end, and the others end by start."""
        return tables.cached(self, lambda: self._build(tables))

    def _build(self, tables: Tables) -> list[Floats | csr_array]:
        weighted = partial(tables.matrix, tables.target, _EXPONENTS)

        def solved(name: str, solve: Callable[[csr_array, float], Floats]) -> Floats:
            def build() -> Floats:
                matrix = weighted()
                rows = np.count_nonzero(tables.history.sizes), np.count_nonzero(tables.popularity)
                return solve(matrix, _PENALTY * (matrix.data**2).sum() / max(min(rows), 1) or 1.0)

            return tables.kept(f"{self.key}.{name}", build)

        if min(tables.users, tables.items) > MAX_INVERTED:
            factors = solved("factors", _low_rank)
            return [factors, factors / (1 - np.einsum("ij,ij->i", factors, factors))[:, None]]
        if tables.items <= tables.users:
            return [solved("weights", item_weights)]
        # The same weights by Woodbury's identity, through a smaller matrix of users.
        by_item, inverse = weighted(transposed=True), solved("inverse", gram_inverse)
        leverages = tables.kept(f"{self.key}.leverages", lambda: _leverages(by_item, inverse))
        return [by_item, inverse, csr_array(by_item * (1 / (1 - leverages))[:, None])]


def _rank(items: int) -> int:
    return max(min(RANK, _MAX_FACTOR_CELLS // items) // WIDE, 1) * WIDE


def _low_rank(matrix: csr_array, penalty: float) -> Floats:
    """F, such that F F' is near G (G + penalty)⁻¹ for the Gram matrix G, by Nyström's method."""
    from scipy.linalg import cholesky, lu, solve_triangular

    def times_gram(columns: Floats) -> Floats:
        blocks = [
            np.ascontiguousarray(part) for part in np.hsplit(columns, columns.shape[1] // WIDE)
        ]
        products = [np.empty_like(block) for block in blocks]
        for block, product in zip(blocks, products, strict=True):
            there_and_back(matrix, block, product)
        return np.hstack(products)

    items = matrix.shape[1]
    basis = np.random.default_rng(0).standard_normal((items, _rank(items)), np.float32)
    basis = lu(times_gram(basis), permute_l=True, check_finite=False)[0]
    image = times_gram(basis)
    small = penalty * (basis.T @ image).astype(float) + (image.T @ image)
    small = (small + small.T) / 2 + 1e-6 * (np.trace(small) / len(small) or 1) * np.eye(len(small))
    root = solve_triangular(cholesky(small), np.eye(len(small)))
    return image @ root.astype(np.float32)


def _leverages(rows: csr_array, inverse: Floats) -> Floats:
    """The diagonal of `rows @ inverse @ rows.T`."""
    bands = (rows[start : start + _BAND] for start in range(0, rows.shape[0], _BAND))
    return np.concatenate([(part * (part @ inverse)).sum(axis=1) for part in bands])
