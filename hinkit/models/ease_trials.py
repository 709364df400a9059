"""EASE's scores by the cheapest route, for trying one penalty after another.

With P the inverse of X'X + penalty * I, the scores of unseen items are -(X P) / diagonal(P).
"""

import numpy as np
from scipy.sparse import csr_array

from hinkit.arrays import Floats
from hinkit.models.audience import Audience
from hinkit.models.base import Recommender
from hinkit.models.ridge import gram_inverse, item_weights
from hinkit.network.schema import Step
from hinkit.network.view import View
from hinkit.paths.products import WIDE, multiply

_MOST_INVERTED = 6000
_PROBES = 16 * WIDE
_RESIDUAL = 3e-3
_MOST_STEPS = 100


def trial_model(view: View, penalty: float, seed: int) -> Recommender:
    users, items = view.interactions.shape
    if min(users, items) > _MOST_INVERTED:
        return Iterative(view, penalty, seed)
    return ByUsers(view, penalty) if users < items else ByItems(view, penalty)


class ByItems(Recommender):
    def __init__(self, view: View, penalty: float) -> None:
        super().__init__(view, None)
        self._weights = item_weights(view.interactions, penalty)

    def scores(self, audience: Audience) -> Floats:
        return audience.history.astype(np.float32) @ self._weights


class ByUsers(Recommender):
    """Exact too: X P = G X, where G is the inverse of X X' + penalty * I."""

    def __init__(self, view: View, penalty: float) -> None:
        super().__init__(view, None)
        by_item = _by_item(view)
        self._solved = multiply(by_item, gram_inverse(view.interactions, penalty))
        self._diagonal = (1 - (by_item * self._solved).sum(axis=1)) / penalty

    def scores(self, audience: Audience) -> Floats:
        return -self._solved[:, audience.users].T / self._diagonal


class Iterative(Recommender):
    """X P by conjugate gradients, and the diagonal estimated from random probes."""

    def __init__(self, view: View, penalty: float, seed: int) -> None:
        super().__init__(view, None)
        self._penalty = np.float32(penalty)
        self._by_user, self._by_item = view.interactions.astype(np.float32), _by_item(view)
        self._scale = 1 / (self._by_item.sum(axis=1)[:, None] + self._penalty)
        signs, rng = np.array([-1, 1], np.float32), np.random.default_rng(seed)
        probes = (rng.choice(signs, (len(self._scale), WIDE)) for _ in range(_PROBES // WIDE))
        self._diagonal = sum((probe * self._solve(probe)).sum(axis=1) for probe in probes) / _PROBES

    def scores(self, audience: Audience) -> Floats:
        history = audience.history.astype(np.float32).T.toarray(order="C")
        return -self._solve(history).T / self._diagonal

    def _solve(self, columns: Floats) -> Floats:
        solved, residual = np.zeros_like(columns), columns.copy()
        direction = self._scale * residual
        error = first_error = _dots(residual, direction)
        for _ in range(_MOST_STEPS):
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


def _by_item(view: View) -> csr_array:
    return view.matrix(Step(view.schema.target, backward=True)).astype(np.float32)


def _dots(first: Floats, second: Floats) -> Floats:
    """Column by column, and never zero, since a column that is already solved is divided by it."""
    return np.maximum(np.einsum("ij,ij->j", first, second), np.float32(1e-30))
