"""Passes over a block that has a row a node and a column a user."""

import numpy as np

from hinkit.core.arrays import Floats
from hinkit.runtime.compiling import compiled


@compiled
def highest(block: Floats, count: int) -> Floats:
    """For each user, their `count` highest positive values in order, padded with 0."""
    users = block.shape[1]
    found, bars = np.zeros((users, count)), np.zeros(users)
    for row in range(len(block)):
        # Few rows pass anyone's bar, and this test of them takes several users at once.
        passes = False
        for user in range(users):
            passes |= block[row, user] > bars[user]
        for user in range(users if passes else 0):
            value = block[row, user]
            if value > bars[user]:
                gap = count - 1
                while gap > 0 and found[user, gap - 1] < value:
                    found[user, gap] = found[user, gap - 1]
                    gap -= 1
                found[user, gap] = value
                bars[user] = found[user, count - 1]
    return found


@compiled
def scale_rows(block: Floats, factors: Floats, out: Floats) -> None:
    for row in range(len(block)):
        factor = factors[row]
        for user in range(block.shape[1]):
            out[row, user] = block[row, user] * factor


@compiled(error_model="numpy")
def cap(block: Floats, levels: Floats, power: int) -> None:
    """`block = minimum(block / levels, 1) ** power`, for a power of 1, 2 or 4."""
    for row in range(len(block)):
        for user in range(block.shape[1]):
            value = min(block[row, user] / levels[user], 1.0)
            value *= value if power >= 2 else 1.0
            block[row, user] = value * value if power == 4 else value
