"""The walks that account for most of a degree-weighted count.

`WalkFinder` gives the heaviest single walks. A reason needs something else: the user's own links
from which most of the count flows, since twelve light walks from one movie outweigh one heavy walk
from another. So a pass back from the items sums each node's flow, and a walk follows the flow.
"""

from threading import local
from typing import Any, NamedTuple

import numpy as np

from hinkit.core.arrays import Bools, Floats, Ints
from hinkit.explain.listing import Listing
from hinkit.explain.stacked import StackedSteps
from hinkit.network.metapath import MetaPath
from hinkit.paths.products import zero_block
from hinkit.paths.simd import sum_into_row
from hinkit.runtime.compiling import compiled, subroutine

INSTANCES = 3
# So many items are traced at once, as lanes of one vector, and they vary the links that they cite.
PAGE = 10
_LANES = 16
_CACHED_NODES = 2**16
# How many of the user's links are tried, and how many choices are made from each, in the search
# for walks that revisit no node.
_LINKS_TRIED = 32
_PATIENCE = 200
# A link that counts this much less than the best is no evidence beside it.
NEGLIGIBLE = 1e-6
# One that counts this much is worth naming beside it, or in its place if it is named already.
NEARLY = 0.25
# An attribute is named for the share of its items that the user has, as if it had so many more.
_DOUBT = 50
NONE = -1
_USER, _ITEM = range(2)


class _Search(NamedTuple):
    """The degree-weighted matrices of all steps, stacked; a route; and room for its flows."""

    indptr: Ints
    indices: Ints
    weights: Floats
    # By place in a walk: its type (users, then items, then any other), where its flows start, and
    # the rows that lead on and back.
    kinds: Ints
    layers: Ints
    onward: Ints
    back: Ints
    flows: Floats
    # For each attribute at the second place, how many of the user's links lead to it.
    support: Floats
    # By place, the value of the node that a walk tried last.
    values: Floats


class Traced(NamedTuple):
    """Each array but the last has a row for each of a listing's."""

    # From different links, the best first. There are as many as `sizes` says.
    walks: Ints
    sizes: Ints
    # The first walk's link, and then NONE or another that leads through people or its attribute.
    named: Ints
    # Whether the first has a link with no favour, or an attribute that most items or users have.
    is_weak: Bools
    # For each row in turn, what each of its user's links adds.
    counts: Floats


class Tracer:
    """Threads can share one."""

    def __init__(self, graph: StackedSteps) -> None:
        self.graph, self._view, self._per_thread = graph, graph.view, local()

    def route(self, path: MetaPath) -> tuple[Ints, ...]:
        schema, kinds, rows = self._view.schema, path.node_types, self.graph.first_row
        return (
            np.array([*map([schema.user, schema.item, *schema.node_types].index, kinds), NONE]),
            # The flows start at the first place after the user's.
            np.cumsum([0, *map(self._view.size, kinds)]) - self._view.size(kinds[0]),
            np.array([rows[step] for step in path.steps]),
            np.array([NONE, *(rows[step.flip()] for step in path.steps)]),
        )

    def trace(
        self, route: tuple[Ints, ...], listing: Listing, links: tuple[Ints, Ints, Floats],
        weights: Floats, is_walked: bool, is_wanted: Bools, named: Ints | None = None,
    ) -> Traced:  # fmt: skip
        """Walks for the wanted rows. One revisits a node only if no other was found.

        `links` has where each user's start, their nodes and their favour. If `is_walked` they have
        a weight each, and otherwise `weights` are laid out as `Traced.counts`. The links that count
        most come first, times their favour, unless another trace has `named` them.
        """
        scratch, room, size = vars(self._per_thread), route[1][-1], len(listing)
        if "zeros" not in scratch or len(scratch["zeros"][1]) < room:
            scratch["zeros"] = zero_block(room, _LANES, np.float32), np.zeros(room)
        walks = np.empty((size, INSTANCES, len(route[3])), np.int64)
        walks[..., 0] = listing.batch.users[listing.owners, None]
        cells = (links[0][1:] - links[0][:-1]) @ (listing.starts[1:] - listing.starts[:-1])
        sizes, nobody = np.zeros(size, np.int64), np.full((size, 2), NONE)
        found = walks, sizes, nobody.copy(), np.zeros(size, bool), np.zeros(cells)
        graph = self.graph.indptr, self.graph.indices, self.graph.weights
        asked = listing.starts, listing.items, is_wanted, *links, weights, is_walked
        # numba takes longer to read the type of a named tuple than to trace most walks.
        _trace(
            (*graph, *route, *scratch["zeros"], np.empty(len(route[0]))),
            *asked,
            nobody if named is None else named,
            found,
        )
        return Traced(*found)


