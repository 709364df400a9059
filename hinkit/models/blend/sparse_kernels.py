"""The kernels of `kernels`, for terms that reach so few items that they stay sparse rows."""

import numpy as np

from hinkit.core.arrays import Floats, Ints
from hinkit.runtime.compiling import compiled


@compiled
def push(
    starts: Ints, nodes: Ints, weights: Floats, indptr: Ints, ends: Ints, data: Floats
) -> tuple[Ints, Ints, Floats]:
    """Sparse rows times a square sparse matrix. No weight of either may be negative."""
    items, room = len(indptr) - 1, 1
    for user in range(len(starts) - 1):
        edges = 0
        for node in nodes[starts[user] : starts[user + 1]]:
            edges += indptr[node + 1] - indptr[node]
        room += min(edges, items)
    sums, new_starts, filled = np.zeros(items, np.float32), np.zeros(len(starts), np.int32), 0
    reached, values = np.empty(room, np.int32), np.empty(room, np.float32)
    for user in range(len(starts) - 1):
        for own in range(starts[user], starts[user + 1]):
            node, weight = nodes[own], weights[own]
            for edge in range(np.uintp(indptr[node]), np.uintp(indptr[node + 1])):
                end = np.uintp(ends[edge])
                before = sums[end]
                sums[end] = after = before + weight * data[edge]
                # Writing always and moving on only for a new item leaves nothing to guess.
                reached[np.uintp(filled)] = end
                filled += (before == 0) & (after > 0)
        for cell in range(new_starts[user], filled):
            end = np.uintp(reached[cell])
            values[cell], sums[end] = sums[end], 0
        new_starts[user + 1] = filled
    return new_starts, reached[:filled], values[:filled]


@compiled
def scales(
    starts: Ints, items: Ints, values: Floats, seen_starts: Ints, seen: Ints, width: int
) -> Floats:
    """1 over each row's largest value outside `seen`, or 0 if there is none."""
    is_seen, found = np.zeros(width, np.bool_), np.zeros(len(starts) - 1, np.float32)
    for user in range(len(found)):
        own, peak = seen[seen_starts[user] : seen_starts[user + 1]], np.float32(0)
        for item in own:
            is_seen[item] = True
        for cell in range(starts[user], starts[user + 1]):
            if values[cell] > peak and not is_seen[items[cell]]:
                peak = values[cell]
        for item in own:
            is_seen[item] = False
        found[user] = 1 / peak if peak > 1e-30 else 0
    return found


@compiled(fastmath=True)
def add_term(
    starts: Ints,
    items: Ints,
    values: Floats,
    scale: Floats,
    linear: Floats,
    root: Floats,
    total: Floats,
) -> None:
    """Add `linear * v + root * v ** 0.25` to `total`, where v is a scaled value, cut to 0..1."""
    for user in range(len(scale)):
        for cell in range(np.uintp(starts[user]), np.uintp(starts[user + 1])):
            value = min(values[cell] * scale[user], np.float32(1))
            added = linear[user] * value + root[user] * np.sqrt(np.sqrt(value))
            total[np.uintp(items[cell]), user] += added


@compiled
def pick(starts: Ints, items: Ints, values: Floats, wanted: Ints, width: int) -> Floats:
    """Each user's values for their row of `wanted` items."""
    row, found = np.zeros(width, np.float32), np.empty(wanted.shape, np.float32)
    for user in range(len(wanted)):
        for cell in range(starts[user], starts[user + 1]):
            row[items[cell]] = values[cell]
        for place in range(wanted.shape[1]):
            found[user, place] = row[wanted[user, place]]
        for cell in range(starts[user], starts[user + 1]):
            row[items[cell]] = 0
    return found


@compiled
def count_near(
    first_item: int,
    earlier: int,
    later: int,
    place_starts: Ints,
    places: Ints,
    item_at: Ints,
    user_at: Ints,
    basket_edge: Ints,
    user_damping: Floats,
    item_damping: Floats,
    weights: Floats,
    ends: Ints,
    starts: Ints,
) -> None:
    """Fill the CSR rows from `first_item` on. As in `push_next`, weight falls with distance."""
    sums, filled = np.zeros(len(item_damping), np.float32), 0
    for row in range(len(starts) - 1):
        item = first_item + row
        for place in places[place_starts[item] : place_starts[item + 1]]:
            owner = user_at[place]
            for direction, reach in ((-1, earlier), (1, later)):
                fall = user_damping[owner] / np.float32(reach + 1)
                for distance in range(1, reach + 1):
                    near = basket_edge[place] + direction * distance
                    if not 0 <= near < len(user_at) or user_at[np.uintp(near)] != owner:
                        break
                    end = np.uintp(item_at[np.uintp(near)])
                    if sums[end] == 0:
                        ends[filled] = end
                        filled += 1
                    sums[end] += fall * np.float32(reach + 1 - distance)
        for cell in range(starts[row], filled):
            end = np.uintp(ends[cell])
            weights[cell], sums[end] = sums[end] * item_damping[item] * item_damping[end], 0
        starts[row + 1] = filled
