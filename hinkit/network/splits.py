"""Holding out some of each user's interactions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from hinkit.arrays import Ints
from hinkit.errors import InputError
from hinkit.network.parts import Pairs
from hinkit.network.view import View

SplitKind = Literal["auto", "time", "random", "leave-last-out"]


@dataclass(frozen=True, eq=False)
class Split:
    """A training view, and the pairs that it hides from the view that was split."""

    kind: str
    train: View
    held_out: Pairs

    @cached_property
    def relevant(self) -> csr_array:
        """The held-out pairs, users by items."""
        return self.held_out.matrix(self.train.interactions.shape)

    @cached_property
    def users(self) -> Ints:
        """The users who have something held out."""
        return np.unique(self.held_out.source)


def split_view(view: View, kind: SplitKind = "auto", seed: int = 0) -> Split:
    """Hold out a fifth of each user's pairs, rounded down: the latest, or a random choice.

    `auto` goes by time where the target has any. `leave-last-out` holds out one pair of each
    user who has two or more. Equal times go by item order, and undated pairs are the oldest.
    """
    edges = view.edges(view.schema.target)
    times = None if edges.time is None or np.isnan(edges.time).all() else edges.time
    if kind == "auto":
        kind = "random" if times is None else "time"
    if kind == "random":
        age = np.random.default_rng([seed, len(view.hidden)]).random(len(edges))
    elif times is None:
        raise InputError(
            f"The {kind!r} split needs times, and {view.schema.target.name!r} has none. "
            "Load it with a time column, or use the 'random' split."
        )
    else:
        age = np.nan_to_num(times, nan=-np.inf)
    order = np.lexsort((age, edges.source))
    sizes = np.bincount(edges.source)
    quota = (sizes > 1).astype(int) if kind == "leave-last-out" else sizes // 5
    is_held = np.arange(len(edges)) >= (sizes.cumsum() - quota)[edges.source]
    held = np.sort(order[is_held])
    held_out = Pairs(edges.source[held], edges.target[held])
    return Split(kind, view.hide(held_out), held_out)
