"""Skip-gram with negative sampling, as numba kernels.

A node is set against the nodes in its window and against negatives. All pairs of one window share
the same negatives, so each negative is scored once and weighs as much as the pairs it serves.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from hinkit.core.arrays import Floats, Ints
from hinkit.core.hashing import pair_hash
from hinkit.embed.graph import PADDING
from hinkit.embed.walks import below
from hinkit.paths.prefetch import prefetch_row
from hinkit.runtime.compiling import compiled

# The most that one target's update moves its logit. Unchecked, a heavy negative overshoots.
LONGEST_STEP = np.float32(0.5)

_LOGIT_LIMIT = np.float32(8)
_TICKS_PER_UNIT = np.float32(64)
_TICK_MIDDLES = (np.arange(2 * _LOGIT_LIMIT * _TICKS_PER_UNIT + 1) + 0.5) / _TICKS_PER_UNIT
_SIGMOID = (1 / (1 + np.exp(_LOGIT_LIMIT - _TICK_MIDDLES))).astype(np.float32)


class Sampling(NamedTuple):
    """Negatives for a context `node` come from pool `pool_of[node]`, a slice of `pools`."""

    window: int
    negatives: int
    pool_of: Ints
    pool_bounds: Ints
    pools: Ints


class Plan(NamedTuple):
    """A row for each place of a walk: `sizes` nodes to score, of which the first `pairs` are the
    context. A context node weighs 1, and a negative minus the number of pairs that it serves.
    """

    targets: Ints
    weights: Floats
    pairs: Ints
    sizes: Ints


def empty_plan(walk_length: int, sampling: Sampling) -> Plan:
    shape = (walk_length, 2 * sampling.window + sampling.negatives * len(sampling.pool_bounds[1:]))
    counts = np.zeros((2, walk_length), np.int64)
    return Plan(np.zeros(shape, np.int32), np.zeros(shape, np.float32), *counts)


@compiled(fastmath=True)
def train_walks(
    walks: Ints,
    keys: Ints,
    rates: Floats,
    inputs: Floats,
    outputs: Floats,
    sampling: Sampling,
    plan: Plan,
) -> None:
    """Learn from each walk at its own rate. Its key decides all that is drawn for it."""
    for row in range(len(walks)):
        length = plan_walk(walks[row], np.uint64(keys[row]), sampling, plan)
        follow_plan(walks[row, :length], plan, rates[row], inputs, outputs)


@njit(nogil=True)
def plan_walk(walk: Ints, key: np.uint64, sampling: Sampling, plan: Plan) -> int:
    """Fill `plan`, and return the length of the walk without its padding."""
    window, negatives, pool_of, pool_bounds, pools = sampling
    targets, weights, pairs, sizes = plan
    length = 0
    while length < len(walk) and walk[length] != PADDING:
        length += 1
    draws = 0
    for place in range(length):
        # As in word2vec, a window shrinks at random, so that near nodes count for more.
        reach = 1 + below(pair_hash(key, np.uint64(draws)), window)
        draws += 1
        size = 0
        for other in range(max(place - reach, 0), min(place + reach + 1, length)):
            if other != place:
                targets[place, size], weights[place, size] = walk[other], 1
                size += 1
        pairs[place] = size
        for pool in range(len(pool_bounds) - 1):
            served = 0
            for n in range(pairs[place]):
                served += pool_of[targets[place, n]] == pool
            first, count = pool_bounds[pool], pool_bounds[pool + 1] - pool_bounds[pool]
            for _ in range(negatives if served else 0):
                negative = pools[first + below(pair_hash(key, np.uint64(draws)), count)]
                draws += 1
                targets[place, size], weights[place, size] = negative, -served
                size += 1
        sizes[place] = size
    return length


# Apart, it would be compiled twice, and a process that read the cache could sum in another order.
@njit(inline="always")
def follow_plan(walk: Ints, plan: Plan, rate: float, inputs: Floats, outputs: Floats) -> None:
    """Take one gradient step at each place of the walk."""
    targets, weights, pairs, sizes = plan
    dim = inputs.shape[1]
    pulls = np.empty(targets.shape[1], np.float32)
    change = np.empty(dim, np.float32)
    for place in range(len(walk)):
        # Unsigned numbers spare every look-up the test for a negative index.
        node, ahead = np.uint32(walk[place]), min(place + 1, len(walk) - 1)
        prefetch_row(inputs, walk[ahead])
        for n in range(pairs[ahead] - 1, sizes[ahead]):
            prefetch_row(outputs, targets[ahead, n])
        for n in range(sizes[place]):
            target, logit = np.uint32(targets[place, n]), np.float32(0)
            for d in range(dim):
                logit += inputs[node, d] * outputs[target, d]
            pulls[n] = logit
        square = np.float32(1)
        for d in range(dim):
            square += inputs[node, d] * inputs[node, d]
        limit = LONGEST_STEP / square
        for n in range(sizes[place]):
            weight = weights[place, n]
            error = max(weight, np.float32(0)) - abs(weight) * _sigmoid(pulls[n])
            pulls[n] = min(max(np.float32(rate) * error, -limit), limit)
        for d in range(dim):
            change[d] = 0
        for n in range(sizes[place]):
            target, pull = np.uint32(targets[place, n]), pulls[n]
            for d in range(dim):
                value = outputs[target, d]
                change[d] += pull * value
                outputs[target, d] = value + pull * inputs[node, d]
        for d in range(dim):
            inputs[node, d] += change[d]


@njit(inline="always")
def _sigmoid(logit: np.float32) -> np.float32:
    tick = np.int32((min(max(logit, -_LOGIT_LIMIT), _LOGIT_LIMIT) + _LOGIT_LIMIT) * _TICKS_PER_UNIT)
    return _SIGMOID[min(np.uint32(tick), np.uint32(len(_SIGMOID) - 1))]
