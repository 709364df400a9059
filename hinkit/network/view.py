"""A network less some hidden user-item pairs. Everything that counts or learns works on one."""

from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from hinkit.arrays import Bools, Floats, Ints
from hinkit.fingerprint import fingerprint
from hinkit.network.derived import derive, follows_from_target
from hinkit.network.merging import merge_rows
from hinkit.network.network import Network
from hinkit.network.parts import Edges, Pairs, distinct_pairs
from hinkit.network.schema import NodeType, Relation, Step

# An edge weighs (degree of its start) ** -first * (degree of its end) ** -second.
Exponents = tuple[float, float]
PLAIN: Exponents = (0.0, 0.0)
DEGREE_WEIGHTED: Exponents = (0.5, 0.5)

SplitKind = Literal["auto", "time", "random", "leave-last-out"]


class View:
    """Node numbers are the network's. Results are cached and shared, so never write to them.

    `split_kind` is how the hidden pairs were chosen, so that an inner split can do likewise.
    """

    def __init__(
        self, network: Network, hidden: Pairs | None = None, split_kind: SplitKind = "auto"
    ) -> None:
        self.network = network
        self.split_kind = split_kind
        self.schema = network.schema
        self.hidden = distinct_pairs() if hidden is None else distinct_pairs(hidden)
        self._edges: dict[Relation, Edges] = {}
        self._matrices: dict[tuple[Step, Exponents], csr_array] = {}
        self._degrees: dict[Step, Ints] = {}

    def __reduce__(self) -> tuple[type["View"], tuple[Network, Pairs, SplitKind]]:
        """A view that is sent to another process leaves its caches behind."""
        return View, (self.network, self.hidden, self.split_kind)

    def hide(self, pairs: Pairs, split_kind: SplitKind | None = None) -> "View":
        return View(self.network, distinct_pairs(self.hidden, pairs), split_kind or self.split_kind)

    @property
    def is_full(self) -> bool:
        return len(self.hidden) == 0

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.network.fingerprint, self.hidden.keys, self.split_kind)

    def size(self, node_type: NodeType) -> int:
        return len(self.network.nodes[node_type])

    def edges(self, relation: Relation) -> Edges:
        if self.is_full:
            return self.network.edges[relation]
        if relation not in self._edges:
            self._edges[relation] = self._visible_edges(relation)
        return self._edges[relation]

    def hidden_edges(self, relation: Relation) -> Edges:
        """The edges that the network has and this view lacks.

        A derived relation can also gain edges in a view; `edges` has those.
        """
        whole = self.network.edges[relation]
        return whole[~np.isin(whole.keys, self.edges(relation).keys)]

    def matrix(self, step: Step, exponents: Exponents = PLAIN) -> csr_array:
        """The step's edges, start by end, as float64 with sorted indices."""
        if (step, exponents) not in self._matrices:
            self._matrices[step, exponents] = self._build_matrix(step, exponents)
        return self._matrices[step, exponents]

    def degrees(self, step: Step) -> Ints:
        """How many edges of this step leave each node of its start type."""
        if step not in self._degrees:
            self._degrees[step] = np.diff(self.matrix(step).indptr)
        return self._degrees[step]

    @property
    def interactions(self) -> csr_array:
        """The target relation, users by items."""
        return self.matrix(Step(self.schema.target))

    @cached_property
    def seen(self) -> csr_array:
        """What not to recommend: the interactions, and target rows that a filter left out."""
        also_seen = self.network.also_seen
        visible = also_seen[~self._is_hidden(also_seen)]
        return self.interactions + visible.matrix(self.interactions.shape)

    def linked_nodes(self, node_type: NodeType) -> Bools:
        """Which nodes of a type have at least one edge."""
        linked = np.zeros(self.size(node_type), dtype=bool)
        for step in self.schema.steps_from(node_type):
            linked |= self.degrees(step) > 0
        return linked

    def _build_matrix(self, step: Step, exponents: Exponents) -> csr_array:
        if exponents != PLAIN:
            plain, leaving = self.matrix(step), self.degrees(step)
            weights = np.repeat(damping(leaving, exponents[0]), leaving)
            weights *= damping(self.degrees(step.flip()), exponents[1])[plain.indices]
            return csr_array((weights, plain.indices, plain.indptr), shape=plain.shape)
        if step.backward:
            return self.matrix(step.flip()).T.tocsr()
        forward = self.edges(step.relation).matrix(self.network.shape(step.relation))
        return forward.maximum(forward.T) if step.relation.symmetric else forward

    def _visible_edges(self, relation: Relation) -> Edges:
        schema, edges = self.schema, self.network.edges[relation]
        if follows_from_target(relation, schema):
            interactions, whole = self.edges(schema.target), self.network
            return derive(relation, interactions, schema, whole.nodes, whole.edges)
        if relation == schema.target:
            return edges[~self._is_hidden(edges)]
        if relation in self.network.following:
            rows = self.network.following[relation]
            rows = rows[~self._is_hidden(rows)]
            # A row that joins two items is its user's with either of them, and likewise for users.
            for end in (edges.source, edges.target) if relation.source == relation.target else ():
                if relation.source == schema.item:
                    rows = rows[~self._is_hidden(Pairs(rows.source, end[rows.edge]))]
                elif relation.source == schema.user:
                    rows = rows[~self._is_hidden(Pairs(end[rows.edge], rows.target))]
            ends = Pairs(edges.source[rows.edge], edges.target[rows.edge])
            edges = merge_rows(ends, rows.time, rows.value)[0]
        if {relation.source, relation.target} == {schema.user, schema.item}:
            edges = edges[~self._gives_away(edges, relation)]
        if self.network.conventions.hide_cold_items:
            warm = self.degrees(Step(schema.target, backward=True)) > 0
            if relation.source == schema.item:
                edges = edges[warm[edges.source]]
            if relation.target == schema.item:
                edges = edges[warm[edges.target]]
        return edges

    def _is_hidden(self, pairs: Pairs) -> Bools:
        return np.isin(pairs.keys, self.hidden.keys)

    def _gives_away(self, edges: Edges, relation: Relation) -> Bools:
        """Which edges join a hidden pair, and are not known to be older than it."""
        if relation.source != self.schema.user:
            edges = replace(edges, source=edges.target, target=edges.source)
        gives_away = self._is_hidden(edges)
        target = self.network.edges[self.schema.target]
        if edges.time is not None and target.time is not None:
            keys, target_keys = edges.keys, target.keys
            place = np.searchsorted(target_keys, keys).clip(max=len(target) - 1)
            # A repeated pair keeps only its latest time, and the edge may follow an earlier one.
            is_single = (target_keys[place] == keys) & (target.count[place] == 1)
            gives_away &= ~(is_single & (edges.time < target.time[place]))
        return gives_away


def damping(degrees: Ints, exponent: float) -> Floats:
    return np.maximum(degrees, 1) ** -float(exponent)
