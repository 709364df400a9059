"""How many other users join two nodes of a walk. Sentences count them, and name none."""

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Ints, ranges
from hinkit.network.schema import Step
from hinkit.network.view import View
from hinkit.runtime.compiling import compiled


class UserCounter:
    """The users between the places `start` and `end` of a meta-path's walks."""

    def __init__(self, view: View, steps: tuple[Step, ...], start: int, end: int) -> None:
        self._start, self._end = start, end
        self._onward = view.matrix(steps[start])
        self._back = [view.matrix(step.flip()) for step in reversed(steps[start + 1 : end])]

    def count(self, walk: list[int], second: int | None = None) -> int:
        """Those next to the start, or to a `second` one, who lead on to the end.

        The walk's own user is no go-between.
        """
        reached, first = _row(self._back[0], walk[self._end]), walk[self._start]
        for matrix in self._back[1:]:
            starts, ends = (matrix.indptr[reached[reached != walk[0]] + n] for n in (0, 1))
            reached = np.sort(matrix.indices[ranges(starts, ends - starts)])
            reached = reached[np.diff(reached, prepend=-1) > 0]
        both = first, first if second is None else second
        return _count(self._onward.indptr, self._onward.indices, *both, reached, walk[0])


def _row(matrix: csr_array, node: int) -> Ints:
    return matrix.indices[matrix.indptr[node] : matrix.indptr[node + 1]]


@compiled
def _count(indptr: Ints, users: Ints, first: int, second: int, reached: Ints, user: int) -> int:
    count, a, b = 0, indptr[first], indptr[second]
    for other in reached:
        while a < indptr[first + 1] - 1 and users[a] < other:
            a += 1
        while b < indptr[second + 1] - 1 and users[b] < other:
            b += 1
        count += other != user and (users[a] == other or users[b] == other)
    return count
