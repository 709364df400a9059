"""Meta-paths cut into short segments, each in the form that is cheapest to multiply by."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from hinkit.core.arrays import Bools, Floats, Ints
from hinkit.network.metapath import MetaPath
from hinkit.network.schema import Step
from hinkit.network.view import View
from hinkit.paths.engine import Engine
from hinkit.paths.products import multiply, there_and_back

# A middle node of degree d costs 2d products and a write, or d(d - 1) as direct edges.
_LARGEST_FOLDED_DEGREE = 3
# More would push a wide block out of the cache.
_MAX_MIDDLE_ROWS = 30_000


def cut(path: MetaPath, view: View) -> list[MetaPath]:
    """Single hops, except that a visit to a type with one way out, as in PDP, is one segment.

    Where no item has two directors, PDP averages over a director's items. Doing so twice in a row
    changes nothing, so the second is left out.
    """
    segments: list[MetaPath] = []
    schema, place = view.schema, 0
    while place < len(path):
        middle = path.steps[place].end
        is_dead_end = middle != schema.item and len(schema.steps_from(middle)) == 1
        length = 2 if place and is_dead_end else 1
        piece = path[place : place + length]
        is_again = is_dead_end and segments[-1:] == [piece]
        if not (is_again and view.degrees(piece.steps[0]).max(initial=0) <= 1):
            segments.append(piece)
        place += length
    return segments


@dataclass(frozen=True, eq=False)
class Segment:
    """Takes a block from the segment's start type to its end type.

    `inward` leads to the middle nodes that have too many neighbours to be replaced by direct
    edges. Their rows follow the start's in the block, and `onward` reads both.
    """

    onward: csr_array
    inward: csr_array | None = None

    @property
    def shape(self) -> tuple[int, int]:
        """The rows that it writes and reads."""
        return self.onward.shape

    def advance(self, block: Floats, out: Floats) -> None:
        """Both arrays may have rows to spare, and `block` must have those of the middle nodes."""
        if self.inward is not None:
            middle, start = self.inward.shape
            multiply(self.inward, block[:start], block[start : start + middle])
        end, rows = self.onward.shape
        multiply(self.onward, block[:rows], out[:end])


@dataclass(frozen=True, eq=False)
class RoundTrip:
    """A segment such as PUP, whose middle nodes are too many to be given rows in a block."""

    back: csr_array

    @property
    def shape(self) -> tuple[int, int]:
        return self.back.shape[1], self.back.shape[1]

    def advance(self, block: Floats, out: Floats) -> None:
        rows = self.back.shape[1]
        there_and_back(self.back, block[:rows], out[:rows])


class Segments:
    """Asks an engine once for each relation, and for no segment larger than its two hops."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._hops: dict[Step, csr_array] = {}
        self._segments: dict[MetaPath, Segment | RoundTrip] = {}

    def hop(self, step: Step) -> csr_array:
        """The degree-weighted edges, start by end."""
        if step not in self._hops:
            # Both ends' degrees have the same exponent, so the way back is the transpose.
            self._hops[step] = _compact(
                self.hop(step.flip()).T
                if step.backward
                else self._engine.segment(MetaPath((step,)))
            )
        return self._hops[step]

    def segment(self, path: MetaPath) -> Segment | RoundTrip:
        """`path` is one of the pieces that `cut` gives."""
        if path not in self._segments:
            self._segments[path] = self._build(path)
        return self._segments[path]

    def _build(self, path: MetaPath) -> Segment | RoundTrip:
        if len(path) == 1:
            return Segment(self.hop(path.steps[0].flip()))
        back = path.steps[1]
        degrees = self._engine.view.degrees(back)
        folded = degrees <= _LARGEST_FOLDED_DEGREE
        if folded.all():
            return Segment(_compact(self._engine.segment(path).T))
        if np.count_nonzero(~folded) > max(self._engine.view.size(path.end), _MAX_MIDDLE_ROWS):
            return RoundTrip(_by_rarest(self.hop(back)))
        return _fold(self.hop(back), folded, degrees)


def _by_rarest(rows: csr_array) -> csr_array:
    """Rows that share their rarest column side by side, so that it comes from memory once."""
    rows = rows[np.flatnonzero(np.diff(rows.indptr))]
    rarity = np.bincount(rows.indices, minlength=rows.shape[1]).argsort(kind="stable").argsort()
    rarest = np.minimum.reduceat(rarity[rows.indices], rows.indptr[:-1])
    return _compact(rows[rarest.argsort(kind="stable")])


def _fold(middle_to_end: csr_array, folded: Bools, degrees: Ints) -> Segment:
    kept = np.flatnonzero(~folded)
    # Rows of equal length in a run let the processor predict where each one ends.
    inward = middle_to_end[kept[np.argsort(degrees[kept], kind="stable")]]
    few = middle_to_end[np.flatnonzero(folded)]
    if few.nnz < middle_to_end.shape[1]:
        # Too few to pay for a diagonal.
        inward, few = middle_to_end[np.argsort(degrees, kind="stable")], few[:0]
    return Segment(_compact(hstack([few.T @ few, inward.T])), _compact(inward))


def _compact(matrix: csr_array) -> csr_array:
    """Sorted rows, so that sums run in one order, and one index type, so one kernel compiles."""
    rows = csr_array(matrix).sorted_indices()
    parts = rows.data, rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    return csr_array(parts, shape=rows.shape)
