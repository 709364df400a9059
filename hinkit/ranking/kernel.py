"""The kernel of the top-k.

Items are dealt into groups, and one vectorised pass finds each group's maximum. At least k items
reach the k-th highest maximum, so only the few groups that reach it are looked into.
"""

from typing import NamedTuple

import numpy as np

from hinkit.core.arrays import Bools, Floats, Ints, Keys
from hinkit.core.hashing import pair_hash
from hinkit.ranking.selection import fold_maxima, sort_part
from hinkit.runtime.compiling import compiled, subroutine

# Scores this close, in relative terms, differ only by rounding.
TIE_TOLERANCE = 1e-10
NO_ITEM = -1
_LEAST = np.finfo(np.float64).min


class _Row(NamedTuple):
    """Item i's score is at `i * stride + offset`, and it is in group `i % len(maxima)`."""

    singles: Floats
    doubles: Floats
    stride: int
    offset: int
    is_excluded: Bools
    maxima: Floats


@compiled
def rank_rows(
    singles: Floats,
    doubles: Floats,
    stride: int,
    groups: int,
    row_keys: Keys,
    item_keys: Keys,
    excluded_starts: Ints,
    excluded: Ints,
    top_items: Ints,
    top_scores: Floats,
) -> None:
    """The scores are in `singles` or in `doubles`, so one compilation serves both precisions.

    They lie batch after batch, and a batch interleaves the scores of `stride` rows.
    """
    items, k = len(item_keys), top_items.shape[1]
    single_maxima = np.empty(groups * stride, np.float32)
    double_maxima, maxima = np.empty(groups * stride), np.empty(groups)
    found, order, spare = np.empty(items, np.intp), np.empty(items), np.empty(items + 1, np.intp)
    is_excluded = np.empty(items, np.bool_)
    for item in range(items):
        is_excluded[item] = False
    for number in range(len(row_keys)):
        lane = number % stride
        start = (number - lane) * items
        if lane == 0 and len(singles):
            fold_maxima(singles[start : start + stride * items], single_maxima)
        elif lane == 0:
            fold_maxima(doubles[start : start + stride * items], double_maxima)
        for group in range(groups):
            cell = np.uintp(group * stride + lane)
            maxima[group] = single_maxima[cell] if len(singles) else double_maxima[cell]
        row = _Row(singles, doubles, stride, start + lane, is_excluded, maxima)
        left_out = excluded[excluded_starts[number] : excluded_starts[number + 1]]
        _exclude(row, left_out)
        count = _gather(row, lowest_candidate(maxima, k, order, found, spare), found, order, spare)
        sort_first(order, found, spare, count, k, row_keys[number], item_keys)
        for place in range(k):
            is_filled = place < count
            top_items[number, place] = found[place] if is_filled else NO_ITEM
            top_scores[number, place] = _score(row, found[place]) if is_filled else -np.inf
        for item in left_out:
            is_excluded[item] = False


@subroutine
def _score(row: _Row, item: int | np.integer) -> float:
    cell = np.uintp(item * row.stride + row.offset)
    score = np.float64(row.singles[cell]) if len(row.singles) else row.doubles[cell]
    return -np.inf if row.is_excluded[np.uintp(item)] else score


@subroutine
def _lowest_tie(score: float) -> float:
    return score * (1 - TIE_TOLERANCE if score > 0 else 1 + TIE_TOLERANCE)


@subroutine
def _exclude(row: _Row, items: Ints) -> None:
    groups = len(row.maxima)
    for item in items:
        group = np.intp(np.uintp(item) % np.uintp(groups))
        was_highest = _score(row, item) == row.maxima[group]
        row.is_excluded[item] = True
        if was_highest:
            highest, member = -np.inf, group
            while member < len(row.is_excluded):
                score = _score(row, member)
                highest = score if score > highest else highest
                member += groups
            row.maxima[group] = highest


@subroutine
def lowest_candidate(scores: Floats, k: int, order: Floats, items: Ints, spare: Ints) -> float:
    """A score that the best `k` reach, and their ties, and not many more. The rest is scratch."""
    groups = min(len(scores), max(3 * k, 16))
    fold_maxima(scores, order[:groups])
    for place in range(groups):
        order[place] = -order[place]
    sort_part(order, items, spare, (0, groups), (k - 1, k))
    return max(_LEAST, _lowest_tie(-order[k - 1]))


@subroutine
def _gather(row: _Row, least: float, items: Ints, order: Floats, spare: Ints) -> int:
    """Note the items that score `least` or more, with their negated scores, and count them."""
    # Writing always and moving on only after a match leaves the processor nothing to guess.
    reached = count = 0
    for group in range(len(row.maxima)):
        spare[np.uintp(reached)] = group
        reached += row.maxima[group] >= least
    for place in range(reached):
        item = spare[place]
        while item < len(items):
            score = _score(row, item)
            items[np.uintp(count)], order[np.uintp(count)] = item, -score
            count += score >= least
            item += len(row.maxima)
    return count


@subroutine
def sort_first(
    order: Floats, items: Ints, spare: Ints, count: int, k: int, key: np.uint64, item_keys: Keys
) -> None:
    """Bring the best `k` of `count` items to the front. `order` has their negated scores."""
    k, start = min(k, count), 0
    sort_part(order, items, spare, (0, count), (0, k))
    while start < k:
        floor, end = _lowest_tie(-order[start]), start + 1
        while end < k and -order[end] >= floor:
            end += 1
        # The rest is not sorted, and may hold more of the last tie.
        for place in range(k, count if end == k else k):
            items[end] = items[place]
            end += -order[place] >= floor
        if end - start > 1:
            for place in range(start, end):
                # As much of the hash as a double holds exactly.
                order[place] = np.int64(pair_hash(key, item_keys[items[place]]) >> np.uint64(11))
            sort_part(order, items, spare, (start, end), (start, k))
        start = end
