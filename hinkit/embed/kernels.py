"""Skip-gram with negative sampling, as numba kernels.

A node is set against the nodes in its window and against negatives. All pairs of one window share
the same negatives, so each negative is scored once and weighs as much as the pairs it serves.
"""

import numpy as np
from numba import njit

from hinkit.arrays import Floats, Ints
from hinkit.embed.graph import PADDING
from hinkit.embed.walks import below
from hinkit.hashing import pair_hash

_LOGIT_LIMIT = np.float32(8)
_STEPS_PER_UNIT = np.float32(64)
_SIGMOID = (1 / (1 + np.exp(8 - np.arange(1025) / 64))).astype(np.float32)


@njit(cache=True, nogil=True, fastmath=True)
def train_walks(
    walks: Ints,
    inputs: Floats,
    outputs: Floats,
    pool_of: Ints,
    pool_bounds: Ints,
    pools: Ints,
    window: int,
    negatives: int,
    seed: int,
    first_row: int,
    rate: float,
    rate_drop: float,
) -> None:
    """Take one gradient step at each place of each walk. The rate drops after every walk."""
    most = 2 * window + negatives * (len(pool_bounds) - 1)
    targets = np.empty((walks.shape[1], most), np.int32)
    weights = np.empty((walks.shape[1], most), np.float32)
    sizes = np.empty(walks.shape[1], np.int64)
    served = np.zeros(len(pool_bounds) - 1, np.int64)
    pulls = np.empty(most, np.float32)
    change = np.zeros(inputs.shape[1], np.float32)
    for row in range(len(walks)):
        key = pair_hash(np.uint64(seed), np.uint64(first_row + row))
        length = plan_walk(
            walks[row], pool_of, pool_bounds, pools, window, negatives, key,
            served, targets, weights, sizes,
        )  # fmt: skip
        step = np.float32(rate - row * rate_drop)
        dim = inputs.shape[1]
        for place in range(length):
            node = np.uint32(walks[row, place])
            for n in range(sizes[place]):
                target = np.uint32(targets[place, n])
                logit = np.float32(0)
                for d in range(dim):
                    logit += inputs[node, d] * outputs[target, d]
                pulls[n] = logit
            for n in range(sizes[place]):
                logit = min(max(pulls[n], -_LOGIT_LIMIT), _LOGIT_LIMIT)
                weight = weights[place, n]
                chance = _SIGMOID[
                    np.uint32((logit + _LOGIT_LIMIT) * _STEPS_PER_UNIT + np.float32(0.5))
                ]
                pulls[n] = step * (max(weight, np.float32(0)) - abs(weight) * chance)
            for n in range(sizes[place]):
                target, pull = np.uint32(targets[place, n]), pulls[n]
                for d in range(dim):
                    value = outputs[target, d]
                    change[d] += pull * value
                    outputs[target, d] = value + pull * inputs[node, d]
            for d in range(dim):
                inputs[node, d] += change[d]
                change[d] = 0


@njit(nogil=True)
def plan_walk(
    walk: Ints,
    pool_of: Ints,
    pool_bounds: Ints,
    pools: Ints,
    window: int,
    negatives: int,
    key: np.uint64,
    served: Ints,
    targets: Ints,
    weights: Floats,
    sizes: Ints,
) -> int:
    length = 0
    while length < len(walk) and walk[length] != PADDING:
        length += 1
    draws = 0
    for place in range(length):
        reach = 1 + below(pair_hash(key, np.uint64(draws)), window)
        draws += 1
        size = 0
        for other in range(max(place - reach, 0), min(place + reach + 1, length)):
            if other != place:
                targets[place, size] = walk[other]
                weights[place, size] = 1
                served[pool_of[walk[other]]] += 1
                size += 1
        for pool in range(len(served)):
            first = pool_bounds[pool]
            for _ in range(negatives if served[pool] else 0):
                draw = pair_hash(key, np.uint64(draws))
                draws += 1
                targets[place, size] = pools[first + below(draw, pool_bounds[pool + 1] - first)]
                weights[place, size] = -served[pool]
                size += 1
            served[pool] = 0
        sizes[place] = size
    return length
