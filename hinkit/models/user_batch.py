"""The users that a model is asked about: stored ones, or one who is in the middle of a visit."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats, Ints, Keys, ranges
from hinkit.network.columns import UNKNOWN, Nodes
from hinkit.network.events import NO_BASKET, Edges, Events
from hinkit.network.network import Network, edges_and_events
from hinkit.network.schema import Relation, Step
from hinkit.network.view import PLAIN, Exponents, View, damping

AnyEvents = TypeVar("AnyEvents", bound=Events)

_ONLY_USER = np.zeros(1, np.int32)
_FEW = 16


@dataclass(frozen=True, eq=False)
class UserBatch:
    """One row a user. Read their histories here, since the view lacks a visit.

    `items` is one user's visit: their latest events, oldest first. A newcomer's number is UNKNOWN.
    """

    view: View
    users: Ints
    items: Ints | None = None

    @classmethod
    def newcomer(cls, view: View, items: Ints) -> "UserBatch":
        return cls(view, np.array([UNKNOWN]), items)

    def __len__(self) -> int:
        return len(self.users)

    def __getitem__(self, span: slice) -> "UserBatch":
        users = self.users[span]
        return self if len(users) == len(self) else UserBatch(self.view, users)

    def blocks(self, size: int) -> list["UserBatch"]:
        return [self[at : at + size] for at in range(0, len(self) or 1, size)]

    def first_hop(self, step: Step, exponents: Exponents = PLAIN) -> csr_array:
        """The rows of `view.matrix` for a step from the user type."""
        if self.items is None or (step != self._target and self.users[0] != UNKNOWN):
            return _rows(self.view.matrix(step, exponents), self.users)
        ends = self.edges(self._target.relation).target[: None if step == self._target else 0]
        weights = damping(self.view.degrees(step.flip())[ends], exponents[1])
        weights *= damping(np.array(len(ends)), exponents[0])
        return unchecked_csr(weights, ends, np.array([0, len(ends)]), self.view.size(step.end))

    @property
    def history(self) -> csr_array:
        return self.first_hop(self._target)

    @property
    def seen(self) -> csr_array:
        view, users = self._holder(self._target.relation)
        return _rows(view.seen, users)

    def events(self, relation: Relation) -> Events:
        """Their events in a relation from users, in order. `source` is the row of the batch."""
        view, users = self._holder(relation)
        return _of_users(view.events(relation), users)

    def edges(self, relation: Relation) -> Edges:
        """Likewise, one for each cell of `first_hop`."""
        view, users = self._holder(relation)
        return _of_users(view.edges(relation), users)

    def excluded(self, include_seen: bool) -> csr_array:
        """What their lists may not hold."""
        view, users = self._holder(self._target.relation)
        is_served = include_seen and self.view.is_full
        return _rows(view.unwanted if is_served else view.excluded(include_seen), users)

    def rows_of(self, matrix: csr_array) -> csr_array:
        """From a matrix with a row for each stored user."""
        return _rows(matrix, self.users)

    @property
    def keys(self) -> Keys:
        """What breaks each row's ties."""
        if self.items is None or self.users[0] != UNKNOWN:
            return self.view.network.users.keys[self.users]
        return self.view.network.items.keys[self.items].sum(keepdims=True)

    @property
    def _target(self) -> Step:
        return Step(self.view.schema.target)

    def _holder(self, relation: Relation) -> tuple[View, Ints]:
        """The view that has their rows of a relation, and their numbers in it."""
        if self.items is None or relation != self._target.relation:
            return self.view, self.users
        return self._with_visit, _ONLY_USER

    @cached_property
    def _with_visit(self) -> View:
        """The user alone, as if the visit had been appended."""
        assert self.items is not None
        view, schema, size = self.view, self.view.schema, len(self.items)
        events = view.events(schema.target)
        stored, latest = _of_users(events, self.users), view.now
        if view.counts_by_user:
            latest = np.fmax(stored.span[1], events.span[0] - 1)
        times = latest + 1 + np.arange(size)
        visit = {"source": 0, "target": self.items, "count": 1, "value": np.nan, "total": 0}
        visit |= {"time": times, "first_time": times, "moment": times, "basket": NO_BASKET}
        columns = {
            name: np.append(column, np.full(size, visit[name], column.dtype))
            for name, column in stored.columns().items()
        }
        tables = edges_and_events(schema, {schema.target: Events(**columns).in_order()})
        one = view.network.users.ids[:1]
        nodes = view.network.nodes | {schema.user: Nodes(one, one)}
        return View(Network(schema, nodes, *tables, _of_users(view.network.also_seen, self.users)))


def _of_users(rows: AnyEvents, users: Ints) -> AnyEvents:
    """The rows of these users in turn, with each user's place as `source`."""
    users = users.astype(rows.source.dtype)
    starts = rows.source.searchsorted(users)
    sizes = rows.source.searchsorted(users, "right") - starts
    if sizes.sum() == len(rows) and np.array_equal(users, np.arange(len(users))):
        return rows
    own = rows[ranges(starts, sizes)]
    own.source[:] = np.arange(len(users)).repeat(sizes)
    return own


def _rows(matrix: csr_array, users: Ints) -> csr_array:
    """`matrix[users]`. For a few users, scipy's checks take several times as long as this."""
    if not 0 < len(users) <= _FEW:
        return matrix[users]
    spans = [slice(matrix.indptr[user], matrix.indptr[user + 1]) for user in users.tolist()]
    values, columns = ([own[span] for span in spans] for own in (matrix.data, matrix.indices))
    starts = np.array([0, *accumulate(map(len, values))])
    return unchecked_csr(np.concatenate(values), np.concatenate(columns), starts, matrix.shape[1])


def unchecked_csr(values: Floats, columns: Ints, starts: Ints, width: int) -> csr_array:
    """A matrix of a few rows, in a tenth of the time that scipy's constructor takes."""
    matrix = copy(_empty_csr(len(starts) - 1, width))
    matrix.data, matrix.indices, matrix.indptr = values, columns, starts.astype(columns.dtype)
    return matrix


@lru_cache(256)
def _empty_csr(*shape: int) -> csr_array:
    return csr_array(shape)
