"""Ranking items for many users, a bounded number at a time, and then having them explained."""

from collections import defaultdict
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from hinkit.explain.explainer import Explainer
from hinkit.explain.records import Recommendation, Recommendations
from hinkit.models.base import Recommender
from hinkit.models.rules import Rules
from hinkit.models.user_batch import UserBatch
from hinkit.network.metapath import MetaPath
from hinkit.network.view import View
from hinkit.ranking.topk import NO_ITEM
from hinkit.runtime.parallel import Workers, in_threads

if TYPE_CHECKING:
    from hinkit.api.list_files import Batch
    from hinkit.audit.reasons import StandIn

_BATCH_USERS = 128
_BATCH_ROWS = 2**16
_BATCH_REASONS = 2**12


class Answer(Recommendations):
    """A list of recommendations.

    Attributes:
        unknown: The ids of items that were left out, since the network lacks them.
        newcomers: The id of a user who is unknown, and so got a newcomer's list.
    """

    unknown: Sequence[str] = ()
    newcomers: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        view: View,
        records: list[Recommendation],
        unknown: list[str] | None = None,
        newcomers: list[str] | None = None,
    ) -> "Answer":
        answer = cls(record.from_network(view.network) for record in records)
        answer.unknown, answer.newcomers = list(dict.fromkeys(unknown or ())), newcomers or []
        return answer


class Listed(NamedTuple):
    """The rows for some `users`, of whom `served` got a list."""

    batch: "Batch"
    users: int
    served: int


@dataclass(frozen=True, eq=False)
class Lister:
    model: Recommender
    explainer: Explainer
    top: int
    reasons: int
    rules: Rules
    include_seen: bool
    stand_in: "StandIn | None" = None
    # Without the ids of what reasons cite and walk, which take time, `batches` are tables.
    with_ids: bool = True

    def records(self, users: UserBatch) -> list[Recommendation]:
        blocks = users.blocks(self.model.block_users) if len(users) else []
        return list(chain.from_iterable(in_threads(self._rank_and_explain, blocks, "Recommending")))

    def batches(self, users: UserBatch, workers: Workers) -> Generator[Listed, None, None]:
        """In the users' order. Their size does not depend on the workers, so nor do scores."""
        rows = _BATCH_REASONS // self.reasons if self.reasons else _BATCH_ROWS
        size = min(max(_BATCH_USERS, self.model.block_users), max(1, rows // self.top))
        with workers.sharing(users.view, self) as workers:
            yield from workers.map(self._batch, users.blocks(size) if len(users) else [])

    def _batch(self, users: UserBatch) -> Listed:
        from hinkit.api.list_files import explained_table, plain_table

        if self.reasons:
            records = self.records(users)
            batch = records if self.with_ids else explained_table(records, self.reasons)
            return Listed(batch, len(users), sum(record.rank == 1 for record in records))
        lists = self.rules.top(self.model, users, self.top, self.include_seen)
        served = int((lists.items[:, 0] != NO_ITEM).sum())
        return Listed(plain_table(users, lists), len(users), served)

    def _rank_and_explain(self, block: UserBatch) -> list[Recommendation]:
        model, rules = self.model, self.rules
        if self.reasons and not rules.per:
            lists, parts = model.top_and_parts(block, self.top, rules.allowed, self.include_seen)
        else:
            lists = rules.top(model, block, self.top, self.include_seen)
            parts = (
                model.parts_by_user(block, lists.listed()) if self.reasons else [[]] * len(block)
            )
        records = self.explainer.recommendations(
            block, lists.listed(), lists.scores, parts, self.reasons, False, self.with_ids
        )
        if self.stand_in is None:
            return records
        return self.stand_in.added_to(records, self.explainer, block, lists.listed(), self.reasons)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process has no workspace, so the translations that it needs go along."""
        paths = self.model.metapaths() if self.reasons else []
        known: dict[MetaPath, Mapping[MetaPath, float]] = defaultdict(dict)
        known.update((path, self.explainer.translations(path)) for path in paths)
        explainer = Explainer(self.model.view, known.__getitem__, self.explainer.templates)
        sizes = self.top, self.reasons
        rest = self.rules, self.include_seen, self.stand_in, self.with_ids
        return Lister, (self.model, explainer, *sizes, *rest)
