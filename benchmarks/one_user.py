"""What reasons cost: for one warm list beside `implicit`'s ALS with `explain`, and in bulk.

Each time is the best of a few rounds.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.harness import command_cost, data_folder, scratch_workspace
from benchmarks.peers import als_explainer, for_implicit

DATA_SETS = ("ml-latest-small", "online-retail", "hetrec-lastfm", "hin-yelp")
ROUNDS = 3
USERS = 50
USERS_TO_FILE = 600


def best_ms(works: list[Callable[[], object]], users: int) -> np.ndarray:
    """For each user. The works take turns, so that a busy spell slows them all."""
    times = np.zeros((ROUNDS, len(works)))
    for row, place in np.ndindex(times.shape):
        start = time.perf_counter()
        works[place]()
        times[row, place] = time.perf_counter() - start
    return 1000 * times.min(axis=0) / users


def measure(name: str) -> None:
    with scratch_workspace() as kit:
        kit.load(name, folder=data_folder("."))
        kit.train()
        numbers = np.random.default_rng(0).permutation(len(kit.network.users))[:USERS_TO_FILE]
        users, als = (
            kit.network.users.ids_of(numbers),
            als_explainer(for_implicit(kit.view.interactions)),
        )

        def in_turn(reasons: int) -> object:
            return [kit.recommend(user, reasons=reasons) for user in users[:USERS]]

        def by_als() -> object:
            return list(map(als, numbers[:USERS]))

        plain, explained, peer = best_ms([partial(in_turn, 0), partial(in_turn, 3), by_als], USERS)
        command = np.median([command_cost(kit, "recommend", u).seconds for u in users[:ROUNDS]])
        print(
            f"{name}\n  one list: {explained:.1f} ms, of which {plain:.1f} without reasons; ALS "
            f"{peer:.1f} ms, so {peer / explained:.2f} times as fast; the command {command:.2f} s"
        )
        write = partial(kit.recommend_all, kit.workspace.folder / "lists.csv", users)
        plain, explained = best_ms([partial(write, reasons=n) for n in (0, 3)], len(users))
        print(
            f"  to CSV: {1000 / explained:,.0f} users a second with 3 reasons, "
            f"{explained / plain:.1f} times the cost of the lists"
        )


if __name__ == "__main__":
    for data_set in sys.argv[1:] or DATA_SETS:
        measure(data_set)
