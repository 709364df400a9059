"""What an item's page asks: which items go with it, and whom to tell about it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hinkit.api.ids import Ids, allowed_items, as_id, item_number
from hinkit.api.lists import Answer
from hinkit.api.project import Project
from hinkit.api.recommending import Sizes
from hinkit.api.sentences import explainer_of
from hinkit.api.training import current_recommender
from hinkit.explain.item_reasons import related_item
from hinkit.models.attributes import passing
from hinkit.models.base import Part
from hinkit.models.related import Related
from hinkit.models.rules import Rules
from hinkit.models.user_batch import UserBatch
from hinkit.network.view import View
from hinkit.ranking.topk import top_k
from hinkit.runtime.progress import log


def similar(
    project: Project,
    item: str | int,
    *,
    together: bool = False,
    top: int = 10,
    reasons: int = 3,
    allow: Ids | None = None,
    deny: Ids | None = None,
    where: str | Sequence[str] | None = None,
    per: Mapping[str, int] | None = None,
    ignore_unknown: bool = False,
) -> Answer:
    """List the items that are like an item, by their attributes and their users.

    Args:
        item: The item's id.
        together: List those that share its baskets instead.
        top: At most this many items.
        reasons: Reasons for each item.
        allow: List only these items: ids, or a file of them as a `Path`.
        deny: Never list these items, given likewise.
        where: Tests that an item must pass, such as "Brand == Acme" or "price < 20".
        per: The most items that may share an attribute, as in `{"Brand": 2}`.
        ignore_unknown: Leave out unknown ids in `allow` and `deny`, and report them.

    Returns:
        The items, the best first. Each has None for its `user`.

    Raises:
        InputError: An id or an attribute is unknown, or `together` finds no baskets.
    """
    view, sizes = project.view, Sizes.build({"top": top, "reasons": reasons})
    anchor, keys = item_number(view.network, item), view.network.items.keys
    unknown: list[str] | None = [] if ignore_unknown else None
    rules = Rules.parse(view, where, per, allowed_items(view.network, allow, deny, unknown))
    related = _related(project, view)
    shares = related.together(anchor) if together else related.similar(anchor)
    scores = np.sum([share.values for share in shares], axis=0)
    scores[(scores <= 0) | (rules.allowed is not None and ~rules.allowed)] = -np.inf
    lists = top_k(scores[None], len(keys) if rules.per else sizes.top, keys[[anchor]], keys)
    (listed,) = (rules.capped(lists, sizes.top) if rules.per else lists).listed()
    if not len(listed):
        common = "a basket" if together else "a user or an attribute"
        log.info(f"No {'allowed ' * bool(rules.tests)}item shares {common} with {as_id(item)!r}.")
    explainer = explainer_of(project, view)
    records = [
        related_item(explainer, anchor, other, rank, shares, sizes.reasons)
        for rank, other in enumerate(listed.tolist(), 1)
    ]
    answer, name = Answer.of(view, records, unknown), explainer.phrases.title(anchor)
    answer.heading = f"In baskets with {name}" if together else f"Like {name}"
    return answer


def audience(
    project: Project,
    item: str | int,
    *,
    top: int = 10,
    reasons: int = 3,
    include_seen: bool = False,
    where: str | Sequence[str] | None = None,
) -> Answer:
    """List the users who are likeliest to choose an item next. `blend` is trained on first use.

    Args:
        item: The item's id. It need not have any users yet.
        top: At most this many users.
        reasons: Reasons for each user.
        include_seen: Also rank the users who have the item, to find repeats.
        where: Tests that a user must pass, such as "Country == France".

    Returns:
        A record for each user, the likeliest first. Their scores can be compared.

    Raises:
        InputError: The id or an attribute is unknown.
    """
    from hinkit.models.audience import Audiences

    view, sizes = project.view, Sizes.build({"top": top, "reasons": reasons})
    wanted, related = item_number(view.network, item), _related(project, view)
    allowed = np.ones(len(view.network.users), bool)
    for passes in passing(view, view.schema.user, where).values():
        allowed &= passes
    model = current_recommender(project, view, "blend", include_seen=include_seen)
    make = partial(Audiences, model, related, include_seen)
    audiences = project.cached(view, ("audiences", include_seen), model, make)
    found = audiences.of(wanted, sizes.top, allowed)
    if not len(found.users):
        log.info(f"Nobody is left to tell about {as_id(item)!r}.")
        return Answer()
    explainer, items, records = explainer_of(project, view), np.array([wanted]), []
    parts: list[list[Part]] = []
    for block in UserBatch(view, found.users).blocks(model.block_users):
        asked = [items] * len(block)
        parts += model.parts_by_user(block, asked) if sizes.reasons else [[] for _ in asked]
    for own, share in zip(parts, found.activity[:, None], strict=True):
        own.append(Part(share, label="activity"))
    told = UserBatch(view, found.users), [items] * len(parts), found.scores[:, None], parts
    for rank, record in enumerate(explainer.recommendations(*told, sizes.reasons), 1):
        records.append(replace(record, rank=rank))
    answer = Answer.of(view, records)
    answer.heading, answer.ranks_users = f"For {explainer.phrases.title(wanted)}", True
    return answer


def _related(project: Project, view: View) -> Related:
    return project.cached(view, "related", None, lambda: Related(view))
