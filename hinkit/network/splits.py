"""Holding out events: all from a moment on, each user's latest, or some at random."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import get_args

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Bools, Floats, Ints
from hinkit.errors import InputError, choices
from hinkit.network.columns import Pairs
from hinkit.network.events import Events, merge
from hinkit.network.holdout import Holdout
from hinkit.network.view import SplitKind, View

# Earlier cut-offs are pooled, a tenth of the events apart, until they test this many users.
POOLED_USERS = 200
MAX_CUTOFFS = 5


@dataclass(frozen=True, eq=False)
class Split:
    """A training view, and the pairs that a model of it should find."""

    kind: str
    train: View
    held_out: Pairs
    # Whether the task is to find repeats too.
    include_seen: bool = False
    # Why this is not the kind of split that was asked for.
    fallback: str | None = None

    @cached_property
    def relevant(self) -> csr_array:
        """The held-out pairs, users by items."""
        return self.held_out.matrix(self.train.interactions.shape)

    @cached_property
    def users(self) -> Ints:
        """The users who have something held out."""
        return np.flatnonzero(np.bincount(self.held_out.source)).astype(self.held_out.source.dtype)

    @cached_property
    def is_new(self) -> Bools:
        """Which of `users` first appear after the cut-off."""
        if self.train.holdout.cutoff == np.inf:
            return np.zeros(len(self.users), bool)
        return ~self.train.active_users[self.users]

    @property
    def known_users(self) -> Ints:
        return self.users[~self.is_new]

    def only(self, users: Ints) -> "Split":
        return replace(self, held_out=self.held_out[np.isin(self.held_out.source, users)])


def scored_split(kind: str, train: View, later: Pairs, include_seen: bool) -> Split:
    """The split that scores those of the `later` pairs which a list may hold."""
    later = Pairs(later.source, later.target)
    if not include_seen:
        later = later[~train.has_seen(later)]
    return Split(kind, train, later, include_seen)


def evaluation_splits(
    view: View,
    kind: SplitKind = "auto",
    seed: int = 0,
    include_seen: bool = False,
    cutoffs: Sequence[float] = (),
) -> list[Split]:
    """One split, or one for each of several pooled cut-offs, the latest first.

    `auto` splits as `view` was itself split. Else it cuts off where the times are dates, takes each
    user's latest fifth where they are a counter's, and else a random fifth.
    """
    splitter = _Splitter(view, seed, include_seen)
    if not cutoffs:
        return splitter.splits(kind)
    starts = sorted(set(cutoffs), reverse=True)
    return list(map(splitter.cut_off, starts, [np.inf, *starts]))


def validation_splits(
    view: View, seed: int, max_users: int, include_seen: bool = False
) -> list[Split]:
    """A model's own hold-out: like `evaluation_splits`, for a sample of users with a history.

    Each gives up at least one event, so that light users have a say in what the model learns.
    """
    splitter, rng = _Splitter(view, seed, include_seen, max_users), np.random.default_rng(seed)
    splits = splitter.splits("auto")
    return [split.only(rng.permutation(split.known_users)[:max_users]) for split in splits]


def split_pairs(view: View, kind: SplitKind = "auto", seed: int = 0) -> Split:
    """The papers' protocol: a fifth of each user's items, each dated by its latest event."""
    return _Splitter(view, seed, by_pairs=True).splits(kind)[0]


def hiding_latest(view: View, is_held: Bools) -> Holdout:
    """Hide these of the view's events, and all that their users did since their last earlier one.

    That is when the prediction is made. A cart that comes a minute before a purchase is later.
    """
    events, users = view.events(view.schema.target), view.size(view.schema.user)
    owners, lateness = events.source, events.lateness
    first_held, last_kept = np.full(users, np.inf), np.full(users, -np.inf)
    np.minimum.at(first_held, owners[is_held], lateness[is_held])
    is_earlier = lateness < first_held[owners]
    np.maximum.at(last_kept, owners[is_earlier], lateness[is_earlier])
    ends = np.where(first_held < np.inf, np.nextafter(last_kept, np.inf), np.inf)
    return Holdout(events=view.among_all_events(is_held), user_cutoffs=ends)


@dataclass(frozen=True, eq=False)
class _Splitter:
    view: View
    seed: int
    include_seen: bool = False
    # For validation: only so many users give anything up.
    max_users: int | None = None
    by_pairs: bool = False

    def splits(self, asked: SplitKind) -> list[Split]:
        if asked not in get_args(SplitKind):
            raise InputError(f"Unknown split {asked!r}. {choices(asked, get_args(SplitKind))}")
        events, kind = self._events, self.view.split_kind if asked == "auto" else asked
        if asked not in ("auto", "random") and not events.has_times:
            raise InputError(
                f"The {asked!r} split needs times, and {self.view.schema.target.name!r} has none. "
                "Load it with a time column, or use the 'random' split."
            )
        if kind == "random" or not events.has_times:
            return [self._at_random()]
        # Each user's rows stand together.
        owners, lateness = events.source, events.lateness
        if not ((owners[1:] == owners[:-1]) & (lateness[1:] != lateness[:-1])).any():
            cause = (
                "Time cannot split this data, as each user has one basket. It is split at random."
            )
            return [replace(self._at_random(), fallback=cause)]
        if kind == "leave-last-out":
            return [self._last_out()]
        if kind == "time" or (kind == "auto" and (self.by_pairs or not events.has_dates)):
            return [self._latest_fifth()]
        if pooled := self._pooled():
            return pooled
        cause = "No cut-off leaves a known user anything to find, so the 'time' split is used."
        return [replace(self._latest_fifth(), fallback=cause)]

    def cut_off(self, start: float, end: float) -> Split:
        moments = self._events.moments
        later = self._events[(moments >= start) & (moments < end)]
        return self._split("cutoff", Holdout(cutoff=start), later)

    @cached_property
    def _events(self) -> Events:
        target = self.view.schema.target
        return self.view.edges(target) if self.by_pairs else self.view.events(target)

    @cached_property
    def _first_moments(self) -> Floats:
        firsts = np.full(self.view.size(self.view.schema.user), np.inf)
        np.minimum.at(firsts, self._events.source, self._events.lateness)
        return firsts

    def _pooled(self) -> list[Split]:
        moments = np.sort(self._events.moments)
        moments = moments[: moments.searchsorted(np.nan)]
        tenths = moments[len(moments) * np.arange(9, 9 - MAX_CUTOFFS, -1) // 10]
        # Where few dates are told apart, the first must still be left to train on.
        second = moments[np.searchsorted(moments, moments[0], "right") :][:1]
        firsts = np.unique(np.maximum(tenths, second) if len(second) else second)[::-1]
        starts = (self._next_after(moments[moments.searchsorted(first) - 1]) for first in firsts)
        splits: list[Split] = []
        for end, start in pairwise(chain([np.inf], starts)):
            if len((split := self.cut_off(start, end)).known_users):
                splits.append(split)
                if len(set().union(*(one.known_users.tolist() for one in splits))) >= POOLED_USERS:
                    break
        return splits

    def _next_after(self, moment: float) -> float:
        """The next event of any kind, so that a cart is cut off with its purchase."""
        every = (self.view.events(r).moments for r in self.view.schema.interaction_relations)
        return min(float(moments.min(where=moments > moment, initial=np.inf)) for moments in every)

    def _latest_fifth(self) -> Split:
        events = self._events
        owners, lateness = events.source, events.lateness
        is_late = self._last(events, lateness, self._quota(events))
        starts = np.full(len(self._first_moments), np.inf)
        np.minimum.at(starts, owners[is_late], lateness[is_late])
        # Whole baskets go, but never a user's first.
        is_held = (lateness >= starts[owners]) & (lateness > self._first_moments[owners])
        return self._hide_latest("time", is_held)

    def _last_out(self) -> Split:
        """Of a last basket with several items, chance picks one."""
        events, edges = self._events, self.view.edges(self.view.schema.target)
        shuffled = np.lexsort((self._rng.random(len(edges)), edges.lateness)).argsort()
        last = edges[self._last(edges, shuffled, self._quota(edges, most=1))]
        moments = np.full(len(self._first_moments), np.inf)
        moments[last.source] = last.lateness
        is_held = events.isin(last) & (events.lateness >= moments[events.source])
        return self._hide_latest("leave-last-out", is_held)

    def _hide_latest(self, kind: SplitKind, is_held: Bools) -> Split:
        later = self._events[is_held]
        if not self.by_pairs:
            return self._split(kind, hiding_latest(self.view, is_held), later)
        events = self.view.events(self.view.schema.target)
        starts = np.full(len(self._first_moments), np.inf)
        np.minimum.at(starts, later.source, later.lateness)
        latest = events.isin(later) & (events.lateness >= starts[events.source])
        return self._split(kind, Holdout(later) | hiding_latest(self.view, latest), later)

    def _at_random(self) -> Split:
        """Whole pairs go, unless repeats are to be found."""
        if not self.include_seen:
            edges = self.view.edges(self.view.schema.target)
            pairs = edges[self._last(edges, self._rng.random(len(edges)), self._quota(edges))]
            return self._split("random", Holdout(pairs), pairs)
        is_first = self._events.is_new_occasion()
        firsts = self._events[is_first]
        is_drawn = self._last(firsts, self._rng.random(len(firsts)), self._quota(firsts))
        is_held = is_drawn[is_first.cumsum() - 1]
        holdout = Holdout(events=self.view.among_all_events(is_held))
        return self._split("random", holdout, self._events[is_held])

    def _split(self, kind: SplitKind, holdout: Holdout, later: Events) -> Split:
        train = self.view.less(holdout, kind)
        return scored_split(kind, train, merge(later, interactions=True), self.include_seen)

    @property
    def _rng(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, len(self.view.holdout.pairs)])

    def _quota(self, rows: Events, most: float = np.inf) -> Ints:
        """How many rows each user gives up: a fifth, or one if that is the `most`."""
        sizes = np.bincount(rows.source, minlength=self.view.size(self.view.schema.user))
        able = np.flatnonzero(sizes > 1)
        if self.max_users is None and most > 1:
            return sizes // 5
        if self.max_users is not None:
            able = np.random.default_rng(self.seed).permutation(able)[: self.max_users]
        quota = np.zeros_like(sizes)
        quota[able] = (sizes[able] // 5).clip(1, most)
        return quota

    @staticmethod
    def _last(rows: Events, ranks: Floats | Ints, quota: Ints) -> Bools:
        """Each user's `quota` of rows with the highest ranks."""
        # Only the rows of users who give something up are sorted.
        places = np.flatnonzero((quota > 0)[rows.source])
        owners = rows.source[places]
        # As pairs in complex numbers, each user's rows are merged apart. `lexsort` takes longer.
        keys = np.column_stack([owners, ranks[places]]).astype(float, copy=False).view(complex)
        order = places[keys[:, 0].argsort(kind="stable")]
        first_held = np.bincount(rows.source, minlength=len(quota)).cumsum() - quota
        is_last = np.zeros(len(rows), bool)
        is_last[order[places >= first_held[owners]]] = True
        return is_last
