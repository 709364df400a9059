"""What the models have in common whose score is a sum over the items in a user's history."""

from abc import abstractmethod
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Bools, Floats, Ints
from hinkit.models.base import Part
from hinkit.models.decay import NO_DECAY, decayed, decayed_history, half_life_axis
from hinkit.models.popular import Popular
from hinkit.models.tuning import Axis, pinned
from hinkit.models.user_batch import UserBatch
from hinkit.network.metapath import MetaPath
from hinkit.network.view import View
from hinkit.settings import NonNegative, SeededSettings

# These scores take so little time that on fewer of them most would go to Python.
_BLOCK_CELLS = 2**20


class HistoryModel(Popular):
    """A user whose history says nothing about any item gets the popular ones."""

    label: ClassVar[str] = "model"
    path: MetaPath | None = None

    def __init__(self, view: View, settings: Any) -> None:
        super().__init__(view, settings)
        self.block_users = 2 ** int(np.log2(_BLOCK_CELLS / len(view.network.items)).clip(5, 9))

    @abstractmethod
    def history_scores(self, history: csr_array) -> Floats:
        """The scores for each row of a matrix of users by items."""

    @abstractmethod
    def history_shares(self, own: Ints, items: Ints) -> Floats | csr_array:
        """`own` items by `items`: what each item of one history adds to each score."""

    def history(self, batch: UserBatch) -> csr_array:
        return batch.history

    def scores(self, batch: UserBatch) -> Floats:
        scores = self.history_scores(self.history(batch))
        if (blank := _is_blank(scores)).any():
            scores[blank] = self.popularity
        return scores

    def parts(self, batch: UserBatch, items: Ints) -> list[Part]:
        return self.parts_by_user(batch, [items])[0]

    def parts_by_user(
        self, batch: UserBatch, items: list[Ints], with_sources: bool = True
    ) -> list[list[Part]]:
        history = self.history(batch)
        scores, parts = self.history_scores(history), []
        for user, (is_blank, asked) in enumerate(zip(_is_blank(scores), items, strict=True)):
            if is_blank:
                parts.append(super().parts(batch, asked))
                continue
            own = slice(history.indptr[user], history.indptr[user + 1])
            shares = np.nan_to_num(scores[user, asked].astype(float), neginf=0)
            sources = (
                self._sources(history.indices[own], history.data[own], asked)
                if with_sources
                else None
            )
            parts.append([Part(shares, self.path, self.label, sources)])
        return parts

    def _sources(self, own: Ints, weights: Floats, items: Ints) -> csr_array:
        by_own = csr_array(self.history_shares(own, items).T, dtype=float)
        shape = len(items), len(self.view.network.items)
        shares = by_own.data * weights[by_own.indices]
        return csr_array((shares, own[by_own.indices], by_own.indptr), shape=shape)


class FadingSettings(SeededSettings, frozen=True):
    # Of the interactions that items are compared by. 0 is no decay.
    half_life: NonNegative | None = None
    # Of the user's own items. It is `half_life` if only that is set.
    history_half_life: NonNegative | None = None


class FadingHistoryModel(HistoryModel):
    """Its `fit` chooses both half-lives."""

    def fading_axes(self) -> dict[str, Axis]:
        given, axis = self.settings, half_life_axis(self.view)
        if given.half_life is not None:
            axis = Axis.fixed(given.half_life)
        # The history's comes first, since trying it needs no new fit.
        return pinned({"history_half_life": axis, "half_life": axis}, given)

    def history(self, batch: UserBatch) -> csr_array:
        return decayed_history(batch, self._half_life("history_half_life"))

    @cached_property
    def popularity(self) -> Floats:
        return decayed(self.view, self._half_life("half_life")).sum(axis=0)

    def _half_life(self, name: str) -> float:
        """A model in a workspace of format 1 has none."""
        return float(self.learned.get(name, NO_DECAY))


def _is_blank(scores: Floats) -> Bools:
    best = scores.max(axis=1, initial=-np.inf)
    return (best == 0) | (best == -np.inf)
