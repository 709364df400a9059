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
        history = audience.history
        scores = self.history_scores(history)
        if _is_blank(scores)[0]:
            return super().parts(audience, items)
        own = history.indices
        by_own = csr_array(self.history_shares(own, items).T, dtype=float)
        shape = len(items), history.shape[1]
        sources = csr_array((by_own.data, own[by_own.indices], by_own.indptr), shape=shape)
        shares = np.nan_to_num(scores[0, items].astype(float), neginf=0)
        return [Part(shares, self.path, self.label, sources)]


def _is_blank(scores: Floats) -> Bools:
    best = scores.max(axis=1, initial=-np.inf)
    return (best == 0) | (best == -np.inf)
