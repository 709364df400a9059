"""Recommending, and saying why."""

import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec

from hinkit.api.ids import Ids, allowed_items, batch_of
from hinkit.api.lists import Answer, Lister
from hinkit.api.project import Project
from hinkit.api.sentences import explainer_of
from hinkit.api.stand_ins import stand_in_for
from hinkit.api.training import current_recommender
from hinkit.cluster.opening import open_workers
from hinkit.errors import InputError
from hinkit.models.rules import Rules
from hinkit.models.user_batch import UserBatch
from hinkit.network.columns import UNKNOWN
from hinkit.network.view import View
from hinkit.runtime.progress import log, progress
from hinkit.settings import Count, Settings
from hinkit.workspace.atomic import output_path, replacing_at_end

if TYPE_CHECKING:
    from hinkit.api.results import Written

MAX_REASONS = 100


class Sizes(Settings, frozen=True):
    top: Count = 10
    reasons: Annotated[int, msgspec.Meta(ge=0, le=MAX_REASONS)] = 3


def recommend(
    project: Project,
    users: Ids | None = None,
    *,
    items: Ids | None = None,
    top: int = 10,
    reasons: int = 3,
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
) -> Answer:
    """Recommend items, each with its reasons. The model is trained on first use.

    Args:
        users: One id or several, or a file of them as a `Path`.
        items: The current visit, oldest first. It follows the history of the user, if one is named.
        top: Items for each user.
        reasons: Reasons for each item.
        model: A recommender, by name or as `module:Class`. By default `blend`.
        path: Alone, counts the walks of this meta-path. With `model`, it is that model's.
        include_seen: Also rank the items that the user has, to find repeats.
        allow: Recommend only these items: ids, or a file of them as a `Path`.
        deny: Never recommend these items, given likewise.
        where: Tests that an item must pass, such as "Brand == Acme" or "price < 20".
        per: The most items in a list that may share an attribute, as in `{"Brand": 2}`.
        ignore_unknown: Leave out unknown ids in `items`, `allow` and `deny`, and report them.
        or_newcomer: Give a user who is unknown a newcomer's list.
        seed: The same seed gives the same result.

    Returns:
        Each user's items, the best first. Its `unknown` and `newcomers` list the ids not found.

    Raises:
        InputError: An id, a model or a meta-path is unknown.
    """
    view = project.view
    unknown: list[str] | None = [] if ignore_unknown else None
    newcomers: list[str] | None = [] if or_newcomer else None
    batch = named_batch(view, users, items, unknown, newcomers)
    rules = Rules.parse(view, where, per, allowed_items(view.network, allow, deny, unknown))
    lister = lister_of(project, rules, top, reasons, model, path, include_seen, seed)
    records = lister.records(batch)
    listed = {record.user for record in records}
    if len(listed) < len(batch):
        is_new = batch.users[0] == UNKNOWN
        asked = [None] if is_new else view.network.users.ids_of(batch.users)
        empty = [user for user in asked if user not in listed]
        whom = ", ".join(map(repr, empty[:3])) + (" and others" if len(empty) > 3 else "")
        log.info(
            f"Nothing to recommend to {'the newcomer' if is_new else whom}: the model "
            f"ranks no {'allowed ' * (rules.allowed is not None)}item"
            f"{'' if include_seen else ' that they do not have already'}."
        )
    return Answer.of(view, records, unknown, newcomers)


def recommend_all(
    project: Project,
    out: str | Path,
    users: Ids | None = None,
    *,
    items: Ids | None = None,
    top: int = 10,
    reasons: int = 0,
    model: str | None = None,
    path: str | None = None,
    include_seen: bool = False,
    allow: Ids | None = None,
    deny: Ids | None = None,
    where: str | Sequence[str] | None = None,
    per: Mapping[str, int] | None = None,
    ignore_unknown: bool = False,
    seed: int | None = None,
    scheduler: str | None = None,
) -> "Written":
    """Stream every user's list to a file, which is replaced only once it is complete.

    Args:
        out: A .csv, .parquet or .jsonl file.
        users: Only these, given as for `recommend`.
        items: The current visit, oldest first. It follows the history of the user, if one is named.
        top: Items for each user.
        reasons: Reasons for each item.
        model: A recommender, by name or as `module:Class`. By default `blend`.
        path: Alone, counts the walks of this meta-path. With `model`, it is that model's.
        include_seen: Also rank the items that the user has, to find repeats.
        allow: Recommend only these items: ids, or a file of them as a `Path`.
        deny: Never recommend these items, given likewise.
        where: Tests that an item must pass, such as "Brand == Acme" or "price < 20".
        per: The most items in a list that may share an attribute, as in `{"Brand": 2}`.
        ignore_unknown: Leave out unknown ids in `items`, `allow` and `deny`, and report them.
        seed: The same seed gives the same result.
        scheduler: The address of a Dask cluster to run on.

    Returns:
        How many rows were written, and for how many users.

    Raises:
        InputError: An id, a model or a meta-path is unknown.
    """
    from hinkit.api.list_files import ENDINGS, Forecast, batch_writer
    from hinkit.api.results import Written

    file, view, start = output_path(out, *ENDINGS), project.view, time.perf_counter()
    unknown: list[str] | None = [] if ignore_unknown else None
    batch = batch_of(view, users, items, unknown)
    rules = Rules.parse(view, where, per, allowed_items(view.network, allow, deny, unknown))
    rows = served = 0
    with open_workers(scheduler) as workers:
        lister = lister_of(project, rules, top, reasons, model, path, include_seen, seed)
        lister = replace(lister, with_ids=file.suffix.lower() == ".jsonl")
        forecast = Forecast(len(batch), lister.top)
        with (
            replacing_at_end(file) as scratch,
            batch_writer(scratch, lister.reasons) as write,
            progress("Recommending", len(batch)) as advance,
            closing(lister.batches(batch, workers)) as batches,
        ):
            for listed in batches:
                write(listed.batch)
                rows, served = rows + len(listed.batch), served + listed.served
                forecast.advance(listed.users)
                advance(listed.users)
    seconds = time.perf_counter() - start
    return Written(str(file), rows, len(batch), len(batch) - served, seconds, unknown or [])


def lister_of(
    project: Project,
    rules: Rules,
    top: int,
    reasons: int,
    model: str | None,
    path: str | None,
    include_seen: bool,
    seed: int | None,
) -> Lister:
    view, sizes = rules.view, Sizes.build({"top": top, "reasons": reasons})
    recommender = current_recommender(project, view, model, path, seed, include_seen)
    explainer = explainer_of(project, view)
    if recommender.note:
        log.info(recommender.note)
    limit = min(sizes.top, len(view.network.items))
    # The model's own reason takes the first place.
    stand_in = stand_in_for(project, recommender, include_seen) if sizes.reasons > 1 else None
    return Lister(recommender, explainer, limit, sizes.reasons, rules, include_seen, stand_in)


def named_batch(
    view: View,
    users: Ids | None,
    items: Ids | None,
    unknown: list[str] | None = None,
    newcomers: list[str] | None = None,
) -> UserBatch:
    if users is None and items is None:
        raise InputError("Name a user, or give a visit with --items, or both.")
    return batch_of(view, users, items, unknown, newcomers)