@subroutine
def freshness(cited: Floats) -> Floats:
    """A link that was cited further up the page gives way to one that counts over half as much."""
    return 0.5 + 0.5 / (1 + cited)


@compiled
def _trace(
    arrays: Any, row_starts: Ints, items: Ints, is_wanted: Bools, link_starts: Ints, links: Ints,
    favours: Floats, weights: Floats, is_walked: bool, shunned: Ints, results: Any,
) -> None:  # fmt: skip
    """The flows and the support are all zeros, before and after."""
    search, found, cells = _Search(*arrays), Traced(*results), 0
    flows, counts = search.flows, found.counts
    # Typed values, since numba would compile a function once for each literal.
    on, off = np.bool_(True), np.bool_(False)
    for user in range(len(row_starts) - 1):
        start, end = link_starts[user], link_starts[user + 1]
        nodes, favour = links[start:end], favours[start:end]
        worth, cited = np.empty(len(nodes)), np.empty(len(nodes))
        for first in range(row_starts[user], row_starts[user + 1], PAGE):
            cited[:], page = 0, items[first : min(first + PAGE, row_starts[user + 1])]
            wanted = 0
            for row in range(first, first + len(page)):
                cells += len(nodes)
                if not is_wanted[row]:
                    continue
                if (wanted := wanted + 1) == 1:
                    _mark(search, nodes, favour, page, on)
                    _sum_flows(search, nodes)
                for link, node in enumerate(nodes):
                    flow, cell = flows[node, row - first], cells - len(nodes) + link
                    count = (
                        weights[start + link] * flow if is_walked else weights[cell] * (flow > 0)
                    )
                    counts[cell], worth[link] = count, count * favour[link] * freshness(cited[link])
                    worth[link] *= NEARLY if node in (shunned[row, 0], shunned[row, 1]) else 1
                _best_walks(
                    search, found, row, row - first, items[row], nodes, favour, worth, cited
                )
            if wanted:
                _mark(search, nodes, favour, page, off)
    flows[search.layers[2] : max(search.layers[len(search.onward) - 1], 0)] = 0


@subroutine
def _mark(search: _Search, nodes: Ints, favour: Floats, items: Ints, on: np.bool_) -> None:
    """Set or clear the support, and the flows at the places where few nodes have any."""
    indptr, indices, weights, kinds, layers, onward, back, flows, support, _ = search
    last = len(onward)
    for link, node in enumerate(nodes):
        flows[node] = 0
        if kinds[2] > _ITEM:
            for attribute in indices[indptr[onward[1] + node] : indptr[onward[1] + node + 1]]:
                support[attribute] = (support[attribute] + favour[link]) * on
    for lane, item in enumerate(items):
        flows[layers[last] + item, lane], row = on, back[last] + item
        for edge in range(indptr[row], indptr[row + (last > 1)]):
            flows[layers[last - 1] + indices[edge], lane] = weights[edge] * on


@subroutine
def _sum_flows(search: _Search, nodes: Ints) -> None:
    """Each node's count to each item. At the first place, only the user's own nodes need one."""
    indptr, indices, weights, _, layers, onward, _, flows, _, _ = search
    for place in range(len(onward) - 2, 0, -1):
        before, after = flows[layers[place] :], flows[layers[place + 1] : layers[place + 2]]
        is_large = len(after) > _CACHED_NODES
        for number in range(len(nodes) if place == 1 else layers[place + 1] - layers[place]):
            node = nodes[number] if place == 1 else number
            edges = indptr[onward[place] + node], indptr[onward[place] + node + 1]
            sum_into_row(_LANES, is_large, edges, indices, weights, after, before, node, 0)


