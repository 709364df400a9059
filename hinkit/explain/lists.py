"""A model's lists for many users, with or without reasons, a bounded number at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from hinkit.arrays import Bools
from hinkit.explain.explainer import Explainer
from hinkit.explain.records import Recommendation
from hinkit.models.audience import Audience
from hinkit.models.base import Part, Recommender
from hinkit.parallel import in_threads
from hinkit.ranking.topk import NO_ITEM, TopLists

if TYPE_CHECKING:
    from hinkit.explain.files import Batch

_BATCH_USERS = 2_048
_BATCH_ROWS = 2**19
_BATCH_REASONS = 2**15


@dataclass(frozen=True, eq=False)
class Lister:
    model: Recommender
    explainer: Explainer
    top: int
    reasons: int
    allowed: Bools | None
    include_seen: bool

    def records(self, audience: Audience) -> list[Recommendation]:
        blocks = audience.blocks(self.model.block_users) if len(audience) else []
        return list(chain.from_iterable(in_threads(self._explained, blocks, "Recommending")))

    def batches(self, audience: Audience) -> "Iterator[tuple[int, Batch, int]]":
        """Each batch, between the numbers of its users and of those who got a list."""
        from hinkit.explain.files import plain_table

        rows = _BATCH_REASONS // self.reasons if self.reasons else _BATCH_ROWS
        size = min(_BATCH_USERS, max(1, rows // self.top))
        for users in audience.blocks(size) if len(audience) else []:
            if self.reasons:
                records = self.records(users)
                yield len(users), records, sum(record.rank == 1 for record in records)
            else:
                lists = self._ranked(users)
                served = int((lists.items[:, 0] != NO_ITEM).sum())
                yield len(users), plain_table(users, lists), served

    def _ranked(self, audience: Audience) -> TopLists:
        return self.model.top(audience, self.top, self.allowed, self.include_seen)

    def _explained(self, block: Audience) -> list[Recommendation]:
        lists = self._ranked(block)
        items = [row[row != NO_ITEM] for row in lists.items]
        parts: list[list[Part]] = [[] for _ in items]
        if self.reasons:
            parts = self.model.parts_by_user(block, items)
        return [
            record
            for one, own, scores, own_parts in zip(
                block.blocks(1), items, lists.scores, parts, strict=True
            )
            for record in self.explainer.recommendations(
                one, own, scores[: len(own)], own_parts, self.reasons
            )
        ]
