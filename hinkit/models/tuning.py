"""Choosing a model's unset settings on a hold-out of its own training data."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated

import msgspec
import numpy as np

from hinkit.models.audience import Audience
from hinkit.models.base import Recommender
from hinkit.network.splits import validation_split
from hinkit.network.view import View
from hinkit.progress import log
from hinkit.ranking.metrics import mean_ndcg
from hinkit.settings import Settings

_USERS = 5000
_DEPTH = 10

Values = dict[str, float]
Positive = Annotated[float, msgspec.Meta(ge=1e-3, le=1e12)]


@dataclass(frozen=True)
class Axis:
    """The values `start * factor ** n` that lie within the bounds."""

    start: float
    factor: float
    lowest: float
    highest: float

    @classmethod
    def fixed(cls, value: float) -> "Axis":
        return cls(value, 1, value, value)

    def value(self, steps: int) -> float:
        middle = min(max(self.start, self.lowest), self.highest)
        return float(f"{min(max(middle * self.factor**steps, self.lowest), self.highest):.12g}")


class Validation:
    """NDCG@10, with all items ranked, of models that were fitted on `train`."""

    def __init__(self, view: View, seed: int, most_users: int = _USERS) -> None:
        self._split = validation_split(view, seed, most_users)
        self.train = self._split.train

    def ndcg(self, model: Recommender) -> float:
        users = self._split.users
        if len(users) == 0:
            return 0.0
        relevant = self._split.relevant[users]
        lists = model.top(Audience(self.train, users), _DEPTH).items
        return mean_ndcg(lists, relevant, _DEPTH)


def pinned(axes: Mapping[str, Axis], settings: Settings) -> dict[str, Axis]:
    """The axes, with those that `settings` gives a value for fixed at it."""
    given = {name: value for name, value in settings.as_dict().items() if value is not None}
    return {name: Axis.fixed(given[name]) if name in given else axis for name, axis in axes.items()}


def climb(
    score: Callable[[Values], float], axes: Mapping[str, Axis], least_gain: float = 0
) -> Values:
    """Step along one axis after another, until no step raises the score by this share of it."""

    def values_at(steps: Mapping[str, int]) -> Values:
        return {name: axis.value(steps[name]) for name, axis in axes.items()}

    @cache
    def height(*values: float) -> float:
        point = dict(zip(axes, values, strict=True))
        log.debug("Validation NDCG@10 %.4f with %s", found := score(point), point)
        return found

    here, before = dict.fromkeys(axes, 0), None
    while here != before:
        before = here
        for name in axes:
            for direction in (1, -1):
                while True:
                    there = here | {name: here[name] + direction}
                    old, new = values_at(here).values(), values_at(there).values()
                    if list(old) == list(new) or height(*new) <= height(*old) * (1 + least_gain):
                        break
                    here = there
    return values_at(here)


def noise_level(view: View) -> float:
    """The largest singular value that interactions of this density would have by chance alone.

    Good penalties scale with it, so it tells a search where to start.
    """
    interactions = view.interactions
    users = np.count_nonzero(np.diff(interactions.indptr))
    items = np.unique(interactions.indices).size
    return sum(math.sqrt(max(interactions.nnz, 1) / max(nodes, 1)) for nodes in (users, items))


def rounded(value: float) -> float:
    """Two significant digits, so that a chosen setting can be read and typed."""
    return float(f"{value:.2g}")
