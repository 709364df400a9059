"""Fitting recommenders on one training view, and measuring them side by side."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hinkit.arrays import Bools, Floats, Ints
from hinkit.evaluation.contributions import contributions
from hinkit.evaluation.results import Evaluation
from hinkit.evaluation.significance import estimate, paired_tests
from hinkit.evaluation.trial import Trial
from hinkit.models.base import Engines, without_database
from hinkit.models.fitting import fit_model, restore_model, tuned_settings
from hinkit.network.schema import Step
from hinkit.progress import log

_ACTIVITY_GROUPS = 4


@dataclass(frozen=True)
class Entry:
    """A model, and what its row is called."""

    label: str
    model: str
    settings: Mapping[str, Any]
    engines: Engines = without_database


@dataclass(frozen=True)
class _Outcome:
    row: dict[str, Any]
    by_user: dict[str, Floats]
    terms: list[dict[str, Any]]


def compare(
    entries: Sequence[Entry], trial: Trial, protocol: dict[str, Any], with_terms: bool = False
) -> Evaluation:
    for entry in entries:
        # A bad setting, or a model that cannot fit, is refused before any work is done.
        restore_model(entry.model, trial.split.train, entry.settings, {})
    outcomes = {entry.label: _run(entry, trial, with_terms) for entry in entries}
    values = {label: outcome.by_user for label, outcome in outcomes.items()}
    return Evaluation(
        protocol,
        pd.DataFrame([outcome.row for outcome in outcomes.values()]),
        _intervals(values),
        paired_tests(values),
        _by_activity(values, trial),
        pd.DataFrame([row for outcome in outcomes.values() for row in outcome.terms]),
    )


def _run(entry: Entry, trial: Trial, with_terms: bool) -> _Outcome:
    """Only figures leave here, so that one model at a time is in memory."""
    log.info(f"Fitting and testing {entry.label}.")
    start = time.perf_counter()
    model = fit_model(entry.model, trial.split.train, entry.settings, entry.engines)
    if model.note and trial.negatives is None:
        log.info(model.note)
    fitted = time.perf_counter()
    lists = trial.lists(model)
    ranked = time.perf_counter()
    by_user, name = trial.measure(lists, trial.split.users), {"model": entry.label}
    row = {
        **name,
        **{metric: float(values.mean()) for metric, values in by_user.items()},
        **trial.coverage(lists),
        "fit_seconds": fitted - start,
        "rank_seconds": ranked - fitted,
        "settings": model.settings.as_dict(),
        "tuned": tuned_settings(model),
    }
    terms = contributions(model, trial) if with_terms else []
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
