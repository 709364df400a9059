"""Fitting recommenders on training views, and measuring them side by side."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from hinkit.core.arrays import Bools, Floats, Ints
from hinkit.evaluation.contributions import Effects, contributions, term_effects
from hinkit.evaluation.fairness import doubts
from hinkit.evaluation.given_lists import FixedLists, GivenLists
from hinkit.evaluation.new_items import new_item_cases, new_item_trial, new_items
from hinkit.evaluation.results import Evaluation
from hinkit.evaluation.significance import estimate, intervals, paired_tests
from hinkit.evaluation.trial import Trial
from hinkit.evaluation.variety import popularity, variety
from hinkit.models.base import Engines, Recommender, without_database
from hinkit.models.fitting import fit_model, restore_model, tuned_settings
from hinkit.network.schema import Step
from hinkit.network.view import View
from hinkit.ranking.topk import NO_ITEM
from hinkit.runtime.parallel import Workers
from hinkit.runtime.progress import log

_ACTIVITY_GROUPS = 4


@dataclass(frozen=True)
class Entry:
    """A model, and what its row is called. With `lists` it is those, and is not fitted."""

    label: str
    model: str
    settings: Mapping[str, Any]
    engines: Engines = without_database
    lists: GivenLists | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's workers cannot reach the workspace's database."""
        return Entry, (self.label, self.model, self.settings, without_database, self.lists)


@dataclass(frozen=True)
class _Outcome:
    """One model on one split. `cases` has a row for each user, with every metric."""

    cases: pd.DataFrame
    lists: Ints
    costs: dict[str, float]
    settings: dict[str, Any]
    effects: list[Effects]
    # Like `cases`, among the new items alone. It is empty if there are none to find.
    new_item_cases: list[pd.DataFrame]


def compare(
    entries: Sequence[Entry],
    trials: Sequence[Trial],
    protocol: dict[str, Any],
    workers: Workers,
    with_terms: bool = False,
) -> Evaluation:
    """Each trial has its own fit. A user who is in several counts once, with their mean."""
    for entry in entries:
        # A bad setting, or a model that cannot fit, is refused before any work is done.
        if not entry.lists:
            _check(entry, trials[0].split.train, workers)
    outcomes: dict[str, list[_Outcome]] = {entry.label: [] for entry in entries}
    with workers.sharing(*(trial.split.train for trial in trials), *trials) as workers:
        # Threads fit a model only when it is asked for. A cluster fits several ahead.
        fits = workers.map(_fit, product(trials, entries), alone=True)
        for (number, trial), entry in product(enumerate(trials, 1), entries):
            place = f" at cut-off {number} of {len(trials)}" if len(trials) > 1 else ""
            log.info(f"{'Testing' if entry.lists else 'Fitting and testing'} {entry.label}{place}.")
            outcomes[entry.label].append(_test(*next(fits), trial, workers, with_terms))
    cases = {label: pd.concat(one.cases for one in own) for label, own in outcomes.items()}
    values = {label: _by_user(own[~own["is_new"]]) for label, own in cases.items()}
    terms = [
        {"model": label} | row
        for label, own in outcomes.items()
        for row in contributions([effect for one in own for effect in one.effects])
    ]
    bounded = intervals(values)
    bounded[["low", "high"]] = bounded[["low", "high"]].clip(0, 1)
    warnings = [
        f"The lists {entry.label!r} may not be a fair rival. {doubt}"
        for entry in entries
        if entry.lists
        for doubt in doubts(entry.lists, outcomes[entry.label][0].lists, trials[0])
    ]
    return Evaluation(
        protocol | {"warnings": warnings},
        pd.DataFrame(_row(label, values[label], own, trials) for label, own in outcomes.items()),
        bounded,
        paired_tests(values),
        pd.DataFrame(row for label, own in cases.items() for row in _by_activity(label, own)),
        pd.DataFrame(terms),
        new_users=pd.DataFrame(
            {"model": label, **_means(own[own["is_new"]])}
            for label, own in cases.items()
            if own["is_new"].any()
        ),
        new_items=pd.DataFrame(_new_item_rows(outcomes, trials)),
    )


def _check(entry: Entry, view: View, workers: Workers) -> None:
    model = restore_model(entry.model, view, entry.settings, {})
    if workers.are_local:
        model.require_room()


