"""Saying what counts for and against one item, and why a list does not hold it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hinkit.api.ids import Ids, allowed_items, item_number
from hinkit.api.project import Project
from hinkit.api.recommending import MAX_REASONS, Sizes, named_batch
from hinkit.api.sentences import explainer_of
from hinkit.api.stand_ins import stand_in_for
from hinkit.api.training import current_recommender
from hinkit.core.arrays import Ints
from hinkit.errors import InputError
from hinkit.explain.records import Explanation, Recommendation, WhyNot
from hinkit.explain.tracing import PAGE
from hinkit.explain.why_not import lacks
from hinkit.models.base import best_of
from hinkit.models.rules import Rules

# Of a longer list, so many items from its end are compared with the one that it lacks.
_MAX_COMPARED = 100


def explain(
    project: Project,
    user: str | int | None,
    item: str | int,
    *,
    items: Ids | None = None,
    top: int = 10,
    reasons: int = MAX_REASONS,
    model: str | None = None,
    path: str | None = None,
    include_seen: bool = False,
    allow: Ids | None = None,
    deny: Ids | None = None,
    where: str | Sequence[str] | None = None,
    per: Mapping[str, int] | None = None,
    ignore_unknown: bool = False,
    or_newcomer: bool = False,
    seed: int | None = None,
) -> Explanation:
    """Say what counts for and against any item, for one user, and why their list lacks it.

    Its first reasons are those that `recommend` gives with the same options.

    Args:
        user: The user's id, or None for a newcomer.
        item: The item's id.
        items: The current visit, oldest first. It follows the history of the user, if one is named.
        top: The length of the list.
        reasons: At most this many.
        model: A recommender, by name or as `module:Class`. By default `blend`.
        path: Alone, counts the walks of this meta-path. With `model`, it is that model's.
        include_seen: Explain for the list that may hold the user's own items.
        allow: The list holds only these items: ids, or a file of them as a `Path`.
        deny: It never holds these items, given likewise.
        where: Tests that its items pass, such as "Brand == Acme" or "price < 20".
        per: The most of its items that may share an attribute, as in `{"Brand": 2}`.
        ignore_unknown: Leave out unknown ids in `items`, `allow` and `deny`, and report them.
        or_newcomer: Take a user who is unknown for a newcomer.
        seed: The same seed gives the same result.

    Returns:
        The item's score, rank and reasons, and `why_not` if the list does not hold it.

    Raises:
        InputError: An id, a model or a meta-path is unknown.
    """
    view, sizes = project.view, Sizes.build({"top": top, "reasons": reasons})
    unknown: list[str] | None = [] if ignore_unknown else None
    newcomers: list[str] | None = [] if or_newcomer else None
    one = named_batch(view, user, items, unknown, newcomers)
    if len(one) != 1:
        raise InputError(f"{user!r} names {len(one)} users. Explain for one at a time.")
    wanted = item_number(view.network, item)
    rules = Rules.parse(view, where, per, allowed_items(view.network, allow, deny, unknown))
    recommender = current_recommender(project, view, model, path, seed, include_seen)
    size = len(view.network.items)
    scores = recommender.scores_for_top(one, size, None, True)
    lists = best_of(scores.copy(), one, size, None, include_seen)
    ranked = kept = lists.listed()[0]
    if rules.tests or rules.per:
        lists = best_of(scores.copy(), one, size, rules.allowed, include_seen)
        kept = rules.capped(lists, size).listed()[0]
    rank, listed, is_scored = _rank(wanted, kept), kept[: sizes.top], scores[0, wanted] > -np.inf
    explainer = explainer_of(project, view)
    stand_in = stand_in_for(project, recommender, include_seen) if sizes.reasons > 1 else None

    def in_full(asked: Ints) -> list[Recommendation]:
        own, parts = np.nan_to_num(scores[0, asked], neginf=0), recommender.parts(one, asked)
        records = explainer.recommendations(one, [asked], [own], [parts], MAX_REASONS, True)
        if stand_in:
            return stand_in.added_to(records, explainer, one, [asked], MAX_REASONS)
        return records

    # A sentence depends on those above it on its page.
    whole = in_full(kept[(rank - 1) // PAGE * PAGE : rank] if rank else np.array([wanted]))[-1]
    told = whole.reasons[: sizes.reasons] if is_scored else []
    remainder = whole.score - sum(reason.share or 0 for reason in told)
    record = Explanation(
        **vars(replace(whole, rank=rank, reasons=told, remainder=remainder)),
        unknown=list(dict.fromkeys(unknown or ())),
        newcomers=newcomers or [],
    )
    if wanted in listed:
        return record.from_network(view.network)

    first = max(len(listed) - _MAX_COMPARED, 0) // PAGE * PAGE
    others = in_full(listed[first:]) if len(listed) else []
    gap = others[-1].score - record.score if others and is_scored else None
    if (plain_rank := _rank(wanted, ranked)) is not None:
        rule = rules.broken_by(wanted, listed[np.isin(listed, ranked[:plain_rank])])
        note = f"By its score it ranks {plain_rank:,}. "
        note += rule or f"The list of {len(listed):,} ends at a score of {others[-1].score:.4g}."
    elif not is_scored:
        note = rule = "The model finds nothing to rank this item by."
    elif include_seen:
        note = rule = "The user returned this item or a filter left it out, so no list holds it."
    else:
        note = rule = "The user has seen this item, so no list holds it."
    # One that scores enough for the list lacks nothing.
    why_not = WhyNot(plain_rank, rule, gap, lacks(whole, others) if (gap or 0) >= 0 else [])
    return replace(record, note=note, why_not=why_not).from_network(view.network)


def _rank(item: int, ranked: Ints) -> int | None:
    places = np.flatnonzero(ranked == item)
    return int(places[0]) + 1 if len(places) else None
