"""The users who are likeliest to choose an item next."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logsumexp

from hinkit.core.arrays import Bools, Floats, Ints
from hinkit.models.base import Recommender
from hinkit.models.related import Related
from hinkit.models.user_batch import UserBatch
from hinkit.network.view import View
from hinkit.ranking.topk import top_k
from hinkit.runtime.parallel import in_threads

# The model scores so many users, but at least three for each one that is asked for.
SHORTLIST_SIZES, _SHORTLIST_A_USER = (128, 512), 3
# Between those sizes: so many for each one asked for, times the square root of all users.
_SHORTLIST_GROWTH = 0.4
# `blend` is surer than it should be of how much one user likes an item more than another does.
_ACTIVITY_WEIGHT = 1.5
# As shares of all events: half-lives, the cut-offs to learn from, and what follows each.
_HALF_LIVES = np.array([0.003, 0.015, 0.06, 0.25, np.inf])
_CUTOFFS, _HORIZON = (0.8, 0.9), 0.1
_ROUNDS = 50
_SAMPLE = 16
# Most shortlists hold the most active users, who also take longest. So many of their scores stay.
_KEPT_SCORES = 2**24


class Audience(NamedTuple):
    """The best user first. A score is the sum of the three parts."""

    users: Ints
    # The model's score of the item, and how little the user likes all items, against other users.
    liking: Floats
    rivals: Floats
    # From the log of how much the user is expected to choose, against the mean user.
    activity: Floats

    @property
    def scores(self) -> Floats:
        return self.liking + self.rivals + self.activity


def expected_activity(view: View, include_seen: bool) -> Floats:
    """How many items each user will choose next, where the mean user has 1.

    It mixes their past events at several half-lives, in the way that fits earlier cut-offs best.
    """
    target, size = view.schema.target, view.size(view.schema.user)
    events = view.events(target).occasions() if include_seen else view.edges(target)
    expected = np.bincount(events.source, minlength=size) * 1.0
    if events.is_dated and not view.counts_by_user:
        # A pair is new at its first time, and events of one moment share a place.
        moments = events.lateness
        if events.first_time is not None and not include_seen:
            moments = np.fmin(moments, events.first_time)
        _, ranks, ties = np.unique(moments, return_inverse=True, return_counts=True)
        places = (ties.cumsum() - ties)[ranks] / len(events)

        def past(now: float) -> Floats:
            users, ages = events.source[places < now], now - places[places < now]
            faded = [np.bincount(users, np.exp2(-ages / life), size) for life in _HALF_LIVES]
            return np.column_stack([*faded, faded[-1] > 0])

        def following(now: float) -> Ints:
            is_next = (places >= now) & (places < now + _HORIZON)
            return np.bincount(events.source[is_next], minlength=size)

        before, after = np.vstack([*map(past, _CUTOFFS)]), np.hstack([*map(following, _CUTOFFS)])
        expected = past(1) @ _poisson_weights(before, after)
    # Anyone may come back.
    expected += 1e-3 * (expected.mean() or 1)
    return expected / expected.mean()


def _poisson_weights(features: Floats, counts: Ints) -> Floats:
    """The likeliest weights of 0 or more, by expectation maximisation."""
    totals = features.sum(axis=0).clip(1e-9)
    features, counts, weights = features[counts > 0], counts[counts > 0], 1 / totals
    for _ in range(_ROUNDS):
        weights *= (counts / (features @ weights).clip(1e-300)) @ features / totals
    return weights


@dataclass(frozen=True, eq=False)
class Audiences:
    """`model`'s scores must be the logits of a user's next item, as `blend`'s are."""

    model: Recommender
    related: Related
    include_seen: bool
    # By user: their scores, and their `rivals`.
    _kept: dict[int, tuple[Floats, float]] = field(default_factory=dict)

    def of(self, item: int, top: int, allowed: Bools | None = None) -> Audience:
        network, users = self.model.view.network, self._shortlist(item, top, allowed)
        liking, rivals = self._chances(users, item)
        activity = _ACTIVITY_WEIGHT * np.log(self._activity[users])
        found = Audience(users, liking, rivals - self._typical_rivals, activity)
        keys = network.items.keys[[item]], network.users.keys[users]
        best = top_k(found.scores[None], top, *keys).listed()[0]
        return Audience._make(column[best] for column in found)

    def _chances(self, users: Ints, item: int) -> Floats:
        """A row of `liking` and a row of `rivals`, with a column a user."""
        model, kept = self.model, self._kept.copy()
        found = {user: (kept[user][0][item], kept[user][1]) for user in users if user in kept}

        def score(block: UserBatch) -> None:
            scores = np.ascontiguousarray(model.scores(block))
            scores[block.excluded(self.include_seen).nonzero()] = -np.inf
            scores[:, ~model.view.known_items] = -np.inf
            for user, row, rivals in zip(block.users, scores, -logsumexp(scores, 1), strict=True):
                found[user] = row[item], rivals
                if self._is_most_active[user]:
                    self._kept[user] = row.copy(), rivals

        if len(new := np.setdiff1d(users, list(found))):
            in_threads(score, UserBatch(model.view, new).blocks(model.block_users), "Scoring users")
        return np.array([found[user] for user in users], float).reshape(-1, 2).T

    def _shortlist(self, item: int, top: int, allowed: Bools | None) -> Ints:
        """Those who may be told, by their activity and by how like the item their own ones are."""
        view, step = self.model.view, self.model.block_users
        likeness = sum((share.values for share in self.related.similar(item)), np.zeros(1)) ** 2
        likeness[item] = 1
        sizes = np.diff(view.interactions.indptr).clip(1)
        rough = self._activity * (view.interactions @ likeness / sizes + likeness.mean())
        rough[self._excluded[[item]].indices] = -np.inf
        if allowed is not None:
            rough[~allowed] = -np.inf
        size = np.clip(_SHORTLIST_GROWTH * top * len(rough) ** 0.5 // step * step, *SHORTLIST_SIZES)
        keys = view.network.items.keys[[item]], view.network.users.keys
        return top_k(rough[None], max(int(size), _SHORTLIST_A_USER * top), *keys).listed()[0]

    @cached_property
    def _activity(self) -> Floats:
        return expected_activity(self.model.view, self.include_seen)

    @cached_property
    def _is_most_active(self) -> Bools:
        places = (-self._activity).argsort().argsort()
        return places < _KEPT_SCORES // len(self.model.view.network.items)

    @cached_property
    def _excluded(self) -> csr_array:
        """Items by users."""
        everyone = UserBatch(self.model.view, np.arange(len(self._activity)))
        return everyone.excluded(self.include_seen).astype(bool).T.tocsr()

    @cached_property
    def _typical_rivals(self) -> float:
        rivals = self._chances(np.linspace(0, len(self._activity) - 1, _SAMPLE, dtype=int), 0)[1]
        return np.median(rivals[np.isfinite(rivals)]) if np.isfinite(rivals).any() else 0
