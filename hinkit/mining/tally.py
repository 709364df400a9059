"""Sums over users, from which accuracy and fidelity follow with their standard errors."""

from typing import NamedTuple

import numpy as np
from numba import njit

from hinkit.core.arrays import Floats, Ints
from hinkit.mining.user_sample import Lists, UserSample
from hinkit.ranking.metrics import average_precision, recall
from hinkit.ranking.topk import NO_ITEM
from hinkit.runtime.compiling import compiled

# The measures of a tally. From FIDELITY on, there is one for each target.
MAP, RECALL, CHANCE, FIDELITY = range(4)
# What is summed for each measure.
_USERS, _VALUES, _SQUARES = range(3)


class Estimates(NamedTuple):
    """Meta-paths by measures. NaN stands where no user could be measured."""

    mean: Floats
    error: Floats


def empty_tally(paths: int, targets: int) -> Floats:
    return np.zeros((paths, FIDELITY + targets, 3))


def tally(lists: Lists, target_tops: Ints, sample: UserSample) -> Floats:
    """Tallies of different users add up."""
    sums = empty_tally(len(lists.top), len(target_tops))
    held_out = sample.held_out_counts
    paths, users = np.nonzero(lists.hits.any(axis=2))
    for measure, metric in ((MAP, average_precision), (RECALL, recall)):
        values = metric(lists.hits[paths, users], held_out[users])
        sums[:, measure, _USERS] = np.count_nonzero(held_out)
        sums[:, measure, _VALUES] = np.bincount(paths, values, len(sums))
        sums[:, measure, _SQUARES] = np.bincount(paths, values**2, len(sums))
    tops = np.ascontiguousarray(lists.top), np.ascontiguousarray(target_tops)
    _add_fidelity(*tops, sample.chance, sums)
    return sums


def estimates(sums: Floats) -> Estimates:
    users = sums[..., _USERS]
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = sums[..., _VALUES] / users
        spread = np.maximum(sums[..., _SQUARES] / users - mean**2, 0)
        return Estimates(mean, np.where(users > 1, np.sqrt(spread / (users - 1)), np.nan))


@compiled
def _add_fidelity(tops: Ints, target_tops: Ints, chance: Floats, sums: Floats) -> None:
    depth = tops.shape[2]
    for path in range(len(tops)):
        for user in range(len(chance)):
            listed = 0
            while listed < depth and tops[path, user, listed] != NO_ITEM:
                listed += 1
            if listed == 0:
                continue
            _add(sums, path, CHANCE, chance[user])
            for target in range(len(target_tops)):
                shared = 0
                for place in range(listed):
                    for other in range(depth):
                        shared += tops[path, user, place] == target_tops[target, user, other]
                _add(sums, path, FIDELITY + target, shared / listed)


@njit(inline="always")
def _add(sums: Floats, path: int, measure: int, value: float) -> None:
    sums[path, measure, _USERS] += 1
    sums[path, measure, _VALUES] += value
    sums[path, measure, _SQUARES] += value * value
