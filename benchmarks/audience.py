"""NDCG@10 of `audience`, on who chose each item after the cut-off, against the most active users.

    python -m benchmarks.audience [TASK...]

Up to 400 items are drawn. The most active users have their best half-life on an earlier cut-off.
"""

import sys
from collections.abc import Callable

import numpy as np

from benchmarks.accuracy import TASKS
from benchmarks.harness import scratch_workspace
from hinkit.cli.output import print_table
from hinkit.core.arrays import Floats, Ints
from hinkit.evaluation.significance import estimate
from hinkit.models.audience import Audiences
from hinkit.models.decay import decayed, half_life_axis
from hinkit.models.fitting import fit_model
from hinkit.models.related import Related
from hinkit.network.splits import Split, evaluation_splits
from hinkit.ranking.metrics import METRICS, find_hits

NAMES = "online-retail", "online-retail-repeats", "hin-amazon", "hin-movielens"
ITEMS = 400


def gains(split: Split, users_for: Callable[[int], Ints]) -> Floats:
    buyers = split.only(split.known_users).relevant.T.tocsr()
    sold = np.flatnonzero(np.diff(buyers.indptr) * split.train.known_items)
    items = np.random.default_rng(0).permutation(sold)[:ITEMS]
    hits = find_hits(np.array([users_for(item) for item in items]), buyers[items], 10)
    return METRICS["ndcg"](hits, np.diff(buyers.indptr)[items])


def most_active(split: Split, half_life: float) -> Floats:
    view = split.train
    events = decayed(view, half_life, every_event=split.include_seen).sum(axis=1)
    order, owners = np.argsort(-events), view.excluded(split.include_seen).T.tocsr()
    return gains(split, lambda item: order[~np.isin(order, owners[[item]].indices)][:10])


def ours(split: Split) -> Floats:
    view, repeats = split.train, split.include_seen
    model = fit_model("blend", view, {}, include_seen=repeats)
    audiences = Audiences(model, Related(view), repeats)
    return gains(split, lambda item: audiences.of(item, 10).users)


def main(*names: str) -> None:
    rows = []
    for name in names or NAMES:
        with scratch_workspace() as kit:
            TASKS[name].load(kit)
            test = evaluation_splits(kit.view, "cutoff", 0, TASKS[name].include_seen)[0]
        earlier = evaluation_splits(test.train, "cutoff", 0, test.include_seen)[0]
        half_lives = half_life_axis(test.train).values
        best = max(half_lives, key=lambda half_life: most_active(earlier, half_life).mean())
        theirs, own = most_active(test, best), ours(test)
        rows.append((name, len(own), theirs.mean(), own.mean(), *estimate(own - theirs)[:3]))
    print_table(["task", "items", "most active", "audience", "lead", "low", "high"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
