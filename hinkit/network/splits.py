"""Holding out some of each user's interactions."""

from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np
from scipy.sparse import csr_array

from hinkit.arrays import Ints
from hinkit.errors import InputError, choices
from hinkit.network.parts import Pairs
from hinkit.network.schema import Step
from hinkit.network.view import SplitKind, View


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

    `auto` splits as `view` was itself split, and else by time where the target has any.
    `leave-last-out` holds out one pair of each user who has two or more. Equal times go by item
    order, and undated pairs are the oldest.
    """
    kind = _resolve(view, kind)
    return _hold_out(view, kind, _quota(view, kind), seed)


def validation_split(view: View, seed: int, most_users: int) -> Split:
    """A model's own hold-out: like `split_view`, for a sample of the users with two pairs or more.

    Each gives up at least one pair, so that light users have a say in what the model learns.
    """
    kind = _resolve(view, "auto")
    able = np.flatnonzero(view.degrees(Step(view.schema.target)) > 1)
    chosen = np.random.default_rng(seed).permutation(able)[:most_users]
    quota = np.zeros(view.size(view.schema.user), int)
    quota[chosen] = np.maximum(_quota(view, kind)[chosen], 1)
    return _hold_out(view, kind, quota, seed)


def _resolve(view: View, kind: SplitKind) -> SplitKind:
    if kind not in get_args(SplitKind):
        raise InputError(f"Unknown split {kind!r}. {choices(kind, get_args(SplitKind))}")
    is_dated = view.edges(view.schema.target).is_dated
    kind = view.split_kind if kind == "auto" else kind
    if kind == "auto":
        return "time" if is_dated else "random"
    if kind != "random" and not is_dated:
        raise InputError(
            f"The {kind!r} split needs times, and {view.schema.target.name!r} has none. "
            "Load it with a time column, or use the 'random' split."
        )
    return kind


def _quota(view: View, kind: SplitKind) -> Ints:
    sizes = view.degrees(Step(view.schema.target))
    return (sizes > 1).astype(int) if kind == "leave-last-out" else sizes // 5


def _hold_out(view: View, kind: SplitKind, quota: Ints, seed: int) -> Split:
    edges = view.edges(view.schema.target)
    rng = np.random.default_rng([seed, len(view.hidden)])
    lateness = rng.random(len(edges)) if kind == "random" else edges.lateness
    # Only the edges of users who give something up are sorted.
    places = np.flatnonzero((quota > 0)[edges.source])
    owners = edges.source[places]
    order = places[np.lexsort((lateness[places], owners))]
    first_held = view.interactions.indptr[1:] - quota
    held = np.sort(order[places >= first_held[owners]])
    held_out = Pairs(edges.source[held], edges.target[held])
    return Split(kind, view.hide(held_out, kind), held_out)
