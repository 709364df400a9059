"""EASE by the cheapest route: its weights, or its scores while one penalty after another is tried.

With P the inverse of X'X + penalty * I, the scores of a history h are h - (h P) / diagonal(P).
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats
from hinkit.models.ridge import gram_inverse, item_weights
from hinkit.paths.products import WIDE, multiply

_MAX_INVERTED = 6000
_PROBES = 16 * WIDE
_RESIDUAL = 3e-3
_MAX_STEPS = 100
_BAND = 16 * WIDE

# From rows of histories to their scores.
Solver = Callable[[csr_array], Floats]


def solver(interactions: csr_array, penalty: float, seed: int) -> Solver:
    users, items = interactions.shape
    if min(users, items) > _MAX_INVERTED:
        return Iterative(interactions, penalty, seed)
    return (ByUsers if users < items else ByItems)(interactions, penalty)


def weights(interactions: csr_array, penalty: float) -> Floats:
    """Items by items: what a history is multiplied by."""
    if has_few_users(interactions):
        return ByUsers(interactions, penalty).weights()
    return item_weights(interactions, penalty)


def has_few_users(interactions: csr_array) -> bool:
    return 2 * interactions.shape[0] <= interactions.shape[1]


class ByItems:
    def __init__(self, interactions: csr_array, penalty: float) -> None:
        self._weights = item_weights(interactions, penalty)

    def __call__(self, history: csr_array) -> Floats:
        return history @ self._weights


class ByUsers:
    """Exact too: penalty * P = I - X' G X, where G is the inverse of X X' + penalty * I."""

    def __init__(self, interactions: csr_array, penalty: float) -> None:
        self._by_item = _by_item(interactions)
        self._solved = multiply(self._by_item, gram_inverse(interactions, penalty))
        # Rounding can take one to 1, where the penalty is tiny.
        self._leverages = (self._by_item * self._solved).sum(axis=1).clip(max=1 - 1e-6)

    def __call__(self, history: csr_array) -> Floats:
        fitted = multiply(self._by_item, np.ascontiguousarray((history @ self._solved).T)).T
        return (fitted - history.toarray() * self._leverages) / (1 - self._leverages)

    def weights(self) -> Floats:
        found = np.empty((len(self._solved),) * 2, np.float32)
        for start in range(0, len(found), _BAND):
            band = slice(start, start + _BAND)
            fitted = multiply(self._by_item, self._solved[band].T)
            np.divide(fitted, 1 - self._leverages[band], out=found[:, band])
        np.fill_diagonal(found, 0)
        return found


class Iterative:
    """h P by conjugate gradients, and the diagonal estimated from random probes."""

    def __init__(self, interactions: csr_array, penalty: float, seed: int) -> None:
        self._penalty = np.float32(penalty)
        self._by_user, self._by_item = interactions.astype(np.float32), _by_item(interactions)
        self._scale = 1 / (self._by_item.power(2).sum(axis=1)[:, None] + self._penalty)
        signs, rng = np.array([-1, 1], np.float32), np.random.default_rng(seed)
        probes = (rng.choice(signs, (len(self._scale), WIDE)) for _ in range(_PROBES // WIDE))
        self._diagonal = sum((probe * self._solve(probe)).sum(axis=1) for probe in probes) / _PROBES

    def __call__(self, history: csr_array) -> Floats:
        columns = history.T.toarray(order="C")
        return columns.T - self._solve(columns).T / self._diagonal

    def _solve(self, columns: Floats) -> Floats:
        solved, residual = np.zeros_like(columns), columns.copy()
        direction = self._scale * residual
        error = first_error = _dots(residual, direction)
        for _ in range(_MAX_STEPS):
            image = multiply(self._by_item, multiply(self._by_user, direction))
            image += self._penalty * direction
            step = error / _dots(direction, image)
            solved += step * direction
            residual -= step * image
            scaled = self._scale * residual
            error, last_error = _dots(residual, scaled), error
            if (error <= _RESIDUAL**2 * first_error).all():
                break
            direction *= error / last_error
            direction += scaled
        return solved


def _by_item(interactions: csr_array) -> csr_array:
    return interactions.T.tocsr().astype(np.float32)


def _dots(first: Floats, second: Floats) -> Floats:
    """Column by column, and never zero, since a column that is already solved is divided by it."""
    return np.maximum(np.einsum("ij,ij->j", first, second), np.float32(1e-30))
