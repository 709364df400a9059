"""What a stand-in is made of: the walks of short meta-paths, weighed in a few ways, and popularity.

No term is learned, so none can hold a copy of the model that is audited.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from hinkit.audit.kernels import cap, highest, scale_rows
from hinkit.core.arrays import Floats
from hinkit.models.user_batch import UserBatch
from hinkit.network.columns import UNKNOWN
from hinkit.network.metapath import MetaPath
from hinkit.network.schema import Step
from hinkit.network.view import View, damping
from hinkit.paths.products import empty_block, multiply

# A meta-path, or "popularity" or "trend".
Source = MetaPath | str

EVERY = slice(None)

# In a user's items, and in shares of all events.
_OWN_HALF_LIFE = 4
_TREND_HALF_LIVES = (0.01, 0.1)


@dataclass(frozen=True)
class Weighing:
    """A walk's weight is a product of its nodes' degrees, each to a negative power."""

    # The powers for the items on the way, the last node before the end, and the end.
    items: float = 1
    last: float = 1
    end: float = 0
    # For a walk that ends through other users: the `nearest` count fully, and each of the rest by
    # this `power` of how near they are. With 0 every walk counts, even one back through the user.
    nearest: int = 0
    power: Literal[1, 2, 4] = 1
    # The user's own items count alike, or more for being the "latest", or by their "count".
    start: str = "alike"

    @property
    def words(self) -> str:
        if self.start != "alike":
            return "latest items first" if self.start == "latest" else "most often chosen first"
        if self.power > 1:
            return (
                f"the nearest {self.nearest} users" if self.nearest > 1 else "nearest users first"
            )
        return (
            "as by pathcount" if self.end else "as a random walk" if self.last else "plain counts"
        )


AS_PATHCOUNT = Weighing(end=0.5)
_THROUGH_USERS = (
    Weighing(0, 0, nearest=1),
    Weighing(1, 1, nearest=1),
    Weighing(0, 0.5, nearest=1, power=2),
    Weighing(1, 0.5, nearest=1, power=2),
    Weighing(1, 0.5, nearest=10, power=4),
    Weighing(0, 0.5, nearest=30, power=4),
    Weighing(0, 1, nearest=100, power=4),
    Weighing(1, 1, nearest=100, power=4),
)


class Terms:
    """Threads can share it."""

    def __init__(self, view: View) -> None:
        self._view, self._target = view, Step(view.schema.target)
        self._damping = cache(lambda step, power: damping(view.degrees(step), power))

    def count(self, source: Source) -> int:
        return len(self._of_items[source] if isinstance(source, str) else self.weighings(source))

    @property
    def popularities(self) -> list[Source]:
        return list(self._of_items)

    def values(self, source: Source, batch: UserBatch, which: slice = EVERY) -> Iterator[Floats]:
        """For each of a source's terms, items by users. A meta-path's first is `pathcount`'s."""
        if isinstance(source, str):
            yield from (one[:, None].repeat(len(batch), 1) for one in self._of_items[source][which])
            return
        reach = cache(lambda start, items: self._reach(source, batch, start, items))
        for weighing in self.weighings(source)[which]:
            yield self._finish(source, batch, weighing, reach(weighing.start, weighing.items))

    def weighings(self, path: MetaPath) -> list[Weighing]:
        view, found = self._view, [AS_PATHCOUNT]
        is_through_users = len(path) > 1 and path.node_types[-2] == view.schema.user
        found += _THROUGH_USERS if is_through_users else [Weighing(0, 0)]
        if path.steps[0] == self._target and view.edges(view.schema.target).is_dated:
            found.append(Weighing(end=0.25, start="latest"))
        if path.steps == (self._target,):
            found.append(Weighing(start="count"))
        return found

    def _reach(self, path: MetaPath, batch: UserBatch, start: str, on_items: float) -> Floats:
        """Nodes by users: the weight that arrives at the last node before the end."""
        hop = self._first_hop(path.steps[0], batch, start).T
        weights = hop.toarray(out=empty_block(*hop.shape))
        for before, step in zip(path.steps, path.steps[1:-1], strict=False):
            power = on_items if step.start == self._view.schema.item else 1
            weights = _scaled(weights, self._between(before, step, power))
            weights = multiply(self._view.matrix(step.flip()), weights)
        return weights

    def _finish(self, path: MetaPath, batch: UserBatch, how: Weighing, weights: Floats) -> Floats:
        step = path.steps[-1]
        if len(path) > 1:
            weights = _scaled(weights, self._between(path.steps[-2], step, how.last))
            if how.nearest:
                stored = np.flatnonzero(batch.users != UNKNOWN)
                weights[batch.users[stored], stored] = 0
                nearest = highest(weights, how.nearest)
                cap(weights, nearest.min(axis=1, where=nearest > 0, initial=np.inf), how.power)
            weights = multiply(self._view.matrix(step.flip()), weights)
        return _scaled(weights, self._damping(step.flip(), how.end))

    def _between(self, before: Step, step: Step, power: float) -> Floats:
        return self._damping(before.flip(), power / 2) * self._damping(step, power / 2)

    def _first_hop(self, step: Step, batch: UserBatch, start: str) -> csr_array:
        hop = batch.first_hop(step)
        if start == "alike":
            return hop
        edges = batch.edges(step.relation)
        if start == "count":
            return edges.matrix(hop.shape, edges.count.astype(float))
        later = [_later(times) for times in np.split(edges.lateness, hop.indptr[1:-1])]
        return edges.matrix(hop.shape, 0.5 ** (np.concatenate(later) / _OWN_HALF_LIFE))

    @cached_property
    def _of_items(self) -> dict[str, list[Floats]]:
        """Popularity counts each user once, or shares one vote among a user's items."""
        view = self._view
        found = {"popularity": [view.matrix(self._target, (n, 0)).sum(axis=0) for n in (0, 1)]}
        if (events := view.events(view.schema.target).occasions()).is_dated:
            ages, items = _later(events.lateness) / len(events), len(view.network.items)
            found["trend"] = [
                np.bincount(events.target, 0.5 ** (ages / half), items)
                for half in _TREND_HALF_LIVES
            ]
        return found


def _later(times: Floats) -> Floats:
    """How many come after each. Those of one time have no order."""
    return len(times) - np.sort(times).searchsorted(times, "right").astype(float)


def _scaled(block: Floats, factors: Floats) -> Floats:
    scale_rows(block, factors, out := empty_block(*block.shape))
    return out
