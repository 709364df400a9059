"""What every recommender is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array

from hinkit.arrays import Bools, Floats, Ints, NamedArrays
from hinkit.models.audience import Audience
from hinkit.network.metapath import MetaPath
from hinkit.network.view import View
from hinkit.parallel import in_threads
from hinkit.ranking.topk import TopLists, top_k
from hinkit.settings import SeededSettings


@dataclass(frozen=True, eq=False)
class Part:
    """One source of a user's scores, with its signed share of each item that was asked about."""

    shares: Floats
    # The meta-path whose walks are the evidence, or None for a term that is no meta-path.
    path: MetaPath | None = None
    # What such a term is: "popularity", "trend", "standing", "ridge", "factors", or any words.
    label: str = "model"
    # Items by the nodes one step from the user: how much each of the user's own edges counts for
    # each item. It has one row if that is the same for all, and is None if degree alone decides.
    sources: csr_array | None = None


class Recommender(ABC):
    """A model of one view. All that it learns goes in `learned`, which is what is saved."""

    Settings: ClassVar[type[SeededSettings]] = SeededSettings
    # How many users `scores` is asked about at a time.
    block_users: int = 32

    def __init__(self, view: View, settings: Any) -> None:
        self.view = view
        self.settings = settings
        self.learned: NamedArrays = {}

    def fit(self) -> NamedArrays:
        """Learn from `self.view`, and return the arrays that become `learned`."""
        return {}

    @abstractmethod
    def scores(self, audience: Audience) -> Floats:
        """A new array with a row a user and a column an item; -inf leaves an item unranked.

        Several threads may call this at once.
        """

    def parts(self, audience: Audience, items: Ints) -> list[Part]:
        """Split one user's scores of `items` into parts that sum to them, or to 0 if unranked."""
        scores = self.scores(audience)[0, items]
        return [Part(np.where(scores > -np.inf, scores, 0))]

    def parts_by_user(
        self, audience: Audience, items: list[Ints], with_sources: bool = True
    ) -> list[list[Part]]:
        """`parts` for each user and their own items.

        Override it if users can share work, or if time is saved when `sources` are not wanted.
        """
        return [self.parts(one, own) for one, own in zip(audience.blocks(1), items, strict=True)]

    def top(
        self, audience: Audience, k: int, allowed: Bools | None = None, include_seen: bool = False
    ) -> TopLists:
        """Each user's best `k` items, among those that `allowed` marks."""

        def rank(block: Audience) -> TopLists:
            scores = self.scores(block)
            if allowed is not None:
                scores[:, ~allowed] = -np.inf
            excluded = None if include_seen else block.seen
            return top_k(scores, k, block.keys, self.view.network.items.keys, excluded)

        lists = in_threads(rank, audience.blocks(self.block_users), "Recommending")
        return TopLists(*(np.concatenate(column) for column in zip(*lists, strict=True)))
