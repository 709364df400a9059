"""The k best walks from a user to each of some items, by a dynamic programme.

A walk's priority is a sum over its edges, so each of the best walks to a node extends one of the
best to a neighbour. A node keeps those in a short list, best first. Equal priorities go by the
number of the node before, and then of the one before that.

No walk returns to the user, and none to an item starts by going to it. So that the second rule
needs no search for each item, a list may hold 2k walks, of which at most k share a first node:
whichever first node is barred, the k best of the rest are there.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from hinkit.core.arrays import Bools, Ints
from hinkit.runtime.compiling import compiled

NO_WALK = -1
_PRIORITY, _FIRST, _BEFORE, _RANK = range(4)


class Hops(NamedTuple):
    """Edges by row, as in a CSR matrix, each with a whole number for its priority."""

    starts: Ints
    ends: Ints
    priorities: Ints


class Route(NamedTuple):
    """A meta-path. Each array has an entry for each of its inner nodes."""

    # The row of node 0 for the step that leaves it. The last step's rows are the items instead.
    rows: Ints
    # What turns the node's number within its type into one among all nodes.
    offsets: Ints
    is_user: Bools
    is_item: Bools
    max_nodes: int


@compiled
def fill_walks(
    route: Route, hops: Hops, first: Hops, users: Ints, bounds: Ints, items: Ints, out: Ints
) -> None:
    """User n leaves by row n of `first`, for `items[bounds[n]:bounds[n + 1]]`.

    `out` is items by k by inner nodes. Places past an item's last walk are left as they are.
    """
    depth, k, size = len(route.rows), out.shape[1], route.max_nodes
    lists = np.empty((depth, size, 2 * k, 4), np.int32)
    counts = np.zeros((depth, size), np.int32)
    reached, totals = np.empty((depth, size), np.int32), np.zeros(depth, np.int64)
    best = np.empty((k, 4), np.int32)
    for n, user in enumerate(users):
        for edge in range(first.starts[n], first.starts[n + 1]):
            node = first.ends[edge]
            if not (route.is_user[0] and node == user):
                counts[0, node] = _insert(
                    lists[0, node], 0, k, k, first.priorities[edge], node, 0, 0
                )
                reached[0, totals[0]] = node
                totals[0] += 1
        room = k
        if route.is_item[0]:
            for place in range(bounds[n], bounds[n + 1]):
                if counts[0, items[place]]:
                    room = 2 * k
        for at in range(1, depth):
            barred = user if route.is_user[at] else -1
            _extend(hops, route.rows[at - 1], lists, counts, reached, totals, at, barred, k, room)
        for place in range(bounds[n], bounds[n + 1]):
            item = items[place]
            barred = item if route.is_item[0] else -1
            found = _arrive(hops, route.rows[-1] + item, lists[-1], counts[-1], barred, best)
            for walk in range(found):
                node, rank = best[walk, _BEFORE], best[walk, _RANK]
                for at in range(depth - 1, -1, -1):
                    out[place, walk, at] = route.offsets[at] + node
                    node, rank = lists[at, node, rank, _BEFORE], lists[at, node, rank, _RANK]
        for at in range(depth):
            for place in range(totals[at]):
                counts[at, reached[at, place]] = 0
            totals[at] = 0


@njit(inline="always")
def _extend(
    hops: Hops,
    first_row: int,
    lists: Ints,
    counts: Ints,
    reached: Ints,
    totals: Ints,
    at: int,
    barred: int,
    k: int,
    room: int,
) -> None:
    """Fill the lists of inner node `at` from those before it."""
    for node in np.sort(reached[at - 1, : totals[at - 1]]):
        for edge in range(hops.starts[first_row + node], hops.starts[first_row + node + 1]):
            end = hops.ends[edge]
            if end == barred:
                continue
            count = counts[at, end]
            if count == 0:
                reached[at, totals[at]] = end
                totals[at] += 1
            for rank in range(counts[at - 1, node]):
                priority = lists[at - 1, node, rank, _PRIORITY] + hops.priorities[edge]
                if count == room and priority <= lists[at, end, room - 1, _PRIORITY]:
                    break
                origin = lists[at - 1, node, rank, _FIRST]
                count = _insert(lists[at, end], count, k, room, priority, origin, node, rank)
            counts[at, end] = count


@njit(inline="always")
def _arrive(hops: Hops, row: int, lists: Ints, counts: Ints, barred: int, best: Ints) -> int:
    """Put an item's best walks in `best`, and return how many there are."""
    count, k = 0, len(best)
    for edge in range(hops.starts[row], hops.starts[row + 1]):
        node = hops.ends[edge]
        for rank in range(counts[node]):
            priority = lists[node, rank, _PRIORITY] + hops.priorities[edge]
            if count == k and priority <= best[k - 1, _PRIORITY]:
                break
            if lists[node, rank, _FIRST] != barred:
                count = _insert(best, count, k, k, priority, 0, node, rank)
    return count


@njit(inline="always")
def _insert(
    walks: Ints, count: int, k: int, room: int, priority: int, first: int, before: int, rank: int
) -> int:
    """Add a walk that beats the last of a full list, and return the new count."""
    place = min(count, room - 1)
    grown = place + 1
    if room > k:
        alike = 0
        for other in range(count):
            alike += walks[other, _FIRST] == first
            if alike == k:
                place, grown = other, count
                if priority <= walks[other, _PRIORITY]:
                    priority = walks[other, _PRIORITY]
                    before, rank = walks[other, _BEFORE], walks[other, _RANK]
                break
    while place and walks[place - 1, _PRIORITY] < priority:
        for field in range(4):
            walks[place, field] = walks[place - 1, field]
        place -= 1
    walks[place, _PRIORITY], walks[place, _FIRST] = priority, first
    walks[place, _BEFORE], walks[place, _RANK] = before, rank
    return grown
