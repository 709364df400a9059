"""The best few walks between two nodes, found without listing the others.

The search grows from both ends until they meet, which gives the edges that can lie on a walk. A
pass from the end then gives each node the cost of its best way on, so that a best-first search
from the start goes straight to each next-best walk.
"""

import heapq
import math
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hinkit.arrays import Floats, Ints
from hinkit.network.metapath import MetaPath
from hinkit.network.schema import Step
from hinkit.network.view import DEGREE_WEIGHTED, View

# Costs are whole multiples of this, so sums are exact and ties do not depend on rounding.
_COST_UNIT = 2.0**-32
# How many nodes the search for walks without a revisit may expand, for each step of each walk.
_PATIENCE = 20


class Walk(NamedTuple):
    """Node numbers, from start to end, and the walk's part of the degree-weighted count."""

    nodes: tuple[int, ...]
    weight: float


class Links(NamedTuple):
    """Some edges of one step, with their degree weights."""

    starts: Ints
    ends: Ints
    weights: Floats


# All edges that leave the given nodes by a step.
Expand = Callable[[Step, Ints], Links]


def best_walks(
    view: View,
    path: MetaPath,
    start: int,
    end: int,
    limit: int,
    first_hop: csr_array | None = None,
    expand: Expand | None = None,
) -> list[Walk]:
    """Up to `limit` walks: those that revisit no node first, and then the heaviest first.

    Degree weight favours specific links over hubs, and ties go by node number. `first_hop` is one
    row of degree weights that stands in for the edges of `start`, who may be a newcomer (UNKNOWN).
    `expand` finds edges elsewhere than in the view's matrices.
    """
    expand = expand or (lambda step, nodes: _rows(view.matrix(step, DEGREE_WEIGHTED), nodes))
    layers = _meet(view, path, start, end, first_hop, expand)
    if not all(len(layer.starts) for layer in layers):
        return []
    fresh = _Search(view, path, layers, start, end, revisits=False)
    found = list(islice(fresh.walks(_PATIENCE * limit * len(path)), limit))
    if len(found) == limit:
        return found
    every = _Search(view, path, layers, start, end, revisits=True).walks(math.inf)
    known = {walk.nodes for walk in found}
    return list(islice(chain(found, (walk for walk in every if walk.nodes not in known)), limit))


def _rows(matrix: csr_array, nodes: Ints) -> Links:
    """Several times faster than indexing the matrix, where there are few nodes."""
    first = matrix.indptr[nodes]
    sizes = matrix.indptr[nodes + 1] - first
    places = np.repeat(first - sizes.cumsum() + sizes, sizes)
    places += np.arange(len(places))
    return Links(np.repeat(nodes, sizes), matrix.indices[places], matrix.data[places])


def _meet(
    view: View, path: MetaPath, start: int, end: int, first_hop: csr_array | None, expand: Expand
) -> list[Links]:
    """For each step, edges that include all on a walk. The cheaper side grows at each turn."""
    left: list[Links] = []
    right: list[Links] = []
    reached, wanted = np.array([start]), np.array([end])
    if first_hop is not None:
        reached = first_hop.indices
        left.append(Links(np.full(len(reached), start), reached, first_hop.data))
    while len(left) + len(right) < len(path):
        onward, back = path.steps[len(left)], path.steps[-1 - len(right)].flip()
        if _work(view, onward, reached) <= _work(view, back, wanted):
            left.append(expand(onward, reached))
            reached = _distinct(left[-1].ends, view.size(onward.end))
        else:
            ends, starts, weights = expand(back, wanted)
            right.append(Links(starts, ends, weights))
            wanted = _distinct(starts, view.size(back.end))
    return left + right[::-1]


def _work(view: View, step: Step, nodes: Ints) -> int:
    indptr = view.matrix(step).indptr
    return int((indptr[nodes + 1] - indptr[nodes]).sum())


def _distinct(nodes: Ints, size: int) -> Ints:
    present = np.zeros(size, dtype=bool)
    present[nodes] = True
    return present.nonzero()[0]


class _Search:
    """Walks through `layers`, cheapest first. An edge costs minus the log of its weight."""

    def __init__(
        self, view: View, path: MetaPath, layers: list[Links], start: int, end: int, revisits: bool
    ) -> None:
        self.start = start
        kinds = [kind.code for kind in path.node_types]
        # For each place in a walk, the earlier places whose nodes it may not repeat.
        self.rivals = [
            [] if revisits else [earlier for earlier in range(place) if kinds[earlier] == kind]
            for place, kind in enumerate(kinds)
        ]
        # For each step, the edges that lead on to the end, their costs, and the least cost onward.
        self.layers: list[tuple[Links, Floats, Floats]] = []
        onward = np.full(view.size(path.end), np.inf)
        onward[end] = 0
        for place in reversed(range(len(path))):
            links = layers[place]
            useful = (onward[links.ends] < np.inf).nonzero()[0]
            links = Links(*(column[useful] for column in links))
            costs = np.rint(np.log(links.weights) / -_COST_UNIT)
            totals = costs + onward[links.ends]
            self.layers.insert(0, (links, costs, totals))
            if place:
                onward = np.full(view.size(path.steps[place].start), np.inf)
                np.minimum.at(onward, links.starts, totals)
                for node, kind in ((start, kinds[0]), (end, kinds[-1])):
                    if not revisits and kind == kinds[place] and node >= 0:
                        onward[node] = np.inf
        self._choices: dict[tuple[int, int], list[tuple[float, int, float, float]]] = {}

    def walks(self, patience: float) -> Iterator[Walk]:
        """The heap holds each open prefix with just its best choice that is still untried."""
        heap: list[tuple[float, tuple[int, ...], int, float, float]] = []

        def offer(prefix: tuple[int, ...], rank: int, cost: float, weight: float) -> None:
            choices = self._ranked(len(prefix) - 1, prefix[-1])
            barred = [prefix[place] for place in self.rivals[len(prefix)]]
            while rank < len(choices) and choices[rank][1] in barred:
                rank += 1
            if rank < len(choices):
                total, node, _, _ = choices[rank]
                heapq.heappush(heap, (cost + total, (*prefix, node), rank, cost, weight))

        offer((self.start,), 0, 0.0, 1.0)
        while heap and patience > 0:
            patience -= 1
            _, nodes, rank, cost, weight = heapq.heappop(heap)
            offer(nodes[:-1], rank + 1, cost, weight)
            _, _, edge_cost, edge_weight = self._ranked(len(nodes) - 2, nodes[-2])[rank]
            if len(nodes) > len(self.layers):
                yield Walk(nodes, weight * edge_weight)
            else:
                offer(nodes, 0, cost + edge_cost, weight * edge_weight)

    def _ranked(self, place: int, node: int) -> list[tuple[float, int, float, float]]:
        """A node's ways on, best first: the least cost to the end, next node, cost and weight."""
        if (place, node) not in self._choices:
            links, costs, totals = self.layers[place]
            own = (links.starts == node).nonzero()[0]
            columns = (totals[own], links.ends[own], costs[own], links.weights[own])
            ways = zip(*(column.tolist() for column in columns), strict=True)
            self._choices[place, node] = sorted(ways)
        return self._choices[place, node]
