"""Degree-weighted counts of many meta-paths for a block of users, sharing their prefixes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from operator import eq

from scipy.sparse import csr_array

from hinkit.core.arrays import Floats
from hinkit.network.metapath import MetaPath
from hinkit.network.schema import Step
from hinkit.paths.engine import Engine
from hinkit.paths.products import block_width, empty_block
from hinkit.paths.segments import Segments, cut


class BlockCounter:
    """Holds the segments of `paths`, which start at the user type. Threads can share it.

    Counters with one engine can share the segments that are `built` from it.
    """

    def __init__(
        self, engine: Engine, paths: Sequence[MetaPath], built: Segments | None = None
    ) -> None:
        view, source = engine.view, built or Segments(engine)
        numbers: dict[MetaPath, int] = {}
        self._routes = [
            tuple(numbers.setdefault(piece, len(numbers)) for piece in cut(path, view))
            for path in paths
        ]
        pieces = list(numbers)
        # A first hop is only looked up, so it needs no segment, and no rows for the users.
        self._first_steps = {route[0]: pieces[route[0]].steps[0] for route in self._routes}
        self.first_hops = {step: source.hop(step) for step in self._first_steps.values()}
        later = dict.fromkeys(number for route in self._routes for number in route[1:])
        self._segments = {number: source.segment(pieces[number]) for number in later}
        self._ends = [view.size(path.end) for path in paths]
        sizes = [hop.shape[1] for hop in self.first_hops.values()]
        self._rows = max(sizes + [max(one.shape) for one in self._segments.values()], default=0)
        self.width = block_width(self._rows)

    def distinct(self, path_numbers: Sequence[int]) -> tuple[list[int], list[int]]:
        """One of each set of paths that count alike, in the best order, and where each path is."""
        by_route = dict(sorted((self._routes[number], number) for number in path_numbers))
        places = {route: place for place, route in enumerate(by_route)}
        return list(by_route.values()), [places[self._routes[number]] for number in path_numbers]

    def count(
        self, path_numbers: Sequence[int], first_hops: Mapping[Step, csr_array]
    ) -> Iterator[Floats]:
        """Yield each path's counts, users by end nodes, valid until the next is asked for.

        `first_hops` has the users' degree-weighted rows of each step. A path reuses the products
        of the prefix that it shares with the one before it.
        """
        blocks: list[Floats] = []
        routes = [self._routes[number] for number in path_numbers]
        for number, route, shared in zip(path_numbers, routes, shared_lengths(routes), strict=True):
            if not shared:
                start = first_hops[self._first_steps[route[0]]]
                blocks = blocks or [empty_block(self._rows, start.shape[0])]
                start.T.toarray(out=blocks[0][: start.shape[1]])
            for depth in range(max(shared, 1), len(route)):
                if depth == len(blocks):
                    blocks.append(empty_block(*blocks[0].shape))
                self._segments[route[depth]].advance(blocks[depth - 1], blocks[depth])
            yield blocks[len(route) - 1][: self._ends[number]].T


def shared_lengths(routes: Iterable[Sequence[object]]) -> Iterator[int]:
    """How many of its first pieces each route has in common with the one before it."""
    previous: Sequence[object] = ()
    for route in routes:
        yield sum(takewhile(bool, map(eq, previous, route)))
        previous = route