@subroutine
def _best_walks(
    search: _Search, found: Traced, row: int, lane: int, item: int, nodes: Ints,
    favour: Floats, worth: Floats, cited: Floats,
) -> None:  # fmt: skip
    walks, named, size = found.walks[row], found.named[row], 0
    best, most = NONE, 0.0
    for tried in range(_LINKS_TRIED + 1):
        link, highest = NONE, most * NEGLIGIBLE
        for other in range(len(worth)):
            if worth[other] > highest:
                link, highest = other, worth[other]
        best = link if tried == 0 else best
        gives_up = link == NONE or tried == _LINKS_TRIED
        if size == INSTANCES or (gives_up and (size or best == NONE)):
            break
        link, walk = best if gives_up else link, walks[size]
        walk[1], worth[link] = nodes[link], 0
        if _follow(search, lane, walk, item, gives_up):
            if size == 0:
                named[0], most, found.is_weak[row] = walk[1], highest, favour[link] < NEGLIGIBLE
                for place in range(1, len(walk)):
                    found.is_weak[row] |= _rarity(search, place, walk[place]) < 0
            elif named[1] == NONE and highest >= NEARLY * most:
                is_alike = search.kinds[2] == _USER or walk[2] == walks[0, 2]
                named[1] = walk[1] if is_alike else NONE
            cited[link] += walk[1] == named[0] or walk[1] == named[1]
            size = found.sizes[row] = size + 1
        if gives_up:
            break


@subroutine
def _follow(search: _Search, lane: int, walk: Ints, item: int, revisits: bool) -> bool:
    """Complete a walk from its first two nodes by the largest flows, backing out of dead ends."""
    indptr, indices, weights, kinds, layers, onward, back, flows, support, values = search
    if not revisits and _is_taken(kinds, walk, 1, walk[1], item):
        return False
    last, place, values[2] = len(onward), 2, np.inf
    for _ in range(_PATIENCE):
        if not 2 <= place < last:
            break
        row, best, highest = onward[place - 1] + walk[place - 1], NONE, 0.0
        # Nobody is named, so any of the item's users will do.
        is_any = place == last - 1 and kinds[place] == _USER
        for edge in range(indptr[row], indptr[row + 1]):
            node = int(indices[edge])
            value = np.float64(flows[layers[place] + node, lane]) * weights[edge]
            if value == 0:
                continue
            if place == 2 and kinds[2] > _ITEM:
                size = indptr[back[2] + node + 1] - indptr[back[2] + node]
                value *= support[node] * size / (size + _DOUBT)
                value *= max(_rarity(search, place, node), NEGLIGIBLE)
            value, ceiling = np.float64(1) if is_any else value, values[place]
            is_better = highest < value <= ceiling and (value < ceiling or node > walk[place])
            if is_better and (revisits or not _is_taken(kinds, walk, place, node, item)):
                best, highest = node, value
                if is_any:
                    break
        walk[place], values[place], values[place + 1] = best, highest, np.inf
        place += 1 if best != NONE else -1
    # A node with flow that is one step from the end has an edge to the item.
    walk[last] = item
    return place >= last


@subroutine
def _rarity(search: _Search, place: int, node: int) -> float:
    """Up to 1, and below 0 for an attribute that most nodes of the type before it have."""
    row, size = search.back[place] + node, search.layers[place] - search.layers[place - 1]
    having = (search.indptr[row + 1] - search.indptr[row]) * (search.kinds[place] > _ITEM)
    return 1 - 2 * having / size


@subroutine
def _is_taken(kinds: Ints, walk: Ints, place: int, node: int, item: int) -> bool:
    taken = place < len(walk) - 1 and kinds[place] == _ITEM and node == item
    for earlier in range(place):
        taken |= kinds[earlier] == kinds[place] and walk[earlier] == node
    return taken
