"""NDCG@10 of `similar --together` on an item that is hidden from each basket after the cut-off.

    python -m benchmarks.together [RECIPE...]

The question is one other item of the basket, or all of them, with their scores added up. Each
rival has its best setting and power of its scores for that question on an earlier cut-off. Ties go
to the more popular item.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, product
from operator import itemgetter
from typing import Any, NamedTuple
from warnings import catch_warnings

import numpy as np
from implicit.als import AlternatingLeastSquares
from implicit.nearest_neighbours import BM25Recommender, CosineRecommender
from implicit.utils import ParameterWarning
from scipy.sparse import csr_array, diags_array
from threadpoolctl import threadpool_limits

from benchmarks.harness import data_folder, scratch_workspace
from benchmarks.peers import for_implicit
from hinkit.cli.output import print_table, print_text
from hinkit.core.arrays import Floats, Ints
from hinkit.evaluation.significance import estimate
from hinkit.models.related import Related
from hinkit.network.columns import Pairs
from hinkit.network.splits import evaluation_splits
from hinkit.network.view import View, damping

RECIPES = "online-retail", "hin-amazon"
QUESTIONS = "one item", "the rest"
NEIGHBOURS = 200
DRAWS = 3
POWERS = 1, 2, 4

# Items by items, from a training view.
Method = Callable[[View], Floats]


class Baskets(NamedTuple):
    """Each basket comes DRAWS times."""

    hidden: Ints
    # For each of QUESTIONS, baskets by the items that are asked about.
    asked: list[csr_array]


def hide_one(view: View, end: float = np.inf) -> Baskets:
    events, rng = view.network.interactions, np.random.default_rng(0)
    is_later = (events.moments >= view.now) & (events.moments < end)
    baskets = events[is_later & view.known_items[events.target]].baskets(len(view.known_items))
    baskets = baskets[np.flatnonzero(np.diff(baskets.indptr) > 1).repeat(DRAWS)]
    rows = np.split(baskets.indices, baskets.indptr[1:-1])
    drawn = np.array([rng.choice(row, 2, replace=False) for row in rows]).T
    gone, one = (Pairs(np.arange(len(rows)), own).matrix(baskets.shape) for own in drawn)
    return Baskets(drawn[0], [one.astype("f4"), (baskets - gone).astype("f4")])


def gains(table: Floats, view: View, baskets: Baskets, question: int) -> Floats:
    """Each basket's mean over its draws."""
    asked = baskets.asked[question]
    scores = asked @ table.astype("f4")
    scores[asked.nonzero()] = -np.inf
    own = scores[np.arange(len(scores)), baskets.hidden][:, None]
    popularity = view.interactions.sum(axis=0)
    wins_tie = popularity >= popularity[baskets.hidden][:, None]
    rank = ((scores > own) | ((scores == own) & wins_tie)).sum(axis=1)
    return np.where(rank <= 10, 1 / np.log2(rank + 1), 0).reshape(-1, DRAWS).mean(axis=1)


def together(view: View) -> Floats:
    related, items = Related(view), range(len(view.known_items))
    return np.array([sum(share.values for share in related.together(item)) for item in items])


def counts(view: View, by_size: float = 0, by_item: float = 0, share: float = 1) -> Floats:
    """Shared baskets among the latest `share` of events, damped by their sizes and the items'."""
    events = view.events(view.schema.target)
    events = events[events.lateness >= np.quantile(events.lateness, 1 - share)]
    held = events.baskets(len(view.known_items))
    shared = (held.T @ diags_array(damping(np.diff(held.indptr), by_size)) @ held).toarray()
    scale = damping(held.sum(axis=0), by_item)
    return shared * scale * scale[:, None]


def similar_items(view: View, make: Callable[[], Any], by_basket: bool) -> Floats:
    size = len(view.known_items)
    rows = view.events(view.schema.target).baskets(size) if by_basket else view.interactions
    model, table = make(), np.zeros((size, size))
    model.fit(for_implicit(rows).astype(float), show_progress=False)
    items, scores = model.similar_items(np.arange(size), NEIGHBOURS)
    np.add.at(table, (np.arange(size)[:, None], items), np.where(items >= 0, scores, 0))
    return table


def rivals() -> Iterator[tuple[str, list[Method]]]:
    grid = product((0, 0.75), (0, 0.25, 0.5), (0.3, 1))
    yield (
        "co-occurrence, tuned",
        [partial(counts, by_size=a, by_item=b, share=c) for a, b, c in grid],
    )
    als = partial(AlternatingLeastSquares, iterations=10, random_state=0)
    makers = {
        "implicit, ALS": [
            partial(als, factors=size, regularization=penalty, alpha=4.0)
            for size, penalty in product((64, 192), (10.0, 60.0))
        ],
        "implicit, neighbours": [
            partial(CosineRecommender, NEIGHBOURS),
            *(
                partial(BM25Recommender, NEIGHBOURS, k, b)
                for k, b in product((1.2, 100), (0.3, 0.8))
            ),
        ],
    }
    for name, own in makers.items():
        ways = product(own, (True, False))
        yield name, [partial(similar_items, make=make, by_basket=rows) for make, rows in ways]


def tuned(methods: list[Method], earlier: View, view: View) -> list[Floats]:
    """For each question, the table of the method and the power that do best on the earlier view."""
    baskets, found = hide_one(earlier, view.now), []
    for method in methods:
        table = method(earlier).clip(0)
        # A power changes no single item's ranking.
        for question, power in (0, 1), *product([1], POWERS):
            found.append(
                (question, gains(table**power, earlier, baskets, question).mean(), method, power)
            )
    best = (max((one for one in found if one[0] == n), key=itemgetter(1)) for n in (0, 1))
    return [method(view).clip(0) ** power for _, _, method, power in best]


def main(*recipes: str) -> None:
    for recipe in recipes or RECIPES:
        with scratch_workspace() as kit:
            kit.load(recipe, folder=data_folder(""))
            view = evaluation_splits(kit.view, "cutoff", include_seen=True)[0].train
        earlier = evaluation_splits(view, "cutoff", include_seen=True)[0].train
        baskets, table, rows = hide_one(view), together(view), []
        ours = [gains(table, view, baskets, question) for question in (0, 1)]
        plain = [("co-occurrence counts", [counts(view)] * 2)]
        for name, tables in chain(plain, ((n, tuned(own, earlier, view)) for n, own in rivals())):
            for question, own in enumerate(ours):
                theirs = gains(tables[question], view, baskets, question)
                lead = estimate(own - theirs)[:3]
                rows.append((QUESTIONS[question], name, theirs.mean(), own.mean(), *lead))
        print_text(f"\n{recipe}: {len(ours[0]):,} baskets", bold=True)
        print_table(["asked", "rival", "theirs", "ours", "lead", "low", "high"], sorted(rows))


if __name__ == "__main__":
    # implicit warns of a matrix that it has made itself.
    with threadpool_limits(1, "blas"), catch_warnings(action="ignore", category=ParameterWarning):
        main(*sys.argv[1:])
