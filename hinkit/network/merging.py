"""Rows that name the same pair become one edge."""

import numpy as np

from hinkit.arrays import Floats, Ints
from hinkit.network.parts import Edges, Pairs, lateness


def merge_rows(pairs: Pairs, time: Floats | None, value: Floats | None) -> tuple[Edges, Ints]:
    """The distinct edges, each with its latest time and value, and the edge number of each row.

    Undated rows count as the oldest, and among equals the last row wins.
    """
    keys = pairs.keys
    # An unstable sort is several times faster, so the winner among a pair's rows is found after.
    order = np.argsort(keys)
    is_first = np.diff(keys[order], prepend=-1) != 0
    firsts, edge_in_order = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    contenders = order
    if time is not None:
        ages = lateness(time[order])
        contenders = np.where(ages == np.maximum.reduceat(ages, firsts)[edge_in_order], order, -1)
    latest = np.maximum.reduceat(contenders, firsts)
    edge_of_row = np.empty(len(keys), np.int32)
    edge_of_row[order] = edge_in_order
    edges = Edges(
        source=pairs.source[latest],
        target=pairs.target[latest],
        count=np.bincount(edge_of_row).astype(np.int32),
        time=None if time is None else time[latest],
        value=None if value is None else value[latest],
    )
    return edges, edge_of_row
