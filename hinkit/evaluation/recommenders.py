"""Fitting recommenders on one training view, and measuring them side by side."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from hinkit.arrays import Bools, Floats, Ints
from hinkit.evaluation.contributions import contributions
from hinkit.evaluation.results import Evaluation
from hinkit.evaluation.significance import estimate, paired_tests
from hinkit.evaluation.trial import Trial
from hinkit.models.base import Engines, Recommender, without_database
from hinkit.models.fitting import fit_model, restore_model, tuned_settings
from hinkit.network.schema import Step
from hinkit.network.view import View
from hinkit.parallel import Workers
from hinkit.progress import log

_ACTIVITY_GROUPS = 4


@dataclass(frozen=True)
class Entry:
    """A model, and what its row is called."""

    label: str
    model: str
    settings: Mapping[str, Any]
    engines: Engines = without_database

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's workers cannot reach the workspace's database."""
        return Entry, (self.label, self.model, self.settings)


@dataclass(frozen=True)
class _Outcome:
    row: dict[str, Any]
    by_user: dict[str, Floats]
    terms: list[dict[str, Any]]


def compare(
    entries: Sequence[Entry],
    trial: Trial,
    protocol: dict[str, Any],
    workers: Workers,
    with_terms: bool = False,
) -> Evaluation:
    for entry in entries:
        # A bad setting, or a model that cannot fit, is refused before any work is done.
        _check(entry, trial.split.train, workers)
    view, outcomes = trial.split.train, {}
    with workers.sharing(view, trial) as workers:
        # Threads fit a model only when it is asked for. A cluster fits several ahead.
        fits = workers.map(partial(_fit, view), entries, alone=True)
        for entry in entries:
            log.info(f"Fitting and testing {entry.label}.")
            outcomes[entry.label] = _test(entry.label, *next(fits), trial, workers, with_terms)
    values = {label: outcome.by_user for label, outcome in outcomes.items()}
    return Evaluation(
        protocol,
        pd.DataFrame([outcome.row for outcome in outcomes.values()]),
        _intervals(values),
        paired_tests(values),
        _by_activity(values, trial),
        pd.DataFrame([row for outcome in outcomes.values() for row in outcome.terms]),
    )


def _check(entry: Entry, view: View, workers: Workers) -> None:
    model = restore_model(entry.model, view, entry.settings, {})
    if workers.are_local:
        model.require_room()


def _fit(view: View, entry: Entry) -> tuple[Recommender, float]:
    start = time.perf_counter()
    model = fit_model(entry.model, view, entry.settings, entry.engines)
    return model, time.perf_counter() - start


def _test(
    label: str,
    model: Recommender,
    fit_seconds: float,
    trial: Trial,
    workers: Workers,
    with_terms: bool,
) -> _Outcome:
    """Only figures leave here, so that one model at a time is in memory."""
    if model.note and trial.negatives is None:
        log.info(model.note)
    with workers.sharing(model) as workers:
        start = time.perf_counter()
        lists = trial.lists(model, workers)
        rank_seconds = time.perf_counter() - start
        terms: list[dict[str, Any]] = []
        if with_terms:
            (terms,) = workers.map(partial(contributions, model), [trial], alone=True)
    by_user, name = trial.measure(lists, trial.split.users), {"model": label}
    row = {
        **name,
        **{metric: float(values.mean()) for metric, values in by_user.items()},
        **trial.coverage(lists),
        "fit_seconds": fit_seconds,
        "rank_seconds": rank_seconds,
        "settings": model.settings.as_dict(),
        "tuned": tuned_settings(model),
    }
    return _Outcome(row, by_user, [name | term for term in terms])


def _intervals(values: Mapping[str, Mapping[str, Floats]]) -> pd.DataFrame:
    rows = [
        (model, metric, *np.clip(estimate(by_user)[:3], 0, 1))
        for model, metrics in values.items()
        for metric, by_user in metrics.items()
    ]
    return pd.DataFrame(rows, columns=["model", "metric", "mean", "low", "high"])


def _by_activity(values: Mapping[str, Mapping[str, Floats]], trial: Trial) -> pd.DataFrame:
    train = trial.split.train
    sizes = train.degrees(Step(train.schema.target))[trial.split.users]
    rows = [
        {"model": model, "history_from": sizes[group].min(), "history_to": sizes[group].max()}
        | {"users": group.sum()}
        | {metric: by_user[group].mean() for metric, by_user in metrics.items()}
        for model, metrics in values.items()
        for group in _groups(sizes)
    ]
    return pd.DataFrame(rows)


def _groups(sizes: Ints) -> Iterator[Bools]:
    """Users with no history, then the rest in quarters. Equal sizes stay in one group."""
    shares = np.arange(1, _ACTIVITY_GROUPS) / _ACTIVITY_GROUPS
    limits = np.quantile(sizes[sizes > 0] if sizes.any() else sizes, shares, method="lower")
    numbers = np.searchsorted([0, *limits], sizes)
    return (numbers == number for number in np.unique(numbers))
