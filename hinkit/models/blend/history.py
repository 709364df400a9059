"""What times and values say about each interaction. Arrays follow the order of the edges."""

import numpy as np
import pandas as pd

from hinkit.arrays import Floats, Ints
from hinkit.network.parts import Edges

ERAS = 2048


def has_strengths(edges: Edges) -> bool:
    amounts = _amounts(edges)
    return bool(len(amounts) and np.nanmin(amounts) < np.nanmax(amounts))


def strengths(edges: Edges) -> Floats:
    """Near 1 for a user's highest value and near 0 for their lowest, whatever the scale."""
    by_user = pd.Series(_amounts(edges)).groupby(edges.source)
    places = (by_user.rank() - 0.5) / by_user.transform("count")
    return places.fillna(0.5).to_numpy(np.float32) ** 2


def steps_back(edges: Edges) -> Floats:
    """How many of the user's interactions came later. Those at one time share their mean."""
    return pd.Series(-edges.lateness).groupby(edges.source).rank().to_numpy(np.float32) - 1


def timeline(edges: Edges) -> Ints:
    """The edge numbers by user and then time. Equal times are shuffled, as ids mean nothing."""
    shuffle = np.random.default_rng(0).random(len(edges))
    return np.lexsort((shuffle, edges.lateness, edges.source)).astype(np.int32)


def eras(edges: Edges) -> Ints:
    """Which of ERAS periods each falls in. All periods hold equally many interactions."""
    times = edges.lateness
    return (np.searchsorted(np.sort(times), times) * ERAS // len(edges)).astype(np.int16)


def _amounts(edges: Edges) -> Floats:
    """The values, or else how often each pair was repeated."""
    if edges.value is None or np.isnan(edges.value).all():
        return edges.count.astype(float)
    return edges.value
