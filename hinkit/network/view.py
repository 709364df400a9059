"""A network as of a moment, or less some hidden pairs. All that counts or learns works on one."""

from functools import cached_property
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Bools, Floats, Ints
from hinkit.core.fingerprint import fingerprint
from hinkit.network.columns import Pairs, distinct_pairs
from hinkit.network.derived import derive, follows_from_target
from hinkit.network.descriptions import settled_anew
from hinkit.network.events import Edges, Events, merge
from hinkit.network.holdout import Holdout, VisibleRows
from hinkit.network.network import Network
from hinkit.network.schema import Factors, NodeType, Relation, Step

# An edge weighs (degree of its start) ** -first * (degree of its end) ** -second.
Exponents = tuple[float, float]
PLAIN: Exponents = (0.0, 0.0)
DEGREE_WEIGHTED: Exponents = (0.5, 0.5)

SplitKind = Literal["auto", "cutoff", "time", "random", "leave-last-out"]


class View:
    """Node numbers are the network's. Results are cached and shared, so never write to them.

    `split_kind` is how the `holdout` was chosen, so that an inner split can do likewise.
    """

    def __init__(
        self, network: Network, holdout: Holdout | None = None, split_kind: SplitKind = "auto"
    ) -> None:
        self.network = network
        self.split_kind = split_kind
        self.schema = network.schema
        self.holdout = holdout or Holdout()
        self._rows = VisibleRows(network, self.holdout)
        self._edges: dict[Relation, Edges] = {}
        self._matrices: dict[tuple[Step, Exponents], csr_array] = {}
        self._degrees: dict[Step, Ints] = {}

    def __reduce__(self) -> tuple[type["View"], tuple[Network, Holdout, SplitKind]]:
        """A view that is sent to another process leaves its caches behind."""
        return View, (self.network, self.holdout, self.split_kind)

    def less(self, holdout: Holdout, split_kind: SplitKind | None = None) -> "View":
        return View(self.network, self.holdout | holdout, split_kind or self.split_kind)

    def hide(self, pairs: Pairs, split_kind: SplitKind | None = None) -> "View":
        return self.less(Holdout(pairs), split_kind)

    @property
    def is_full(self) -> bool:
        return self.holdout.is_empty

    @cached_property
    def fingerprint(self) -> str:
        holdout = self.holdout
        by_time = holdout.events, holdout.cutoff, holdout.user_cutoffs, holdout.later.keys
        rest = () if self.is_full else by_time
        return fingerprint(self.network.fingerprint, holdout.pairs.keys, self.split_kind, *rest)

    @cached_property
    def now(self) -> float:
        """The moment that ages are counted from: the cut-off, or else the latest event."""
        cutoff = self.holdout.cutoff
        return cutoff if cutoff < np.inf else self.events(self.schema.target).span[1]

    @cached_property
    def counts_by_user(self) -> bool:
        """Whether times are places in each user's own sequence, which all start alike."""
        events = self.events(self.schema.target)
        starts = int(np.count_nonzero(events.moments == events.span[0]))
        return not events.has_dates and starts > self.size(self.schema.user) / 2

    def size(self, node_type: NodeType) -> int:
        return len(self.network.nodes[node_type])

    def events(self, relation: Relation) -> Events:
        """The rows behind a relation's edges, by pair and then by time."""
        if relation.derivation:
            return self.edges(relation)
        return self.network.events_of(relation) if self.is_full else self._rows.of(relation)

    def among_all_events(self, is_marked: Bools) -> Bools:
        """From a mark for each of the view's target events to one for each of the network's."""
        marks = np.zeros(len(self.network.interactions), bool)
        marks[self._rows.is_kept] = is_marked
        return marks

    def edges(self, relation: Relation) -> Edges:
        if self.is_full:
            return self.network.edges[relation]
        if relation not in self._edges:
            self._edges[relation] = self._visible_edges(relation)
        return self._edges[relation]

    def hidden_edges(self, relation: Relation) -> Edges:
        """The edges that the network has and this view lacks."""
        whole = self.network.edges[relation]
        return whole[~whole.isin(self.edges(relation))]

    def added_edges(self, relation: Relation) -> Edges:
        """The edges that only this view has: derived ones, and purchases not yet returned."""
        own = self.edges(relation)
        return own[~own.isin(self.network.edges[relation])]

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
        """Users by items: the pairs with an event, be it returned or left out by a filter."""
        events, also_seen = self.events(self.schema.target), self._also_seen
        if not len(also_seen) and (events.value is None or not (events.value < 0).any()):
            return self.interactions
        return distinct_pairs(events, also_seen).matrix(self.interactions.shape)

    def has_seen(self, pairs: Pairs) -> Bools:
        """Which of these pairs are in `seen`, which takes longer to build."""
        return pairs.isin(self.events(self.schema.target)) | pairs.isin(self._also_seen)

    @property
    def _also_seen(self) -> Events:
        return self.network.also_seen if self.is_full else self._rows.also_seen()

    @cached_property
    def unwanted(self) -> csr_array:
        """Users by items: the pairs that are seen but no edge, and so no repeat to suggest."""
        if self.seen is self.interactions:
            return csr_array(self.interactions.shape)
        return self.seen > self.interactions

    @property
    def has_repeats(self) -> bool:
        """Without any, finding repeats is no task of its own."""
        events = self.events(self.schema.target)
        return len(events) > len(self.edges(self.schema.target)) and events.repeats > 0

    @cached_property
    def ruled_out(self) -> csr_array:
        """Users by items: the pairs that a model could tell not to be held out.

        Each has a row, such as an undated view, that would have been hidden with the pair.
        """
        shape = self.interactions.shape
        return csr_array(shape) if self.is_full else self._rows.ruled_out().matrix(shape)

    def excluded(self, include_seen: bool) -> csr_array:
        """Users by items: what no list may hold, and so no model learns to avoid."""
        return self.ruled_out if include_seen else self._seen_or_ruled_out

    @cached_property
    def _seen_or_ruled_out(self) -> csr_array:
        return self.seen + self.ruled_out if self.ruled_out.nnz else self.seen

    @cached_property
    def active_users(self) -> Bools:
        """Which users have an event, of any kind."""
        return self._rows.active(self.schema.user)

    @cached_property
    def known_items(self) -> Bools:
        """An item that only hidden rows mention is not in the view, and so in no list."""
        item = self.schema.item
        if self.is_full or self.network.conventions.rank_unknown_items:
            return np.ones(self.size(item), bool)
        is_known = np.zeros(self.size(item), bool)
        for relation in self.schema.relations:
            derivation = relation.derivation
            if derivation is None or (
                isinstance(derivation, Factors) and not derivation.attributes
            ):
                rows = self.network.edges[relation] if derivation else self.events(relation)
                for kind, nodes in (relation.source, rows.source), (relation.target, rows.target):
                    if kind == item:
                        is_known[nodes] = True
        return is_known

    def linked_nodes(self, node_type: NodeType) -> Bools:
        """Which nodes of a type have at least one edge."""
        linked = np.zeros(self.size(node_type), dtype=bool)
        for step in self.schema.steps_from(node_type):
            edges = self.edges(step.relation)
            linked[edges.target if step.backward else edges.source] = True
            if step.relation.symmetric:
                linked[edges.source] = linked[edges.target] = True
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
        if relation.derivation:
            edges = edges[self.known_items[edges.source]]
        elif (rows := self.events(relation)) is not (all_rows := self.network.events_of(relation)):
            edges = merge(settled_anew(rows, all_rows), relation in schema.interaction_relations)
        if self.network.conventions.hide_cold_items and relation != schema.target:
            warm = self.degrees(Step(schema.target, backward=True)) > 0
            if relation.source == schema.item:
                edges = edges[warm[edges.source]]
            if relation.target == schema.item:
                edges = edges[warm[edges.target]]
        return edges


def damping(degrees: Ints, exponent: float) -> Floats:
    return np.maximum(degrees, 1) ** -float(exponent)
