"""Loops over blocks, which have a row a node and a column a user."""

import numpy as np

from hinkit.core.arrays import Floats, Ints
from hinkit.ranking.selection import fold_maxima
from hinkit.runtime.compiling import compiled

# A block is read as runs of this many rows, which vectorises at any number of users.
_RUN = 32
# Smaller weights change nothing, and their powers would be slow subnormal numbers.
NEGLIGIBLE = 1e-4


@compiled
def push(
    starts: Ints, nodes: Ints, weights: Floats, indptr: Ints, ends: Ints, data: Floats, out: Floats
) -> None:
    """Add each user's sparse row, times a sparse matrix, to that user's column of `out`."""
    for user in range(len(starts) - 1):
        for own in range(starts[user], starts[user + 1]):
            node, weight = nodes[own], weights[own]
            if weight == 0:
                continue
            for edge in range(np.uintp(indptr[node]), np.uintp(indptr[node + 1])):
                out[np.uintp(ends[edge]), user] += weight * data[edge]


@compiled(fastmath={"contract"})
def spread(values: Floats, indptr: Ints, ends: Ints, data: Floats, out: Floats) -> None:
    """Add one user's dense row, times a sparse matrix, to `out`. It rounds as `multiply` does."""
    for node in range(len(values)):
        value = values[node]
        if value != 0:
            for edge in range(np.uintp(indptr[node]), np.uintp(indptr[node + 1])):
                out[np.uintp(ends[edge])] += data[edge] * value


@compiled
def push_next(
    starts: Ints,
    items: Ints,
    weights: Floats,
    place_starts: Ints,
    places: Ints,
    item_at: Ints,
    user_at: Ints,
    basket_edge: Ints,
    reach: int,
    out: Floats,
) -> None:
    """Add weight to the items within `reach` of each basket in which a user's item stands.

    `item_at` and `user_at` list all interactions by user and time. The weight falls with distance.
    """
    direction, most = (1, reach) if reach > 0 else (-1, -reach)
    fall = np.float32(1 / (most + 1))
    for user in range(len(starts) - 1):
        for own in range(starts[user], starts[user + 1]):
            if weights[own] == 0:
                continue
            item = items[own]
            for place in places[place_starts[item] : place_starts[item + 1]]:
                owner, weight = user_at[place], weights[own]
                place = basket_edge[place]
                for _ in range(most):
                    place += direction
                    if not 0 <= place < len(user_at) or user_at[np.uintp(place)] != owner:
                        break
                    weight -= fall * weights[own]
                    out[np.uintp(item_at[np.uintp(place)]), user] += weight


@compiled
def scales(block: Floats, skipped_rows: Ints, skipped_users: Ints) -> Floats:
    """1 over each column's largest value outside the skipped cells, or 0 if none is positive."""
    users = block.shape[1]
    kept = np.empty(len(skipped_rows), np.float32)
    for cell in range(len(kept)):
        kept[cell] = block[skipped_rows[cell], skipped_users[cell]]
        block[skipped_rows[cell], skipped_users[cell]] = 0
    peaks = np.empty(min(_RUN, len(block)) * users, np.float32)
    fold_maxima(block.reshape(block.size), peaks)
    for cell in range(len(kept)):
        block[skipped_rows[cell], skipped_users[cell]] = kept[cell]
    for place in range(users, len(peaks)):
        peaks[place % users] = max(peaks[place % users], peaks[place])
    for user in range(users):
        peaks[user] = 1 / peaks[user] if peaks[user] > 1e-30 else 0
    return peaks[:users]


@compiled
def sharpen(block: Floats, scale: Floats, twice: bool, out: Floats) -> None:
    """Square the scaled block into `out`, once or twice."""
    for node in range(len(block)):
        for user in range(len(scale)):
            value = block[node, user] * scale[user]
            value = value * value if value > np.float32(NEGLIGIBLE) else np.float32(0)
            out[node, user] = value * value if twice else value


@compiled(fastmath=True)
def add_term(block: Floats, scale: Floats, linear: Floats, root: Floats, total: Floats) -> None:
    """Add `linear * v + root * v ** 0.25` to `total`, where v is the scaled block, cut to 0..1."""
    users = len(scale)
    tiled = np.empty((3, _RUN * users), np.float32)
    for place in range(_RUN * users):
        user = place % users
        tiled[0, place], tiled[1, place], tiled[2, place] = scale[user], linear[user], root[user]
    scale, linear, root = tiled[0], tiled[1], tiled[2]
    cells, totals = block.reshape(block.size), total.reshape(total.size)
    for start in range(0, len(cells), len(scale)):
        run, sums = cells[start : start + len(scale)], totals[start : start + len(scale)]
        for place in range(len(run)):
            value = min(max(run[place] * scale[place], np.float32(0)), np.float32(1))
            sums[place] += linear[place] * value + root[place] * np.sqrt(np.sqrt(value))


@compiled(fastmath=True)
def add_shared_term(
    values: Floats, roots: Floats, linear: Floats, root: Floats, total: Floats
) -> None:
    """`add_term` for values that are the same for every user, and their fourth `roots`."""
    for item in range(len(values)):
        for user in range(len(linear)):
            total[item, user] += linear[user] * values[item] + root[user] * roots[item]
