"""Matrix factorisation for implicit feedback (Hu, Koren and Volinsky, 2008)."""

from functools import cache, cached_property
from typing import Annotated

import msgspec
import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats, Ints, NamedArrays
from hinkit.models.history import HistoryModel
from hinkit.models.least_squares import factorise, solve_users
from hinkit.models.tuning import (
    Axis,
    Positive,
    Validation,
    Values,
    climb,
    noise_level,
    pinned,
    rounded,
)
from hinkit.network.view import View
from hinkit.runtime.parallel import thread_limit
from hinkit.settings import Count, SeededSettings

_SEARCH_FACTORS = 64
_SEARCH_ITERATIONS = 10
_MAX_TUNED_FACTORS = 512
# An iteration's time grows as (users + items) * factors ** 2.
_MAX_WORK = 8e9
_GAIN_FOR_MORE_FACTORS = 0.005


class IalsSettings(SeededSettings, frozen=True):
    factors: Annotated[int, msgspec.Meta(ge=1, le=4096)] | None = None
    # The weight of an observed pair in the loss, where any other pair weighs 1.
    confidence: Annotated[float, msgspec.Meta(ge=1, le=1e6)] | None = None
    penalty: Positive | None = None
    iterations: Count = 20


class Ials(HistoryModel):
    """Only the items' factors are kept. A user's are solved for exactly, from their history."""

    Settings = IalsSettings
    settings: IalsSettings
    label = "factors"
    wants_stand_in = True

    def fit(self) -> NamedArrays:
        return self._factorise(self.view, self.settings.iterations, **self._tune())

    def fit_bytes(self) -> float:
        """The factors as they start, before a turn and after it, and the items' in doubles."""
        users, items = self.view.interactions.shape
        return (self.settings.factors or _max_factors(users, items)) * (12 * users + 28 * items)

    def history_scores(self, history: csr_array) -> Floats:
        return solve_users(history, self._items, float(self.learned["confidence"])) @ self._items.T

    def history_shares(self, own: Ints, items: Ints) -> Floats:
        """By the smaller of two systems."""
        known, confidence = self._items[own], float(self.learned["confidence"])
        asked, is_short = self._items[items].T, len(own) < known.shape[1]
        gram = known @ known.T if is_short else known.T @ known
        system = np.eye(len(gram)) + (confidence - 1) * gram
        if is_short:
            return confidence * np.linalg.solve(system, known @ asked)
        return confidence * known @ np.linalg.solve(system, asked)

    @cached_property
    def _items(self) -> Floats:
        """The items' factors, in the basis where their penalised Gram matrix is the identity."""
        factors = self.learned["item_factors"].astype(np.float64)
        # Its last digits would otherwise depend on the threads of whichever call came first.
        with thread_limit():
            gram = factors.T @ factors + self.learned["penalty"] * np.eye(factors.shape[1])
            items = np.linalg.inv(np.linalg.cholesky(gram)) @ factors.T
        return np.ascontiguousarray(items.T)

    def _tune(self) -> Values:
        """Search the weights on a small model, then the size, then the penalty at that size."""
        given, iterations = self.settings, min(self.settings.iterations, _SEARCH_ITERATIONS)
        validation = Validation(self)

        @cache
        def ndcg(**values: float) -> float:
            def trial(view: View) -> Ials:
                model = Ials(view, given)
                model.learned = self._factorise(view, iterations, **values)
                return model

            return validation.ndcg(trial)

        def settings_at(point: Values) -> Values:
            # The penalty over the confidence is the singular value below which factors vanish.
            penalty = given.penalty or rounded(point["cut"] * point["confidence"])
            return {name: point[name] for name in ("factors", "confidence")} | {"penalty": penalty}

        def search(point: Values, *names: str, least_gain: float = 0) -> Values:
            moving = {
                name: axis.starting_at(point[name]) if name in names else Axis.fixed(point[name])
                for name, axis in axes.items()
            }
            return climb(lambda values: ndcg(**settings_at(values)), moving, least_gain)

        level = noise_level(self.view)
        axes = {
            "cut": Axis.fixed(0)
            if given.penalty
            else Axis.geometric(level / 2, 1.5, level / 100, level * 4),
            "confidence": Axis.geometric(2 ** round(2 * np.log2(24 / level)), 2, 1, 1024),
            "factors": Axis.geometric(
                _SEARCH_FACTORS, 2, 4, _max_factors(*self.view.interactions.shape)
            ),
        }
        axes = pinned(axes, given)
        point = search(
            {name: axis.values[axis.start] for name, axis in axes.items()}, "cut", "confidence"
        )
        point = search(point, "factors", least_gain=_GAIN_FOR_MORE_FACTORS)
        return settings_at(search(point, "cut"))

    def _factorise(
        self, view: View, iterations: int, factors: float, confidence: float, penalty: float
    ) -> NamedArrays:
        pairs, seed = view.interactions, self.settings.seed
        users, items = ((size, int(factors)) for size in pairs.shape)
        # Items that start with positive factors are nearly of rank one, and slow to leave it.
        starts = (
            0.01 * np.random.default_rng(seed).random(users, np.float32),
            0.1 * np.random.default_rng(seed).standard_normal(items, np.float32),
        )
        return {
            "item_factors": factorise(pairs, *starts, confidence, penalty, iterations),
            "factors": np.array(int(factors)),
            "confidence": np.array(float(confidence)),
            "penalty": np.array(float(penalty)),
        }


def _max_factors(users: int, items: int) -> int:
    """The largest power of two that the data can use, and that a search can afford."""
    affordable = max((_MAX_WORK / (users + items)) ** 0.5, _SEARCH_FACTORS)
    return 2 ** int(np.log2(max(min(affordable, users, items, _MAX_TUNED_FACTORS), 4)))