def _fit(task: tuple[Trial, Entry]) -> tuple[Recommender, float]:
    split, entry, start = task[0].split, task[1], time.perf_counter()
    if entry.lists:
        return entry.lists.model(split.train), 0.0
    model = fit_model(entry.model, split.train, entry.settings, entry.engines, split.include_seen)
    return model, time.perf_counter() - start


def _test(
    model: Recommender, fit_seconds: float, trial: Trial, workers: Workers, with_terms: bool
) -> _Outcome:
    """Only figures leave here, so that one model at a time is in memory."""
    if model.note and trial.negatives is None:
        log.info(model.note)
    with workers.sharing(model) as workers:
        start = time.perf_counter()
        lists = trial.lists(model, workers)
        costs = {"fit_seconds": fit_seconds, "rank_seconds": time.perf_counter() - start}
        effects: list[Effects] = []
        # Outside lists have no terms, and say nothing of the items that they leave out.
        is_fitted = not isinstance(model, FixedLists)
        if with_terms and is_fitted:
            (effects,) = workers.map(partial(term_effects, model), [trial], alone=True)
        among_new = []
        if is_fitted and (narrowed := new_item_trial(trial)):
            among_new = list(workers.map(partial(new_item_cases, model), [narrowed], alone=True))
    split = trial.split
    sizes = split.train.degrees(Step(split.train.schema.target))[split.users]
    cases = pd.DataFrame(trial.measure(lists, split.users), split.users)
    cases = cases.assign(history=sizes, is_new=split.is_new)
    given = model.settings.as_dict() if is_fitted else {}
    settings = {"settings": given, "tuned": tuned_settings(model)}
    return _Outcome(cases, lists[~split.is_new], costs, settings, effects, among_new)


def _by_user(cases: pd.DataFrame) -> dict[str, Floats]:
    means = cases.filter(like="@").groupby(level=0).mean()
    return {metric: means[metric].to_numpy() for metric in means}


def _means(cases: pd.DataFrame) -> dict[str, Any]:
    means = {metric: float(values.mean()) for metric, values in _by_user(cases).items()}
    return {"users": cases.index.nunique(), **means}


def _row(
    label: str, by_user: dict[str, Floats], outcomes: list[_Outcome], trials: Sequence[Trial]
) -> dict[str, Any]:
    """The settings are those of the latest cut-off."""
    lists, depths = np.concatenate([one.lists for one in outcomes]), trials[0].depths
    items = len(trials[0].split.train.network.items)

    def mean(measure: Callable[[View, Ints], Floats], k: int) -> float:
        by_trial = zip(trials, outcomes, strict=True)
        values = [measure(trial.split.train, one.lists[:, :k]) for trial, one in by_trial]
        return estimate(np.concatenate(values)).mean

    return {
        "model": label,
        **{metric: float(values.mean()) for metric, values in by_user.items()},
        **{f"coverage@{k}": np.setdiff1d(lists[:, :k], NO_ITEM).size / items for k in depths},
        **{f"popularity@{k}": mean(popularity, k) for k in depths},
        **{f"variety@{k}": mean(variety, k) for k in depths},
        **{cost: sum(one.costs[cost] for one in outcomes) for cost in outcomes[0].costs},
        **outcomes[0].settings,
    }


def _new_item_rows(
    outcomes: Mapping[str, list[_Outcome]], trials: Sequence[Trial]
) -> Iterator[dict[str, Any]]:
    """An item that is new at several cut-offs counts once."""
    ranked = [new_items(trial.split.train) for trial in trials if new_item_trial(trial)]
    for label, own in outcomes.items():
        if cases := [frame for one in own for frame in one.new_item_cases]:
            items = int(np.any(ranked, axis=0).sum())
            yield {"model": label, "items": items, **_means(pd.concat(cases))}


def _by_activity(label: str, cases: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """A user's history is the one at the latest cut-off that tests them."""
    cases = cases[~cases["is_new"]]
    sizes = cases["history"].groupby(level=0).transform("first").to_numpy()
    for group in _groups(sizes):
        span = {"history_from": sizes[group].min(), "history_to": sizes[group].max()}
        yield {"model": label, **span, **_means(cases[group])}


def _groups(sizes: Ints) -> Iterator[Bools]:
    """Users with no history, then the rest in quarters. Equal sizes stay in one group."""
    shares = np.arange(1, _ACTIVITY_GROUPS) / _ACTIVITY_GROUPS
    limits = np.quantile(sizes[sizes > 0] if sizes.any() else sizes, shares, method="lower")
    numbers = np.searchsorted([0, *limits], sizes)
    return (numbers == number for number in np.unique(numbers))
