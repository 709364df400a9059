"""A relation's rows, and the edges that they make."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Bools, Floats, Ints
from hinkit.network.columns import Pairs

# In place of a row's user: every buyer of its item says the same. Likewise for the item.
EVERY = -2
NO_BASKET = 0
# What an edge carries in a database, or in another library's graph.
EDGE_PROPERTIES = ("count", "time", "value", "first_time", "total")
# Times that all lie within about three years of 1970 are a counter's, or plain years.
_MAX_COUNTER = 1e8
# Of the amounts that were added up, so that 0.1 + 0.2 - 0.3 is nothing.
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Events(Pairs):
    """Rows of a relation. `time` is in seconds since 1970, and a blank time or value is NaN."""

    # `count`, `first_time` and `total` are there where one row stands for several.
    count: Ints | None = None
    time: Floats | None = None
    value: Floats | None = None
    first_time: Floats | None = None
    total: Floats | None = None
    # When a row counts as happening, if not at `time`: the end of its basket, or the time of the
    # interaction that it describes.
    moment: Floats | None = None
    # A hash of the basket's id. With NO_BASKET, a user's rows of one time are a basket.
    basket: Ints | None = None
    # The interaction that a row follows. UNKNOWN is one that the network lacks.
    user: Ints | None = None
    item: Ints | None = None
    # Of following rows, whose words and bands each view settles anew: 1 where the word is too
    # common or too rare to be an edge; the property's number, which the band is made from.
    idle: Ints | None = None
    number: Floats | None = None

    @property
    def moments(self) -> Floats:
        known = self.time if self.moment is None else self.moment
        return np.full(len(self), np.nan) if known is None else known

    @property
    def lateness(self) -> Floats:
        """The moments, with undated rows before all others."""
        return _undated_first(self.moments)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The first and the last moment, or NaNs."""
        ends = np.fmin, np.fmax
        first, last = (float(end.reduce(self.moments, initial=np.nan)) for end in ends)
        return first, last

    @property
    def has_times(self) -> bool:
        return not np.isnan(self.span[0])

    @property
    def is_dated(self) -> bool:
        """Whether times tell any rows apart. One date on every row is as good as none."""
        return self.span[0] < self.span[1]

    @property
    def has_dates(self) -> bool:
        """Whether the times are a calendar's, and not a counter's."""
        return max(map(abs, self.span)) >= _MAX_COUNTER

    def in_order(self) -> "Events":
        """By pair and then by time. Ties go by content, so the order of a file plays no part."""
        keys = self.keys
        order = np.argsort(keys)
        is_repeat = np.diff(keys[order], prepend=-1) == 0
        # A sort by several columns is many times slower, so only repeated pairs get one.
        tied = np.flatnonzero(is_repeat | np.roll(is_repeat, -1))
        rows = order[tied]
        columns = self.item, self.user, self.moment, self.basket, self.value, self.time
        ties = [_undated_first(one[rows]) for one in (self.number, *columns) if one is not None]
        order[tied] = rows[np.lexsort((*ties, keys[rows]))]
        return self[order]

    def is_new_occasion(self) -> Bools:
        """Of rows in order: which are not one more line of the same pair in the same basket."""
        is_new = self.is_first_of_pair()
        if self.has_times:
            is_new[1:] |= self.lateness[1:] != self.lateness[:-1]
        if self.basket is not None:
            is_new[1:] |= self.basket[1:] != self.basket[:-1]
        return is_new | (self.basket is None and not self.has_times)

    def occasions(self) -> "Events":
        """One row for each basket in which a pair was chosen, and none for a return."""
        rows = self if self.value is None else self[~(self.value < 0)]
        return rows[rows.is_new_occasion()]

    @cached_property
    def repeats(self) -> int:
        """How often a pair comes again, in another basket."""
        return int(self.is_new_occasion().sum()) - len(self.pair_starts())

    def baskets(self, items: int) -> csr_array:
        """Baskets by items. Returns are left out."""
        import pandas as pd

        rows = self.occasions()
        ids = pd.util.hash_array(rows.lateness)
        if rows.basket is not None:
            ids = np.where(rows.basket == NO_BASKET, ids, rows.basket.view(np.uint64))
        numbers, found = pd.factorize(ids + pd.util.hash_array(rows.source))
        return Pairs(numbers, rows.target).matrix((len(found), items)).sign()

    def pair_starts(self) -> Ints:
        """Where each pair's rows start, if they are in order."""
        return np.flatnonzero(self.is_first_of_pair())

    def is_first_of_pair(self) -> Bools:
        is_first = np.ones(len(self), bool)
        is_first[1:] = (self.source[1:] != self.source[:-1]) | (self.target[1:] != self.target[:-1])
        return is_first


@dataclass(frozen=True, eq=False)
class Edges(Events):
    """One row for each distinct pair, sorted. A symmetric edge is kept with source <= target.

    `count` is the number of rows behind an edge, and `time` and `value` are those of the latest.
    """

    count: Ints


@dataclass(frozen=True, eq=False)
class Memberships(Edges):
    """Each item's edge to its visual factor, with a row that says how far it is from every factor.

    `remoteness` is the squared distance to each factor's centre, less a constant for the row.
    """

    remoteness: Floats = field(kw_only=True)


def merge(events: Events, interactions: bool = False) -> Edges:
    """The edges that events in order make.

    Those of `interactions`, between users and items, also keep `first_time` and `total` if any
    pair repeats. A pair with a negative value and a total of zero or less is then no edge.
    """
    if events.idle is not None:
        events = replace(events[events.idle == 0], idle=None)
    is_first = events.is_first_of_pair()
    count = np.ones(len(events), np.int32) if events.count is None else events.count
    edges = Edges(
        **vars(replace(events, count=count, basket=None, user=None, item=None, number=None))
    )
    if is_first.all():
        if not interactions or events.value is None:
            return edges
        return _less_undone(
            edges, events.value, events.value if events.total is None else events.total
        )
    starts = np.flatnonzero(is_first)
    edges = edges[np.roll(is_first, -1)]
    edges = replace(edges, count=np.add.reduceat(count, starts, dtype=np.int32))
    if interactions and events.time is not None:
        times = events.time if events.first_time is None else events.first_time
        edges = replace(edges, first_time=np.fmin.reduceat(times, starts))
    if not interactions or events.value is None:
        return edges
    amounts = np.nan_to_num(events.value) if events.total is None else events.total
    total, lowest = np.add.reduceat(amounts, starts), np.fmin.reduceat(events.value, starts)
    edges = replace(edges, total=np.where(np.isnan(lowest), np.nan, total))
    return _less_undone(edges, lowest, total)


def _less_undone(edges: Edges, lowest: Floats, total: Floats) -> Edges:
    if not (is_undone := lowest < 0).any():
        return edges
    is_undone &= total <= -_ROUNDING * lowest
    return edges[~is_undone] if is_undone.any() else edges


def _undated_first(times: Any) -> Floats:
    return np.fmax(times, -np.inf) if times.dtype.kind == "f" else times
