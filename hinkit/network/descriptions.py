"""Telling words, properties and bands. They sum up many rows, so each view settles its own."""

import math
from dataclasses import replace
from decimal import Decimal
from itertools import count

import numpy as np

from hinkit.core.arrays import Bools, Floats
from hinkit.network.columns import Pairs, distinct_pairs
from hinkit.network.events import Events

# Enough to outvote a discount, and few enough to follow a new price.
_LATEST_ROWS = 5
_MAX_BANDS = 8
# A band of one node joins nothing.
_NODES_A_BAND = 3
# How far an edge may move for the sake of a round number, as a share of a band's nodes.
_SLACK = 0.25


def settled_anew(rows: Events, whole: Events) -> Events:
    """Some of a relation's `whole` rows, with the words or the bands that they alone give."""
    if not len(rows):
        return rows
    if rows.idle is not None:
        is_telling = telling_words(distinct_pairs(rows))
        return replace(rows, idle=(~is_telling[rows.target]).astype(np.int8))
    if rows.number is None:
        return rows
    numbers, size = node_numbers(rows, rows.source.max() + 1), whole.source.max() + 1
    # The network's band nodes, from the lowest up, stand for the view's.
    bands = whole.target[node_numbers(whole, size)[whole.source].argsort()]
    bands = bands[np.diff(bands, prepend=-1) != 0]
    ranks = np.searchsorted(band_edges(numbers), numbers, "right").clip(max=len(bands) - 1)
    return replace(rows, target=bands[ranks[rows.source]])


def telling_words(stated: Pairs) -> Bools:
    """By word, from distinct pairs of an owner and a word.

    The smaller a catalogue, the larger the share that a word must have to tell nothing.
    """
    counts = np.bincount(stated.target)
    owners = len(np.unique(stated.source[counts[stated.target] > 1]))
    most = max(owners / 10, min(owners / 2, 50), min(owners - 1, 5), 2)
    return (counts > 1) & (counts <= most)


def node_numbers(rows: Events, size: int) -> Floats:
    """Each node's property, or NaN: the median of its latest rows, and of any as late as those."""
    assert rows.number is not None
    owners, lateness = rows.source, rows.lateness
    sizes = np.bincount(owners, minlength=size)
    earliest = (sizes.cumsum() - sizes.clip(max=_LATEST_ROWS))[owners]
    is_late = lateness >= lateness[np.lexsort((lateness, owners))[earliest]]
    owners, numbers = owners[is_late], rows.number[is_late]
    sizes = np.bincount(owners, minlength=size)
    ordered = np.append(numbers[np.lexsort((numbers, owners))], np.nan)
    middles = sizes.cumsum() - sizes + np.array([(sizes - 1) // 2, sizes // 2])
    return np.where(sizes > 0, ordered[middles].mean(axis=0), np.nan)


def band_edges(numbers: Floats) -> list[float]:
    """A band holds its lower edge and not its upper one, and none is empty."""
    ordered = np.sort(numbers[~np.isnan(numbers)])
    distinct = np.unique(ordered)
    if len(distinct) < 2:
        return []
    bands = int(np.clip(len(ordered) // _NODES_A_BAND, 2, _MAX_BANDS))
    by_nodes_below: dict[int, float] = {}
    for number in range(1, bands):
        places = np.rint((number + np.array([-_SLACK, _SLACK])) * len(ordered) / bands)
        # The least and the greatest value that the next band may start with.
        starts = ordered[places.astype(int).clip(max=len(ordered) - 1)]
        first, last = distinct.searchsorted(starts).clip(min=1)
        edge = _roundest(distinct[first - 1], distinct[last])
        by_nodes_below.setdefault(int(ordered.searchsorted(edge)), edge)
    return sorted(by_nodes_below.values())


def _roundest(above: float, up_to: float) -> float:
    """The middle one of the multiples of the largest step, of 10, 5, 1, 0.5 …, that has any."""
    low, high = Decimal(str(above)), Decimal(str(up_to))
    powers = count(max(abs(low), abs(high)).adjusted() + 1, -1)
    steps = (Decimal(digit).scaleb(power) for power in powers for digit in (5, 1))
    step = next(step for step in steps if math.floor(high / step) > math.floor(low / step))
    return float((math.floor(low / step) + 1 + math.floor(high / step)) // 2 * step)
