"""The first items and the places of the held-out ones, for a block of users' counts at once.

It gives what `top_k` would, without sorting a hundred items for each user. Items are dealt into
groups, whose maxima set a bar for each user, and only the items that reach it are compared.
"""

import math
from typing import NamedTuple

import numpy as np

from hinkit.core.arrays import Bools, Floats, Ints, Keys
from hinkit.core.hashing import pair_hash
from hinkit.mining.user_sample import ACCURACY_DEPTH, FIDELITY_DEPTH, UserSample
from hinkit.ranking.selection import count_over, fold_maxima
from hinkit.ranking.topk import TIE_TOLERANCE, plain_keys
from hinkit.runtime.compiling import compiled, subroutine

_FLOOR, _CEILING = 1 - TIE_TOLERANCE, 1 + TIE_TOLERANCE
_LEAST_COUNT = np.finfo(np.float64).smallest_normal
_COARSE_GROUPS = 3 * FIDELITY_DEPTH


class _Found(NamedTuple):
    """Room for the items that reach a user's bar."""

    items: Ints
    counts: Floats
    hashes: Keys


class BlockRanker:
    """Ranks many blocks for the same users, on one thread."""

    def __init__(self, sample: UserSample) -> None:
        users, items = self._shape = sample.seen.shape
        # An odd number keeps a group's items out of each other's cache sets.
        groups = min(items, max(4 * math.isqrt(items), 2 * ACCURACY_DEPTH) | 1)
        seen_cells = sample.seen_cells
        # Allocating or reshaping in the kernel would make it slow to compile.
        self._given = (
            plain_keys(sample.keys),
            plain_keys(sample.item_keys),
            seen_cells,
            sample.held_out.indptr.astype(np.intp),
            sample.held_out.indices.astype(np.intp),
            *map(np.empty, (len(seen_cells), groups * users, _COARSE_GROUPS * users, groups)),
            np.empty(groups, np.intp),
            *_Found(*(np.empty(items, kind) for kind in (np.intp, np.float64, np.uint64))),
        )

    def rank(self, counts: Floats, top: Ints, hits: Bools) -> None:
        """Fill one meta-path's part of empty `Lists` with the unseen items that count over 0."""
        if counts.shape != self._shape:
            raise ValueError(f"There are keys for {self._shape} counts, not {counts.shape}.")
        _rank(counts.T.ravel(), top, hits, *self._given)


@compiled
def _rank(
    block: Floats, top: Ints, hits: Bools, keys: Keys, item_keys: Keys, seen_cells: Ints,
    held_starts: Ints, held_out: Ints, seen_counts: Floats, maxima: Floats, coarse: Floats,
    own: Floats, reached: Ints, items: Ints, counts: Floats, hashes: Keys,
) -> None:  # fmt: skip
    groups, users, found = len(own), len(keys), _Found(items, counts, hashes)
    # They are put back, since a longer meta-path may go on from this block.
    for place in range(len(seen_cells)):
        seen_counts[place], block[seen_cells[place]] = block[seen_cells[place]], 0
    fold_maxima(block, maxima)
    fold_maxima(maxima, coarse)
    _sort_first_rows(coarse, users, FIDELITY_DEPTH)
    # For each user, a count that a whole list of items reaches.
    bars = coarse[(FIDELITY_DEPTH - 1) * users :]
    for user in range(users):
        for group in range(groups):
            own[group] = maxima[np.uintp(group * users + user)]
        wanted = held_out[held_starts[user] : held_starts[user + 1]]
        bar = max(bars[user], _LEAST_COUNT)
        for item in wanted:
            count = block[item * users + user]
            if 0 < count < bar and count_over(own, groups, count * _CEILING) < ACCURACY_DEPTH:
                bar = count
        size = _gather(block[user:], users, own, bar * _FLOOR, reached, found)
        for place in range(size):
            hashes[place] = pair_hash(keys[user], item_keys[np.uintp(items[place])])
        _fill_list(found, size, bars[user] * _FLOOR, top[user])
        for item in wanted:
            count, ahead = block[item * users + user], 0
            if count >= bar:
                tie_break = pair_hash(keys[user], item_keys[item])
                for place in range(size):
                    ahead += _is_ahead(found, place, count, tie_break)
                if ahead < ACCURACY_DEPTH:
                    hits[user, ahead] = True
    for place in range(len(seen_cells)):
        block[seen_cells[place]] = seen_counts[place]


@subroutine
def _sort_first_rows(block: Floats, users: int, rows: int) -> None:
    """The first rounds of a selection sort, for all users side by side."""
    for done in range(rows):
        for row in range(done + 1, len(block) // users):
            for user in range(users):
                first, later = np.uintp(done * users + user), np.uintp(row * users + user)
                a, b = block[first], block[later]
                block[first], block[later] = (a if a > b else b), (b if a > b else a)


@subroutine
def _gather(
    column: Floats, stride: int, maxima: Floats, least: float, reached: Ints, found: _Found
) -> int:
    """Put the items that count `least` or more in `found`, and say how many they are."""
    # Writing always and moving on only after a match leaves the processor nothing to guess.
    groups = size = 0
    for group in range(len(maxima)):
        reached[np.uintp(groups)] = group
        groups += maxima[group] >= least
    for place in range(groups):
        item = reached[place]
        while item < len(found.items):
            count = column[np.uintp(item * stride)]
            found.items[np.uintp(size)], found.counts[np.uintp(size)] = item, count
            size += count >= least
            item += len(maxima)
    return size


@subroutine
def _fill_list(found: _Found, size: int, least: float, top: Ints) -> None:
    """An insertion sort, which holds places in `found` until the end."""
    listed = 0
    for place in range(size):
        if found.counts[place] < least:
            continue
        gap = listed
        while gap and not _is_ahead(found, top[gap - 1], found.counts[place], found.hashes[place]):
            if gap < len(top):
                top[gap] = top[gap - 1]
            gap -= 1
        if gap < len(top):
            top[gap], listed = place, min(listed + 1, len(top))
    for place in range(listed):
        top[place] = found.items[top[place]]


@subroutine
def _is_ahead(found: _Found, place: int, count: float, tie_break: np.uint64) -> bool:
    own, own_break = found.counts[np.uintp(place)], found.hashes[np.uintp(place)]
    return bool((own > count * _CEILING) | ((own >= count * _FLOOR) & (own_break < tie_break)))
