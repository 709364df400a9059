"""Translators side by side, over the same test sources and several seeds."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from hinkit.evaluation.results import Evaluation
from hinkit.evaluation.significance import estimate, paired_tests

# By model and seed, the `source_scores` of the same sources.
Runs = Mapping[str, Mapping[int, pd.DataFrame]]


def compare_translators(runs: Runs, protocol: dict[str, Any]) -> Evaluation:
    """A source's score is its mean over the seeds. Intervals and tests are over the sources."""
    values, by_seed = {}, []
    for model, scores in runs.items():
        numbers = {
            seed: table.select_dtypes("number").reset_index(drop=True)
            for seed, table in scores.items()
        }
        means = pd.concat(numbers.values()).groupby(level=0).mean()
        values[model] = {metric: means[metric].to_numpy() for metric in means.columns}
        by_seed += [{"model": model, "seed": seed, **one.mean()} for seed, one in numbers.items()]
    intervals = pd.DataFrame(
        [
            (model, metric, *estimate(by_source)[:3])
            for model, metrics in values.items()
            for metric, by_source in metrics.items()
        ],
        columns=["model", "metric", "mean", "low", "high"],
    )
    results = pd.DataFrame(
        {"model": model, **dict(zip(rows["metric"], rows["mean"], strict=True))}
        for model, rows in intervals.groupby("model", sort=False)
    )
    return Evaluation(
        protocol, results, intervals, paired_tests(values), by_seed=pd.DataFrame(by_seed)
    )
