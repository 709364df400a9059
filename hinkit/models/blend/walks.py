"""The stages that walk a meta-path's steps."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats
from hinkit.models.blend import kernels
from hinkit.models.blend.scorer import NODE_WORK, SPARSE_WORK, Scorer, Stage
from hinkit.models.blend.values import Rows
from hinkit.network.columns import UNKNOWN
from hinkit.network.schema import Step
from hinkit.network.view import Exponents, View, damping
from hinkit.paths.products import empty_block, multiply, zero_block

# Where the users would each walk a hub's edges, and so all edges this often, they go together.
_SHARED = 4
_NO_CELLS = np.empty(0, np.intp)


@dataclass(frozen=True)
class Own(Stage):
    """The user's own edges, the heaviest with 1. `weighting` is one of `WEIGHTINGS`."""

    step: Step
    exponents: Exponents
    weighting: str = "even"

    @property
    def key(self) -> str:
        return f"own {_described(self.step, self.exponents, self.weighting)}"

    def apply(self, scorer: Scorer, before: None) -> Rows:
        history = scorer.history(self.step)
        weights = history.weights(self.weighting)
        if self.exponents[1]:
            weights = weights * damping(history.degrees, self.exponents[1])
        weights = weights / np.maximum(history.highest(weights), 1e-300).repeat(history.sizes)
        weights[weights < kernels.NEGLIGIBLE] = 0
        return Rows(history.rows.indptr, history.rows.indices, weights.astype(np.float32))

    def cost(self, view: View, before: Stage | None) -> float:
        return SPARSE_WORK * view.matrix(self.step).nnz / view.size(self.step.start)

    def summing_cost(self, view: View, own_cost: float) -> float:
        return own_cost + 1

    def edges_from(self, view: View, step: Step) -> float:
        """How many edges of `step` leave the nodes next to an average user."""
        arriving = view.degrees(self.step.flip()).astype(float)
        return arriving @ view.degrees(step) / view.size(self.step.start)


@dataclass(frozen=True)
class Hop(Stage):
    step: Step
    exponents: Exponents
    weighting: str = "even"

    @property
    def key(self) -> str:
        return f"hop {_described(self.step, self.exponents, self.weighting)}"

    def apply(self, scorer: Scorer, before: Rows | Floats) -> Floats:
        tables, walked = scorer.tables, (self.step, self.exponents, self.weighting)
        if isinstance(before, Rows):
            return push(before, tables.matrix(*walked))
        # One user's time goes by the rows that are read, so it starts from the side with fewer.
        if before.shape[1] == 1 and np.count_nonzero(before) < tables.view.size(self.step.end):
            matrix = tables.matrix(*walked)
            out = np.zeros(matrix.shape[1], np.float32)
            kernels.spread(before.ravel(), matrix.indptr, matrix.indices, matrix.data, out)
            return out.reshape(-1, 1)
        return multiply(tables.matrix(*walked, transposed=True), before)

    def cost(self, view: View, before: Stage | None) -> float:
        edges: float = view.matrix(self.step).nnz
        if isinstance(before, Own):
            edges = SPARSE_WORK * before.edges_from(view, self.step)
        return edges + NODE_WORK * view.size(self.step.end)


@dataclass(frozen=True)
class Peers(Hop):
    """From items to the other users who have them."""

    @property
    def key(self) -> str:
        return f"peers {_described(self.step, self.exponents, self.weighting)}"

    def apply(self, scorer: Scorer, before: Rows | Floats) -> Floats:
        peers, users = super().apply(scorer, before), scorer.batch.users
        peers[users, np.arange(len(users))] *= users == UNKNOWN
        return peers


@dataclass(frozen=True)
class Sharpen(Stage):
    """Raise the weights to a power, so that the closest peers decide."""

    power: Literal[2, 4]

    @property
    def key(self) -> str:
        return f"power {self.power}"

    def apply(self, scorer: Scorer, before: Floats) -> Floats:
        sharp = empty_block(len(before), before.shape[1], np.float32)
        kernels.sharpen(
            before, kernels.scales(before, _NO_CELLS, _NO_CELLS), self.power == 4, sharp
        )
        return sharp

    def cost(self, view: View, before: Stage | None) -> float:
        return NODE_WORK * max(view.interactions.shape)


def push(rows: Rows, matrix: csr_array | Floats) -> Floats:
    """Sparse rows times a matrix, as a block with a column for each row."""
    if isinstance(matrix, np.ndarray):
        cells = rows.weights.nonzero()[0]
        rows = Rows(cells.searchsorted(rows.starts), rows.nodes[cells], rows.weights[cells])
        return np.ascontiguousarray((rows.matrix(len(matrix)) @ matrix).T)
    users, indptr = len(rows.starts) - 1, matrix.indptr
    if (
        users > _SHARED
        and (indptr[rows.nodes + 1] - indptr[rows.nodes]).sum() > _SHARED * indptr[-1]
    ):
        return matrix.T @ rows.matrix(matrix.shape[0]).T.toarray(order="C")
    block = zero_block(matrix.shape[1], users, np.float32)
    kernels.push(*rows, matrix.indptr, matrix.indices, matrix.data, block)
    return block


def _described(step: Step, exponents: Exponents, weighting: str) -> str:
    return (
        f"{'~' * step.backward}{step.relation.name!r} {exponents[0]:g} {exponents[1]:g} {weighting}"
    )
