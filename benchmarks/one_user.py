"""How long one user's explained top 10 takes, and how fast explained lists stream to a file."""

import sys
from functools import partial

import numpy as np

from benchmarks.harness import command_cost, data_folder, scratch_workspace, timed

DATA_SETS = ("ml-latest-small", "hetrec-lastfm", "hin-yelp")
COMMAND_TARGET_SECONDS = 1.5
WARM_TARGET_MS = 30
COMMAND_RUNS = 5
USERS = 100
USERS_TO_FILE = 600


def measure(name: str) -> None:
    with scratch_workspace() as kit:
        kit.load(name, folder=data_folder("."))
        kit.train()
        everyone = kit.network.users
        users = everyone.ids_of(np.random.default_rng(0).permutation(len(everyone)))
        kit.recommend(users[-1])
        warm = 1000 * np.array([timed(partial(kit.recommend, user))[0] for user in users[:USERS]])
        runs = [command_cost(kit, "recommend", user).seconds for user in users[:COMMAND_RUNS]]
        command, median = np.median(runs), np.median(warm)
        print(
            f"{name}\n  command line: median {command:.2f} s, "
            f"{command / COMMAND_TARGET_SECONDS:.2f} of the target\n"
            f"  warm API: median {median:.1f} ms, {median / WARM_TARGET_MS:.2f} of the target; "
            f"95th percentile {np.percentile(warm, 95):.1f} ms"
        )
        for reasons in (0, 3):
            out = kit.workspace.folder / "lists.csv"
            written = kit.recommend_all(out, users[:USERS_TO_FILE], reasons=reasons)
            print(f"  to CSV, {reasons} reasons: {written.users / written.seconds:,.0f} users/s")


if __name__ == "__main__":
    for data_set in sys.argv[1:] or DATA_SETS:
        measure(data_set)
