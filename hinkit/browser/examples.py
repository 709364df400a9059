"""Choosing the user, the meta-paths and the item that the guide shows."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from hinkit.network.metapath import MetaPath
from hinkit.network.notation import parse_path
from hinkit.network.schema import Schema
from hinkit.network.view import View
from hinkit.paths.matrix_engine import MatrixEngine

# Enough for an interesting drawing, and few enough for a legible one.
_GOOD_HISTORY = 8


@dataclass(frozen=True)
class Comparison:
    long: MetaPath
    short: MetaPath
    fidelity: float
    comparable: bool


def typical_user(view: View) -> int:
    sizes = np.diff(view.interactions.indptr)
    return int(np.where(sizes, abs(sizes - _GOOD_HISTORY), np.inf).argmin())


def telling_source(pairs: pd.DataFrame, schema: Schema) -> str:
    """Of the shortest long meta-paths, the one with the most faithful translation."""
    lengths = pairs["source"].map(cache(lambda text: len(parse_path(text, schema))))
    shortest = pairs[lengths == lengths.min()]
    return str(shortest.sort_values("fidelity", ascending=False, kind="stable")["source"].iloc[0])


def common_item(view: View, pair: Comparison, user: int) -> int | None:
    """The unseen item that the long path ranks highest, if possible among the short path's."""
    long, short = (MatrixEngine(view).counts(path, user, True) for path in (pair.long, pair.short))
    long[view.seen[[user]].indices] = 0
    scores = long * (short > 0) if (long * short).any() else long
    return int(scores.argmax()) if scores.any() else None
