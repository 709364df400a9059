"""The users on whom meta-paths are measured, and what a meta-path's lists give for them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Bools, Floats, Ints, Keys
from hinkit.network.splits import Split
from hinkit.ranking.metrics import find_hits
from hinkit.ranking.topk import NO_ITEM, top_k

FIDELITY_DEPTH = 10
ACCURACY_DEPTH = 100


class Lists(NamedTuple):
    """By meta-path and user: the first items, and which places hold a held-out item."""

    top: Ints
    hits: Bools

    @classmethod
    def empty(cls, paths: int, users: int) -> "Lists":
        top = np.full((paths, users, FIDELITY_DEPTH), NO_ITEM, np.int32)
        return cls(top, np.zeros((paths, users, ACCURACY_DEPTH), bool))


@dataclass(frozen=True, eq=False)
class UserSample:
    """One row a user."""

    users: Ints
    keys: Keys
    seen: csr_array
    held_out: csr_array
    item_keys: Keys
    # How many users these were drawn from.
    population: int
    _blocks: dict[range, "UserSample"] = field(default_factory=dict, init=False)

    @classmethod
    def draw(cls, split: Split, limit: int, seed: int) -> "UserSample":
        """Every user who has an edge, or a seeded sample of `limit` of them."""
        network = split.train.network
        users = np.flatnonzero(split.train.linked_nodes(network.schema.user))
        population = len(users)
        if population > limit:
            users = np.sort(np.random.default_rng(seed).choice(users, limit, replace=False))
        seen, held_out = split.train.seen[users], split.relevant[users]
        return cls(users, network.users.keys[users], seen, held_out, network.items.keys, population)

    def __len__(self) -> int:
        return len(self.users)

    def __getitem__(self, rows: slice) -> "UserSample":
        """Each is kept, since one set of meta-paths after another asks for it."""
        if (span := range(len(self))[rows]) not in self._blocks:
            parts = self.users[rows], self.keys[rows], self.seen[rows], self.held_out[rows]
            self._blocks[span] = UserSample(*parts, self.item_keys, self.population)
        return self._blocks[span]

    @cached_property
    def seen_cells(self) -> Ints:
        """In order, as places in a block of items by users."""
        users = np.arange(len(self)).repeat(np.diff(self.seen.indptr))
        return np.sort(self.seen.indices.astype(np.intp) * len(self) + users)

    @property
    def held_out_counts(self) -> Ints:
        return np.diff(self.held_out.indptr)

    @property
    def chance(self) -> Floats:
        """How likely each unseen item is to be in a user's top list, were it drawn at random."""
        unseen = len(self.item_keys) - np.diff(self.seen.indptr)
        return FIDELITY_DEPTH / np.maximum(unseen, FIDELITY_DEPTH)

    def rank(self, scores: Floats, top: Ints, hits: Bools) -> None:
        """Fill one meta-path's part of empty `Lists` with the unseen items that score highest."""
        best = top_k(scores, ACCURACY_DEPTH, self.keys, self.item_keys, self.seen).items
        top[:, : best.shape[1]] = best[:, :FIDELITY_DEPTH]
        hits[:] = find_hits(best, self.held_out, ACCURACY_DEPTH)
