"""What a view hides, and which rows of each relation go with it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from hinkit.core.arrays import Bools, Floats, Ints
from hinkit.network.columns import Pairs, distinct_pairs
from hinkit.network.events import EVERY, Events
from hinkit.network.network import Network
from hinkit.network.schema import NodeType, Relation


@dataclass(frozen=True, eq=False)
class Holdout:
    # Pairs of a user and an item that are gone from every relation, whatever their dates.
    pairs: Pairs = field(default_factory=distinct_pairs)
    # Which of the target's events are gone besides.
    events: Bools | None = None
    # Every dated row at or after this is gone.
    cutoff: float = np.inf
    # By user: from when on their rows in relations other than the target are gone.
    user_cutoffs: Floats | None = None
    # Pairs that are known to happen after the cut-off, although the network may lack them.
    later: Pairs = field(default_factory=distinct_pairs)

    @property
    def is_by_time(self) -> bool:
        return self.cutoff < np.inf or self.user_cutoffs is not None

    @property
    def is_empty(self) -> bool:
        return not (len(self.pairs) or self.is_by_time or self.events is not None)

    def __or__(self, other: "Holdout") -> "Holdout":
        events = [one.events for one in (self, other) if one.events is not None]
        ends = [one.user_cutoffs for one in (self, other) if one.user_cutoffs is not None]
        return Holdout(
            distinct_pairs(self.pairs, other.pairs),
            np.logical_or.reduce(events) if events else None,
            min(self.cutoff, other.cutoff),
            np.minimum.reduce(ends) if ends else None,
            distinct_pairs(self.later, other.later),
        )


class VisibleRows:
    """The rows of a network that a hold-out leaves."""

    def __init__(self, network: Network, holdout: Holdout) -> None:
        self._network, self._holdout, self._schema = network, holdout, network.schema
        self._rows: dict[Relation, Events] = {}

    @cached_property
    def is_kept(self) -> Bools:
        """For each of the target's events."""
        events, holdout = self._network.interactions, self._holdout
        is_gone = (events.moments >= holdout.cutoff) | events.isin(holdout.pairs)
        return ~is_gone if holdout.events is None else ~(is_gone | holdout.events)

    def of(self, relation: Relation) -> Events:
        if relation not in self._rows:
            rows = self._network.events_of(relation)
            is_kept = (
                self.is_kept if relation == self._schema.target else self._stays(rows, relation)
            )
            self._rows[relation] = rows if is_kept.all() else rows[is_kept]
        return self._rows[relation]

    def also_seen(self) -> Events:
        rows = self._network.also_seen
        return rows[self._stays(rows, self._schema.target)]

    def active(self, kind: NodeType) -> Bools:
        """Which users, or which items, have a row in some relation between the two."""
        is_active = np.zeros(len(self._network.nodes[kind]), bool)
        for relation in self._schema.interaction_relations:
            rows = self.of(relation)
            is_active[rows.source if relation.source == kind else rows.target] = True
        return is_active

    def ruled_out(self) -> Pairs:
        found = []
        for relation in self._schema.interaction_relations:
            if relation != self._schema.target:
                rows = self.of(relation)
                (pairs, *_) = self._owners(rows, relation)
                found.append(pairs[self._hides_with_pair(rows)])
        pairs = distinct_pairs(*found)
        return pairs[~pairs.isin(self.of(self._schema.target))]

    @cached_property
    def _lost(self) -> Pairs:
        """The pairs that have no event left. One that has is no secret."""
        gone = distinct_pairs(self._network.interactions[~self.is_kept], self._holdout.later)
        return gone[~gone.isin(self.of(self._schema.target))]

    def _hides_with_pair(self, rows: Events) -> Bools:
        if self._holdout.is_by_time and not len(self._holdout.pairs):
            return np.isnan(rows.moments)
        return np.ones(len(rows), bool)

    def _stays(self, rows: Events, relation: Relation) -> Bools:
        schema, holdout, moments = self._schema, self._holdout, rows.moments
        is_gone = moments >= holdout.cutoff
        if holdout.user_cutoffs is not None:
            for users in self._columns_of(schema.user, rows, relation):
                is_gone |= (users >= 0) & (moments >= holdout.user_cutoffs[users.clip(0)])
        for pairs in self._owners(rows, relation):
            is_gone |= pairs.isin(holdout.pairs)
            if (goes_with_pair := np.isnan(moments) | (not holdout.is_by_time)).any():
                is_gone |= goes_with_pair & pairs.isin(self._lost)
        if rows.user is not None and rows.item is not None:
            roles = (rows.user, rows.item, schema.item), (rows.item, rows.user, schema.user)
            for others, owners, kind in roles:
                if (is_shared := others == EVERY).any():
                    is_gone[is_shared] |= ~self.active(kind)[owners[is_shared]]
        return ~is_gone

    def _owners(self, rows: Events, relation: Relation) -> list[Pairs]:
        """A row that joins two items is its user's with either of them, and likewise for users."""
        users = self._columns_of(self._schema.user, rows, relation)
        items = self._columns_of(self._schema.item, rows, relation)
        return [Pairs(user, item) for user in users for item in items]

    def _columns_of(self, kind: NodeType, rows: Events, relation: Relation) -> list[Ints]:
        ends = (relation.source, rows.source), (relation.target, rows.target)
        columns = [column for end, column in ends if end == kind]
        owner = rows.user if kind == self._schema.user else rows.item
        if owner is not None and not any(np.array_equal(owner, end) for end in columns):
            columns.append(owner)
        return columns
