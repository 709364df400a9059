"""EASE (Steck, 2019): a ridge regression of each item on all the others."""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats, Ints, NamedArrays
from hinkit.errors import InputError
from hinkit.models.decay import decayed
from hinkit.models.ease_trials import Solver, has_few_users, solver, weights
from hinkit.models.history import FadingHistoryModel, FadingSettings
from hinkit.models.tuning import Axis, Positive, Validation, Values, climb, noise_level, rounded
from hinkit.network.splits import MAX_CUTOFFS
from hinkit.network.view import View

MAX_ITEMS = 40_000


class EaseSettings(FadingSettings, frozen=True):
    penalty: Positive | None = None


class Ease(FadingHistoryModel):
    Settings = EaseSettings
    settings: EaseSettings
    label = "history"

    def __init__(self, view: View, settings: EaseSettings) -> None:
        super().__init__(view, settings)
        if (items := len(view.network.items)) > MAX_ITEMS:
            raise InputError(
                f"ease inverts a matrix of items by items, which for {items:,} items takes "
                f"{4 * items**2 / 1e9:,.1f} GB and {items**3 / 1e12:,.0f} trillion operations. "
                f"Its limit is {MAX_ITEMS:,} items. Use blend, ials or itemknn instead."
            )

    def fit_bytes(self) -> float:
        users, items = self.view.interactions.shape
        return 4 * items * (items + users * has_few_users(self.view.interactions))

    def fit(self) -> NamedArrays:
        given, validation = self.settings, Validation(self)

        def settings_at(point: Values) -> Values:
            # Faded interactions need a smaller penalty, so the search is for its relative size.
            size = np.mean(decayed(self.view, point["half_life"]).data ** 2)
            penalty = given.penalty or max(rounded(point["scale"] * size), 1e-3)
            return {name: point[name] for name in self.fading_axes()} | {"penalty": penalty}

        @lru_cache(maxsize=MAX_CUTOFFS)
        def solved(view: View, half_life: float, penalty: float) -> Solver:
            return solver(decayed(view, half_life), penalty, given.seed)

        def ndcg(point: Values) -> float:
            values = settings_at(point)

            def trial(view: View) -> Ease:
                model = _Trial(view, given, solved(view, values["half_life"], values["penalty"]))
                model.learned = {name: np.array(value) for name, value in values.items()}
                return model

            return validation.ndcg(trial)

        start = rounded(2 * noise_level(self.view) ** 2)
        scales = (
            Axis.fixed(0) if given.penalty else Axis.geometric(start, 2, start / 64, start * 256)
        )
        best = settings_at(climb(ndcg, self.fading_axes() | {"scale": scales}))
        solved.cache_clear()
        found = weights(decayed(self.view, best["half_life"]), best["penalty"])
        return {"weights": found} | {name: np.array(value) for name, value in best.items()}

    def history_scores(self, history: csr_array) -> Floats:
        return history.astype(np.float32) @ self.learned["weights"]

    def history_shares(self, own: Ints, items: Ints) -> Floats:
        return self.learned["weights"][np.ix_(own, items)]


class _Trial(Ease):
    """The same scores, without the matrix of weights."""

    def __init__(self, view: View, settings: EaseSettings, scores: Solver) -> None:
        super().__init__(view, settings)
        self._solver = scores

    def history_scores(self, history: csr_array) -> Floats:
        return self._solver(history.astype(np.float32))
