"""The loops under the top-k. Unsigned indices spare numba's check for negative ones."""

import numpy as np

from hinkit.core.arrays import Floats, Ints
from hinkit.runtime.compiling import subroutine

_SHORT_RUN = 6


@subroutine
def fold_maxima(values: Floats, maxima: Floats) -> None:
    """`maxima[i]` = the highest of `values[i :: len(maxima)]`, NaN aside."""
    size, start = len(maxima), 0
    for place in range(size):
        maxima[place] = -np.inf
    # Four at a time, since a store costs more than a load.
    while start + 4 * size <= len(values):
        for place in range(size):
            highest = maxima[place]
            for part in range(4):
                value = values[np.uintp(start + part * size + place)]
                highest = value if value > highest else highest
            maxima[place] = highest
        start += 4 * size
    while start < len(values):
        for place in range(min(size, len(values) - start)):
            value, highest = values[np.uintp(start + place)], maxima[place]
            maxima[place] = value if value > highest else highest
        start += size


@subroutine
def count_over(values: Floats, size: int, limit: float) -> int:
    count = 0
    for place in range(size):
        count += values[place] > limit
    return count


@subroutine
def sort_part(
    keys: Floats, items: Ints, stack: Ints, span: tuple[int, int], wanted: tuple[int, int]
) -> None:
    """Quicksort a span of both arrays by key, only as far as settles the `wanted` places."""
    start, stack[0] = span
    depth = 0
    while depth >= 0 and start < wanted[1]:
        end = stack[depth]
        if end - start > _SHORT_RUN and end > wanted[0]:
            a, b, c = keys[start], keys[(start + end) // 2], keys[end - 1]
            pivot = max(min(a, b), min(max(a, b), c))
            middle = _partition(keys, items, start, end, pivot, False)
            if middle > start:
                depth += 1
                stack[depth] = middle
            else:
                # The pivot is the lowest key, so those equal to it are settled.
                start = _partition(keys, items, start, end, pivot, True)
            continue
        for place in range(start + 1, end if end > wanted[0] else start):
            key, item, gap = keys[place], items[place], place
            while gap > start and keys[gap - 1] > key:
                keys[gap], items[gap] = keys[gap - 1], items[gap - 1]
                gap -= 1
            keys[gap], items[gap] = key, item
        start, depth = end, depth - 1


@subroutine
def _partition(keys: Floats, items: Ints, start: int, end: int, pivot: float, equal: bool) -> int:
    """Move the keys below the pivot, or `equal` to it, to the front. No branch reads a key."""
    front = start
    for place in range(start, end):
        here, there = np.uintp(place), np.uintp(front)
        key, item = keys[here], items[here]
        keys[here], items[here] = keys[there], items[there]
        keys[there], items[there] = key, item
        front += key == pivot if equal else key < pivot
    return front
