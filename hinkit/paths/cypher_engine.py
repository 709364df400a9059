"""Walks counted by the graph database."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import chain, groupby
from operator import matmul
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from hinkit.core.arrays import Floats, Ints
from hinkit.network.columns import UNKNOWN, Pairs, distinct_pairs
from hinkit.network.metapath import MetaPath
from hinkit.network.schema import NodeType, Relation, Step
from hinkit.network.view import View, damping
from hinkit.paths.instances import Walk, WalkFinder
from hinkit.paths.queries import PathQueries
from hinkit.store.store import MismatchError, Store

# A segment with more walks than this is cheaper to fetch as single hops, and multiply here.
_DENSE_WALKS = 300_000
# Each step costs Ladybug tens of megabytes for as long as its query runs.
_STEPS_A_QUERY = 8
# The server holds a whole answer in memory.
_EDGES_A_QUERY = 250_000


class CypherEngine:
    """The database holds the whole network, so queries get what the view hides as parameters.

    The edges that only the view has, such as a purchase that was returned later, are added here.
    A relation that the database lacks comes from the view, as does one that is derived afresh.
    """

    def __init__(self, view: View, store: Store) -> None:
        self.view = view
        self.store = store
        self.queries = PathQueries(view.network, store.naming)
        self._hidden_edges: dict[Step, csr_array] = {}
        self._added_edges: dict[Step, csr_array] = {}
        self._hops: dict[Step, csr_array] = {}
        self._dampings: dict[Step, Floats] = {}

    def counts(self, path: MetaPath, start: int, weighted: bool = False) -> Floats:
        walks: Floats = np.zeros(self.view.size(path.start))
        walks[start] = 1
        for whole, steps in groupby(path.steps, self._is_whole):
            if whole:
                leg = MetaPath(tuple(steps))
                for place in range(0, len(leg), _STEPS_A_QUERY):
                    walks = self._carry(walks, leg[place : place + _STEPS_A_QUERY], weighted)
            else:
                walks = reduce(matmul, map(self._weighted if weighted else self.hop, steps), walks)
        return walks

    def instances(self, path: MetaPath, start: int, end: int, limit: int) -> list[Walk]:
        edges = self._edges_between(path, start, end)
        return WalkFinder(self.view, start, edges=edges.__getitem__).best(path, end, limit)

    def segment(self, path: MetaPath) -> csr_array:
        pieces = (self._piece(*path.steps[place : place + 2]) for place in range(0, len(path), 2))
        return reduce(matmul, pieces)

    def _is_stored(self, step: Step) -> bool:
        relation = step.relation
        rederived = relation.derivation is not None and not self.view.is_full
        named = self.store.naming.relations.get(relation.name)
        return named is not None and named.exact and not rederived

    def _is_whole(self, step: Step) -> bool:
        return self._is_stored(step) and (
            self.view.is_full or not (self._hidden(step).nnz or self._added(step).nnz)
        )

    def _hidden(self, step: Step) -> csr_array:
        if step not in self._hidden_edges:
            self._hidden_edges[step] = self._differing(step, self.view.hidden_edges)
        return self._hidden_edges[step]

    def _added(self, step: Step) -> csr_array:
        if step not in self._added_edges:
            self._added_edges[step] = self._differing(step, self.view.added_edges)
        return self._added_edges[step]

    def _differing(self, step: Step, find: Callable[[Relation], Pairs]) -> csr_array:
        edges = distinct_pairs() if self.view.is_full else find(step.relation)
        matrix = edges.matrix(self.view.network.shape(step.relation))
        if step.relation.symmetric:
            matrix = matrix.maximum(matrix.T)
        return matrix.T.tocsr() if step.backward else matrix

    def _carry(self, walks: Floats, path: MetaPath, weighted: bool) -> Floats:
        """Take the walks that reached each node on along `path`, in one query."""
        arrived = np.zeros(self.view.size(path.end))
        if (starts := walks.nonzero()[0]).size:
            query = self.queries.count(path, starts, walks[starts], weighted)
            for ends, counts in self.store.run(query):
                arrived[self._numbers(path.end, ends)] = counts or []
        return arrived

    def _edges(self, step: Step, nodes: Ints | None = None) -> Pairs:
        """The visible edges that leave `nodes`, or any node."""
        if not self._is_stored(step):
            return _leaving(self.view.matrix(step), nodes)
        starts: list[Any] = []
        ends: list[list[Any]] = []
        for page in self._pages(step, nodes):
            query = self.queries.neighbours(step, page, self._hidden(step))
            for found_starts, found_ends in self.store.run(query):
                starts += found_starts or []
                ends += found_ends or []
        stored = self._pairs(step.start, starts, step.end, ends)
        added = _leaving(self._added(step), nodes)
        return distinct_pairs(stored, added) if len(added) else stored

    def _pages(self, step: Step, nodes: Ints | None) -> Sequence[Ints | None]:
        """Groups of `nodes`, each with few enough edges for one query."""
        degrees = self.view.degrees(step)
        if nodes is None and degrees.sum() <= _EDGES_A_QUERY:
            return [None]
        nodes = np.arange(len(degrees)) if nodes is None else nodes
        pages = degrees[nodes].cumsum() // _EDGES_A_QUERY
        return np.split(nodes, np.diff(pages).nonzero()[0] + 1) if len(nodes) else []

    def _edges_between(self, path: MetaPath, start: int, end: int) -> dict[Step, csr_array]:
        """By step, edges that include all on a walk. Both ends grow, the cheaper at each turn."""
        found: dict[Step, list[Pairs]] = defaultdict(list)
        left, fronts = path.steps, [np.array([start]), np.array([end])]
        while left:
            steps = (left[0], left[-1].flip())
            side = int(np.argmin([self.view.degrees(steps[n])[fronts[n]].sum() for n in (0, 1)]))
            edges = self._edges(steps[side], fronts[side])
            found[steps[side]].append(edges)
            found[steps[side].flip()].append(Pairs(edges.target, edges.source))
            fronts[side] = np.unique(edges.target)
            left = left[:-1] if side else left[1:]
        return {
            step: distinct_pairs(*parts).matrix(self._shape(step)) for step, parts in found.items()
        }

    def _shape(self, step: Step) -> tuple[int, int]:
        return self.view.size(step.start), self.view.size(step.end)

    def hop(self, step: Step) -> csr_array:
        if step not in self._hops:
            if step.flip() in self._hops:
                self._hops[step] = self._hops[step.flip()].T.tocsr()
            else:
                self._hops[step] = self._edges(step).matrix(self._shape(step))
        return self._hops[step]

    def _weighted(self, step: Step) -> csr_array:
        return self._damped(self.hop(step), step, step)

    def _piece(self, first: Step, second: Step | None = None) -> csr_array:
        if second is None:
            return self._weighted(first)
        back = first.flip()
        walks = self.view.degrees(back).astype(np.int64) @ self.view.degrees(second)
        is_stored = all(self._is_stored(s) and not self._added(s).nnz for s in (first, second))
        if not (0 < walks <= _DENSE_WALKS and is_stored):
            return self._weighted(first) @ self._weighted(second)
        rows = self.store.run(
            self.queries.segment(back, second, self._hidden(back), self._hidden(second))
        )
        starts, ends, counts = ([row[column] for row in rows] for column in range(3))
        pairs = self._pairs(first.start, starts, second.end, ends)
        values = np.fromiter(chain.from_iterable(counts), np.float64, len(pairs))
        shape = self.view.size(first.start), self.view.size(second.end)
        return self._damped(pairs.matrix(shape, values), first, second)

    def _damped(self, counts: csr_array, first: Step, last: Step) -> csr_array:
        """Weigh counts by the degrees at their two ends."""
        return diags_array(self._damping(first)) @ counts @ diags_array(self._damping(last.flip()))

    def _damping(self, step: Step) -> Floats:
        if step not in self._dampings:
            if step in self._hops or step.flip() in self._hops:
                degrees = np.diff(self.hop(step).indptr)
            else:
                degrees = -np.diff(self._hidden(step).indptr).astype(np.int64)
                for nodes, found in self.store.run(self.queries.degrees(step)):
                    degrees[self._numbers(step.start, nodes)] += np.array(found or [], np.int64)
            self._dampings[step] = damping(degrees, 0.5)
        return self._dampings[step]

    def _pairs(
        self, start: NodeType, starts: list[Any], end: NodeType, ends: list[list[Any]]
    ) -> Pairs:
        sizes = np.array([len(group) for group in ends], np.int64)
        sources = np.repeat(self._numbers(start, starts), sizes)
        return Pairs(sources, self._numbers(end, list(chain.from_iterable(ends))))

    def _numbers(self, kind: NodeType, ids: list[Any] | None) -> Ints:
        """Ladybug collects no rows into null, where Neo4j gives an empty list."""
        ids = ids or []
        if self.store.naming.nodes[kind.name].integer_ids:
            ids = list(map(str, ids))
        numbers = self.view.network.nodes[kind].find(ids)
        if (unknown := np.flatnonzero(numbers == UNKNOWN)).size:
            raise MismatchError(
                f"The database has the {kind.name} {ids[unknown[0]]!r}, which the workspace "
                "lacks. Run `hinkit load` again."
            )
        return numbers


def _leaving(edges: csr_array, nodes: Ints | None) -> Pairs:
    every = Pairs(*edges.nonzero())
    return every if nodes is None else every[np.isin(every.source, nodes)]
