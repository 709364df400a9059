"""What a user thought of their items, where the values say so."""

import re
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats, Ints
from hinkit.explain.phrases import Phrases
from hinkit.explain.tracing import NEGLIGIBLE
from hinkit.models.user_batch import UserBatch
from hinkit.network.schema import Step

_RATES = re.compile(r"(rate|review|score)(s|d|ed)?")
# Of the highest rating. Below three stars out of five, an item was not valued.
VALUED = 0.55
# Ratings crowd at the top of their scale, and quantities at the bottom.
_TYPICAL = 0.65


class Ratings(NamedTuple):
    """Users by items. An item that a user has and did not rate is left out."""

    given: csr_array
    top: float

    @classmethod
    def of(cls, phrases: Phrases) -> "Ratings | None":
        view = phrases.view
        edges = view.edges(view.schema.target)
        if edges.value is None or not 1 < (top := np.fmax.reduce(edges.value, initial=0)) <= 100:
            return None
        is_scale = top in (5, 10) and _TYPICAL * top < np.nanmean(edges.value) < top
        if not (is_scale or _RATES.fullmatch(phrases.says(Step(view.schema.target)).verb)):
            return None
        is_rated = ~np.isnan(edges.value)
        starts = np.append(0, is_rated.cumsum())[view.interactions.indptr]
        cells = edges.value[is_rated], edges.target[is_rated], starts
        return cls(csr_array(cells, view.interactions.shape), float(top))


class OwnRatings:
    """Those of a few users, who go by their rows of a batch. The items of a visit have none."""

    def __init__(self, batch: UserBatch, ratings: Ratings | None) -> None:
        self._ratings = ratings
        if ratings:
            rows = batch.rows_of(ratings.given)
            self._width = np.int64(rows.shape[1])
            users = np.arange(len(batch)).repeat(np.diff(rows.indptr))
            self._keys = np.append(users * self._width + rows.indices, len(batch) * self._width)
            self._values = np.append(rows.data, np.inf)

    def given(self, users: Ints, items: Ints) -> Floats:
        """Infinite where there is none."""
        if not self._ratings:
            return np.full(items.shape, np.inf)
        places = self._keys.searchsorted(keys := users * self._width + items)
        return np.where(self._keys[places] == keys, self._values[places], np.inf)

    def favour(self, users: Ints, items: Ints) -> Floats:
        """How good a witness each of a user's items is. One that they did not value is last."""
        if not self._ratings:
            return np.ones(len(items))
        levels = np.minimum(self.given(users, items) / self._ratings.top, 1)
        return np.where(levels < VALUED, NEGLIGIBLE**2, levels)
