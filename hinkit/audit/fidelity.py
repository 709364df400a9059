"""How much of each user's list a stand-in finds."""

import numpy as np

from hinkit.audit.terms import Source
from hinkit.core.arrays import Floats, Ints
from hinkit.models.base import best_of
from hinkit.models.user_batch import UserBatch
from hinkit.network.columns import Pairs
from hinkit.ranking.topk import NO_ITEM


def fidelity(scores: Floats, block: UserBatch, lists: Ints, include_seen: bool) -> Floats:
    """Against a short list, the stand-in's is cut as short. It may overwrite the `scores`."""
    own, is_listed = (
        best_of(scores, block, lists.shape[1], None, include_seen).items,
        lists != NO_ITEM,
    )
    rows, places = np.nonzero(is_listed & (own != NO_ITEM))
    is_found = Pairs(rows, own[rows, places]).isin(Pairs(is_listed.nonzero()[0], lists[is_listed]))
    return np.bincount(rows, is_found, len(lists)) / is_listed.sum(axis=1)


def as_scores(source: Source, values: Floats) -> Floats:
    """A term on its own. A meta-path ranks no item that it does not reach."""
    return values if isinstance(source, str) else np.where(values > 0, values, -np.inf)
