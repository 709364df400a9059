"""Users' own edges, and the ways to weigh them by their times and values."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats, Ints
from hinkit.models.user_batch import UserBatch
from hinkit.network.events import Edges, Events
from hinkit.network.schema import Step
from hinkit.network.view import View
from hinkit.ranking.selection import sort_part
from hinkit.runtime.compiling import compiled

ERAS = 2048
_SHARES = np.linspace(0, 1, ERAS + 1)


class Clock:
    """Tells age as the share of all events that came later, which needs no unit of time."""

    def __init__(self, ends: Floats) -> None:
        self.ends = ends

    @classmethod
    def of(cls, view: View) -> "Clock":
        moments = view.events(view.schema.target).moments
        moments = (
            np.sort(moments[~np.isnan(moments)]) if not np.isnan(moments).all() else np.zeros(1)
        )
        return cls(moments[np.arange(ERAS + 1) * (len(moments) - 1) // ERAS])

    def ages(self, lateness: Floats) -> Floats:
        return 1 - np.interp(lateness, self.ends, _SHARES)


class History:
    """A row a user. Each array has an entry for each cell of `rows`, in their order."""

    def __init__(self, batch: UserBatch, step: Step, clock: Clock) -> None:
        self._batch, self._step, self._clock = batch, step, clock
        self.rows: csr_array = batch.first_hop(step)
        self.sizes = self.rows.indptr[1:] - self.rows.indptr[:-1]
        self._has_any = self.sizes > 0
        self._firsts = self.rows.indptr[:-1][self._has_any]

    @cached_property
    def owners(self) -> Ints:
        """The row of each cell."""
        return np.arange(len(self.sizes)).repeat(self.sizes)

    @cached_property
    def degrees(self) -> Ints:
        """Those of the nodes that the edges lead to."""
        return self._batch.view.degrees(self._step.flip())[self.rows.indices]

    def weights(self, weighting: str) -> Floats:
        return WEIGHTINGS[weighting](self)

    def highest(self, values: Floats) -> Floats:
        """For each user, or 0 if they have no edge."""
        found = np.zeros(len(self.sizes))
        found[self._has_any] = np.maximum.reduceat(values, self._firsts)
        return found

    @cached_property
    def edges(self) -> Edges:
        return self._batch.edges(self._step.relation)

    @cached_property
    def ages(self) -> Floats:
        return self._clock.ages(self.edges.lateness)

    @cached_property
    def steps_back(self) -> Floats:
        """How many of the user's edges came later. Those of one basket share their mean."""
        return _ranks(self.rows.indptr, -self.edges.lateness)

    @property
    def amounts(self) -> Floats | Ints:
        """The values, or else how often each pair came."""
        return self.edges.count if self.edges.value is None else self.edges.value

    def rank(self, amounts: Floats | Ints | None) -> Floats:
        """Near 1 for a user's highest amount and near 0 for their lowest, whatever the scale."""
        if amounts is None:
            return np.full(self.rows.nnz, 0.5)
        is_known = ~np.isnan(amounts)
        known = np.add.reduceat(np.append(is_known, False), self.rows.indptr[:-1], dtype=int)
        ranks = _ranks(self.rows.indptr, np.where(is_known, amounts, np.inf))
        return np.where(is_known, (ranks + 0.5) / known.repeat(self.sizes).clip(1), 0.5)

    @cached_property
    def _occasions(self) -> tuple[Events, Ints]:
        """Each time that a user chose an item, and the cell that it belongs to."""
        events = self._batch.events(self._step.relation)
        if len(events) == self.rows.nnz:
            return self.edges, np.arange(self.rows.nnz)
        events, keys = events.occasions(), self.edges.keys
        cells = keys.searchsorted(events.keys)
        is_edge = np.append(keys, -1)[cells] == events.keys
        return events[is_edge], cells[is_edge]

    def frequency(self, half_life: float | None = None) -> Floats:
        """Ages count from each user's latest event."""
        events, cells = self._occasions
        weights: Floats | Ints | None = events.count
        if half_life:
            latest = -self.highest(-self.ages).repeat(self.sizes)
            ages = self._clock.ages(events.lateness) - latest[cells]
            weights = np.exp2(-ages / half_life) * (1 if weights is None else weights)
        return np.bincount(cells, weights, self.rows.nnz) * 1.0

    @cached_property
    def waits(self) -> tuple[Floats, Floats]:
        """The usual time between a pair's events, or NaN, and the time since its last."""
        events, cells = self._occasions
        first, last = np.full((2, self.rows.nnz), np.nan)
        np.fmin.at(first, cells, events.moments)
        np.fmax.at(last, cells, events.moments)
        gaps = np.bincount(cells[~np.isnan(events.moments)], minlength=len(first)) - 1
        usual = np.where(last > first, (last - first) / gaps.clip(1), np.nan)
        return usual, (self._batch.view.now - last).clip(0)


def _halving(half_life: float) -> Callable[[History], Floats]:
    return lambda history: np.exp2(-history.ages / half_life)


WEIGHTINGS: dict[str, Callable[[History], Floats]] = {
    "even": lambda history: np.ones(history.rows.nnz),
    "liked": lambda history: history.rank(history.amounts) ** 2,
    "disliked": lambda history: (1 - 2 * history.rank(history.edges.value)).clip(0),
    "total": lambda history: history.rank(history.edges.total) ** 2,
    "often": lambda history: history.frequency(),
    "often lately": lambda history: history.frequency(0.15),
    # By steps: the last one or two, the last handful, and a long tail.
    "latest": lambda history: (1 + history.steps_back) ** -2.0,
    "recent": lambda history: np.exp(-history.steps_back / 6),
    "fading": lambda history: 1 / (3 + history.steps_back),
    # By time: halved for every such share of all events.
    "0.3%": _halving(0.003),
    "3%": _halving(0.03),
    "15%": _halving(0.15),
}


@compiled
def _ranks(starts: Ints, values: Floats) -> Floats:
    """Within each row, from 0. Equal values share their mean."""
    size = len(values)
    ranks, keys = np.empty(size, np.float64), np.empty(size, np.float64)
    places, stack = np.empty(size, np.intp), np.empty(size + 1, np.intp)
    for place in range(size):
        keys[place], places[place] = values[place], place
    for row in range(len(starts) - 1):
        span = first, last = int(starts[row]), int(starts[row + 1])
        sort_part(keys, places, stack, span, span)
        for end in range(first + 1, last + 1):
            if end == last or keys[end] != keys[first]:
                for place in range(first, end):
                    ranks[places[place]] = (first + end - 1) / 2 - span[0]
                first = end
    return ranks
