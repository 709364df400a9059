"""Rows that name the same pair become one edge."""

import numpy as np

from hinkit.arrays import Floats, Ints
from hinkit.network.parts import Edges, Pairs


def merge_rows(pairs: Pairs, time: Floats | None, value: Floats | None) -> tuple[Edges, Ints]:
    """The distinct edges, each with its latest time and value, and the edge number of each row.

    Undated rows count as the oldest, and among equals the last row wins.
    """
    keys = pairs.keys
    if time is None:
        order = np.argsort(keys, kind="stable")
    else:
        order = np.lexsort((np.nan_to_num(time, nan=-np.inf), keys))
    is_latest = np.diff(keys[order], append=-1) != 0
    latest = order[is_latest]
    edge_of_row = np.empty(len(keys), np.int32)
    edge_of_row[order] = np.cumsum(is_latest) - is_latest
    edges = Edges(
        source=pairs.source[latest],
        target=pairs.target[latest],
        count=np.bincount(edge_of_row).astype(np.int32),
        time=None if time is None else time[latest],
        value=None if value is None else value[latest],
    )
    return edges, edge_of_row
