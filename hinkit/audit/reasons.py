"""True reasons for another model's items, from the mixture that stands in for it."""

from dataclasses import dataclass, replace

import numpy as np

from hinkit.audit.mixture import Mixture
from hinkit.core.arrays import Ints
from hinkit.explain.explainer import Explainer
from hinkit.explain.reasons import Reason
from hinkit.explain.records import Recommendation
from hinkit.models.base import Part
from hinkit.models.user_batch import UserBatch


@dataclass(frozen=True, eq=False)
class StandIn:
    mixture: Mixture

    def reasons(
        self, explainer: Explainer, block: UserBatch, items: list[Ints], limit: int
    ) -> list[list[Reason]]:
        """For each user's items in turn. Each item has one at least, and none has a share."""
        fidelity = float(self.mixture.learned["fidelity"])
        parts = list(map(_told, self.mixture.parts_by_user(block, items)))
        scores = [np.zeros(len(own)) for own in items]
        return [
            [
                replace(reason, share=None, stand_in=True, fidelity=fidelity)
                for reason in record.reasons
            ]
            for record in explainer.recommendations(block, items, scores, parts, limit)
        ]

    def added_to(
        self,
        records: list[Recommendation],
        explainer: Explainer,
        block: UserBatch,
        items: list[Ints],
        limit: int,
    ) -> list[Recommendation]:
        """The model's own reasons stay first, since they carry its score."""
        added = []
        for record, more in zip(records, self.reasons(explainer, block, items, limit), strict=True):
            told = {reason.sentence for reason in record.reasons}
            more = [reason for reason in more if told and reason.sentence not in told]
            added.append(replace(record, reasons=[*record.reasons, *more][:limit]))
        return added


def _told(parts: list[Part]) -> list[Part]:
    """The meta-paths that count for an item, and its popularity if that does or none of them."""
    told = [replace(part, shares=part.shares.clip(0)) for part in parts if part.path]
    nothing = np.zeros(len(parts[0].shares))
    popularity = sum((part.shares for part in parts if not part.path), nothing).clip(0)
    has_walk = sum((part.shares for part in told), nothing) > 0
    return [*told, Part(np.where(has_walk, popularity, 1), label="popularity")]
