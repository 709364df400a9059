"""EASE (Steck, 2019): a ridge regression of each item on all the others."""

from functools import cache

import numpy as np
from scipy.sparse import csr_array

from hinkit.arrays import Floats, Ints, NamedArrays
from hinkit.errors import InputError
from hinkit.models.ease_trials import trial_model
from hinkit.models.history import HistoryModel
from hinkit.models.ridge import item_weights
from hinkit.models.tuning import Axis, Positive, Validation, climb, noise_level, pinned, rounded
from hinkit.network.view import View
from hinkit.settings import SeededSettings

MOST_ITEMS = 40_000


class EaseSettings(SeededSettings, frozen=True):
    penalty: Positive | None = None


class Ease(HistoryModel):
    Settings = EaseSettings
    settings: EaseSettings
    label = "ridge"

    def __init__(self, view: View, settings: EaseSettings) -> None:
        super().__init__(view, settings)
        if (items := len(view.network.items)) > MOST_ITEMS:
            raise InputError(
                f"ease inverts a matrix of items by items, which for {items:,} items takes "
                f"{4 * items**2 / 1e9:,.1f} GB and {items**3 / 1e12:,.0f} trillion operations. "
                f"Its limit is {MOST_ITEMS:,} items. Use blend, ials or itemknn instead."
            )

    def fit_bytes(self) -> float:
        return 4 * len(self.view.network.items) ** 2

    def fit(self) -> NamedArrays:
        validation = cache(lambda: Validation(self.view, self.settings.seed))

        def ndcg(values: dict[str, float]) -> float:
            train, seed = validation().train, self.settings.seed
            return validation().ndcg(trial_model(train, values["penalty"], seed))

        start = rounded(2 * noise_level(self.view) ** 2)
        axes = {"penalty": Axis(start, 2, start / 64, start * 256)}
        penalty = climb(ndcg, pinned(axes, self.settings))["penalty"]
        weights = item_weights(self.view.interactions, penalty)
        return {"weights": weights, "penalty": np.array(penalty)}

    def history_scores(self, history: csr_array) -> Floats:
        return history.astype(np.float32) @ self.learned["weights"]

    def history_shares(self, own: Ints, items: Ints) -> Floats:
        return self.learned["weights"][np.ix_(own, items)]
