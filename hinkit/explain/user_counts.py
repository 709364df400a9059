"""How many other users join two nodes of a walk. Sentences count them, and name none."""

import numpy as np

from hinkit.core.arrays import Bools, Ints
from hinkit.explain.stacked import StackedSteps
from hinkit.network.schema import Step
from hinkit.runtime.compiling import compiled


class UserCounter:
    """The users between the places `start` and `end` of a meta-path's walks."""

    def __init__(self, graph: StackedSteps, steps: tuple[Step, ...], start: int, end: int) -> None:
        back = [graph.first_row[step.flip()] for step in reversed(steps[start + 1 : end])]
        self._route = graph.indptr, graph.indices, graph.first_row[steps[start]], np.array(back)
        self._places, self._users = (start, end), len(graph.view.network.users)

    def counts(self, walks: Ints, seconds: Ints) -> Ints:
        """Those next to each walk's start, or to a second one (if not negative), who lead on.

        The walk's own user is no go-between.
        """
        counts = np.empty(len(walks), np.int64)
        room = np.zeros(self._users, bool), np.empty((2, self._users + 1), np.int32)
        _count(*self._route, *self._places, walks, seconds, *room, counts)
        return counts


@compiled
def _count(
    indptr: Ints, indices: Ints, onward: int, back: Ints, start: int, end: int,
    walks: Ints, seconds: Ints, is_reached: Bools, levels: Ints, counts: Ints,
) -> None:  # fmt: skip
    for row in range(len(walks)):
        levels[0, 0], size = walks[row, end], 1
        for step in range(len(back)):
            nodes, reached, size = levels[step % 2, :size], levels[1 - step % 2], 0
            for node in nodes:
                is_reached[node if step else 0] = False
            for node in nodes:
                for edge in range(indptr[back[step] + node], indptr[back[step] + node + 1]):
                    reached[size] = other = indices[edge]
                    is_other = other != walks[row, 0]
                    size += is_other & ~is_reached[other]
                    is_reached[other] = is_other
        count = 0
        for node in (walks[row, start], seconds[row]):
            for edge in range(indptr[onward + node], indptr[onward + node + 1] * (node >= 0)):
                count += is_reached[indices[edge]]
                is_reached[indices[edge]] = False
        for other in levels[len(back) % 2, :size]:
            is_reached[other] = False
        counts[row] = count
