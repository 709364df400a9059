"""One user's counts and one pair's instances on HetRec, by both engines, warm.

The peer is the query that people write by hand: it matches every walk, and counts at the end.

    python -m benchmarks.paths
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from statistics import median

import numpy as np

from benchmarks.harness import data_folder, scratch_workspace, timed
from hinkit import Hinkit
from hinkit.network.notation import parse_path
from hinkit.store.query import quote
from hinkit.store.store import QueryTimeoutError

USERS = 15
PATHS = ("UPDP", "UPAPUP", "UPUPUPUP", "UPGPAPTP")
# Listing the walks of a longer meta-path takes minutes.
LONGEST_LISTED = 5
LISTING_SECONDS = 3


def listing_query(kit: Hinkit, text: str) -> str:
    path = parse_path(text, kit.network.schema)
    query = f"MATCH (n0:{quote(path.start.name)} {{id: $user}})"
    for place, step in enumerate(path.steps):
        link = f"-[:{quote(step.relation.name)}]-"
        query += f" MATCH (n{place}){f'<{link}' if step.backward else f'{link}>'}(n{place + 1})"
    return f"{query} RETURN n{len(path)}.id AS item, count(*) AS walks"


def list_by_hand(kit: Hinkit, query: str, user: str) -> None:
    """A query that is stopped counts with the time that it had, which favours the peer."""
    with suppress(QueryTimeoutError):
        kit.cypher(query, {"user": user}, timeout=LISTING_SECONDS)


def median_ms(calls: list[Callable[[], object]]) -> float:
    calls[0]()
    return 1000 * median(timed(call)[0] for call in calls)


def report(kit: Hinkit) -> None:
    """Times whole API calls, for the same random users each time."""
    users = kit.network.users.ids_of(
        np.random.default_rng(0).choice(len(kit.network.users), USERS, replace=False)
    )
    print(f"{'median ms':10}{'engine':>8}{'counts':>10}{'weighted':>10}{'instances':>11}")
    for path in PATHS:
        tops = {user: kit.paths(path, user, top=1, engine="matrix").counts for user in users}
        pairs = [(u, top["item"][0]) for u, top in tops.items() if top is not None and len(top)]
        for engine in ("matrix", "cypher"):
            ask = partial(kit.paths, path, engine=engine)
            plain = median_ms([partial(ask, user) for user in users])
            weighted = median_ms([partial(ask, user, weighted=True) for user in users])
            instances = median_ms([partial(ask, *pair) for pair in pairs])
            print(f"{path:10}{engine:>8}{plain:10.1f}{weighted:10.1f}{instances:11.1f}", flush=True)
        if len(path) - 1 <= LONGEST_LISTED:
            query = listing_query(kit, path)
            listed = median_ms([partial(list_by_hand, kit, query, user) for user in users])
            print(f"{path:10}{'by hand':>8}{listed:10.1f}   ratio to cypher {listed / plain:.2f}")


def main() -> None:
    with scratch_workspace() as kit:
        kit.load("hetrec-movielens", folder=data_folder(""))
        report(kit)


if __name__ == "__main__":
    main()
