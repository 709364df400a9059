"""What the models have in common whose score is a sum over the items in a user's history."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from hinkit.arrays import Bools, Floats, Ints
from hinkit.models.audience import Audience
from hinkit.models.base import Part
from hinkit.models.popular import Popular
from hinkit.network.metapath import MetaPath


class HistoryModel(Popular):
    """A user whose history says nothing about any item gets the popular ones."""

    label: ClassVar[str] = "model"
    path: MetaPath | None = None

    @abstractmethod
    def history_scores(self, history: csr_array) -> Floats:
        """The scores for each row of a matrix of users by items."""

    @abstractmethod
    def history_shares(self, own: Ints, items: Ints) -> Floats | csr_array:
        """`own` items by `items`: what each item of one history adds to each score."""

    def scores(self, audience: Audience) -> Floats:
        scores = self.history_scores(audience.history)
        if (blank := _is_blank(scores)).any():
            scores[blank] = self._users_per_item()
        return scores

    def parts(self, audience: Audience, items: Ints) -> list[Part]:
        return self.parts_by_user(audience, [items])[0]

    def parts_by_user(
        self, audience: Audience, items: list[Ints], with_sources: bool = True
    ) -> list[list[Part]]:
        history = audience.history
        scores, parts = self.history_scores(history), []
        for user, (is_blank, asked) in enumerate(zip(_is_blank(scores), items, strict=True)):
            if is_blank:
                parts.append(super().parts(audience, asked))
                continue
            own = history.indices[history.indptr[user] : history.indptr[user + 1]]
            shares = np.nan_to_num(scores[user, asked].astype(float), neginf=0)
            sources = self._sources(own, asked) if with_sources else None
            parts.append([Part(shares, self.path, self.label, sources)])
        return parts

    def _sources(self, own: Ints, items: Ints) -> csr_array:
        by_own = csr_array(self.history_shares(own, items).T, dtype=float)
        shape = len(items), len(self.view.network.items)
        return csr_array((by_own.data, own[by_own.indices], by_own.indptr), shape=shape)


def _is_blank(scores: Floats) -> Bools:
    best = scores.max(axis=1, initial=-np.inf)
    return (best == 0) | (best == -np.inf)
