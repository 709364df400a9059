"""The kernel of the top-k.

Items are dealt into groups, and one vectorised pass finds each group's maximum. At least k items
reach the k-th highest maximum, so only the few groups that reach it are looked into.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from hinkit.core.arrays import Bools, Floats, Ints, Keys
from hinkit.core.hashing import pair_hash
from hinkit.ranking.selection import fold_maxima, sort_part
from hinkit.runtime.compiling import compiled

# Scores this close, in relative terms, differ only by rounding.
TIE_TOLERANCE = 1e-10
NO_ITEM = -1


class _Row(NamedTuple):
    """Item i scores `scores[i * stride + offset]`, and is in group `i % len(maxima)`."""

    scores: Floats
    stride: int
    offset: int
    is_excluded: Bools
    maxima: Floats
    key: np.uint64
    item_keys: Keys


class _Found(NamedTuple):
    """Room for a row's candidates: their items, their scores, and what they are sorted by."""

    items: Ints
    scores: Floats
    order: Floats
    spare: Ints


@compiled
def rank_rows(
    cube: Floats,
    stride: int,
    groups: int,
    row_keys: Keys,
    item_keys: Keys,
    excluded_starts: Ints,
    excluded: Ints,
    top_items: Ints,
    top_scores: Floats,
) -> None:
    """Each row of `cube` interleaves the scores of `stride` rows."""
    items, least = len(item_keys), np.nextafter(-np.inf, 0)
    all_maxima, maxima = np.empty(groups * stride, cube.dtype), np.empty(groups, np.float64)
    is_excluded = np.empty(items, np.bool_)
    is_excluded[:] = False
    found = _Found(
        np.empty(items, np.intp),
        np.empty(items, np.float64),
        np.empty(items, np.float64),
        np.empty(items + 1, np.intp),
    )
    for batch in range(len(cube)):
        scores = cube[batch]
        fold_maxima(scores, all_maxima)
        for offset in range(stride):
            number = batch * stride + offset
            row = _Row(scores, stride, offset, is_excluded, maxima, row_keys[number], item_keys)
            for group in range(groups):
                maxima[group] = all_maxima[np.uintp(group * stride + offset)]
            left_out = excluded[excluded_starts[number] : excluded_starts[number + 1]]
            _exclude(row, left_out)
            _fill_list(row, found, least, top_items[number], top_scores[number])
            for item in left_out:
                is_excluded[item] = False


@register_jitable
def _score(row: _Row, item: int | np.integer) -> float:
    score = np.float64(row.scores[np.uintp(item * row.stride + row.offset)])
    return -np.inf if row.is_excluded[np.uintp(item)] else score


@register_jitable
def _lowest_tie(score: float) -> float:
    return score * (1 - TIE_TOLERANCE if score > 0 else 1 + TIE_TOLERANCE)


@register_jitable
def _tie_break(row: _Row, item: int) -> float:
    """The hash as a number that a double holds exactly. The lower comes first."""
    return np.float64(np.int64(pair_hash(row.key, row.item_keys[item]) >> np.uint64(11)))


@register_jitable
def _exclude(row: _Row, items: Ints) -> None:
    groups = len(row.maxima)
    for item in items:
        group = np.intp(np.uintp(item) % np.uintp(groups))
        was_highest = _score(row, item) == row.maxima[group]
        row.is_excluded[item] = True
        if was_highest:
            highest, member = -np.inf, group
            while member < len(row.item_keys):
                score = _score(row, member)
                highest = score if score > highest else highest
                member += groups
            row.maxima[group] = highest


@register_jitable
def _gather(row: _Row, found: _Found, least: float) -> int:
    """Put the items that score `least` or more in `found`, and count them."""
    # Writing always and moving on only after a match leaves the processor nothing to guess.
    reached = count = 0
    for group in range(len(row.maxima)):
        found.spare[np.uintp(reached)] = group
        reached += row.maxima[group] >= least
    for place in range(reached):
        item = found.spare[place]
        while item < len(row.item_keys):
            score = _score(row, item)
            found.items[np.uintp(count)], found.scores[np.uintp(count)] = item, score
            count += score >= least
            item += len(row.maxima)
    return count


@register_jitable
def _fill_list(row: _Row, found: _Found, least: float, items: Ints, scores: Floats) -> None:
    k, order = len(items), found.order
    coarse = min(len(row.maxima), max(3 * k, 16))
    fold_maxima(row.maxima, order[:coarse])
    for place in range(coarse):
        order[place] = -order[place]
    sort_part(order, found.items, found.spare, (0, coarse), (k - 1, k))
    count = _gather(row, found, max(least, _lowest_tie(-order[k - 1])))
    for place in range(count):
        order[place] = -found.scores[place]
    k = min(k, count)
    sort_part(order, found.items, found.spare, (0, count), (0, k))
    start = 0
    while start < k:
        floor, end = _lowest_tie(-order[start]), start + 1
        while end < k and -order[end] >= floor:
            end += 1
        # The rest is not sorted, and may hold more of the last tie.
        for place in range(k, count if end == k else k):
            found.items[end] = found.items[place]
            end += -order[place] >= floor
        if end - start > 1:
            for place in range(start, end):
                order[place] = _tie_break(row, found.items[place])
            sort_part(order, found.items, found.spare, (start, end), (start, k))
        start = end
    for place in range(k):
        items[place], scores[place] = found.items[place], _score(row, found.items[place])
    for place in range(k, len(items)):
        items[place], scores[place] = NO_ITEM, -np.inf
