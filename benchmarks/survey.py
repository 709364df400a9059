"""Every command on a small and a large generated shop: command line, API and peer.

    python -m benchmarks.survey [--size small|large]... [JOB...]

No default was chosen on these shops. The speed-up is the peer's time over the API's, since a peer
is timed without its imports too.
"""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Any

import click

from benchmarks import peers
from benchmarks.harness import command_cost, scratch_workspace, timed
from benchmarks.peers import LONG_PATH, Shop
from benchmarks.scale_data import write_shop
from hinkit import Hinkit
from hinkit.cli.output import print_table

SCALES = {"small": 0.005, "large": 0.05}
_SEED = 11
_QUICK_SECONDS = 0.5
_QUICK_REPEATS = 7
_MAX_TUNED_ITEMS = 5000
_COUNT = "MATCH (p:Product)<-[:BOUGHT]-() RETURN p.id, count(*) AS n ORDER BY n DESC LIMIT 5"


@dataclass(frozen=True)
class Job:
    name: str
    commands: list[str]
    call: Callable[[], object]
    peer_name: str = ""
    peer: Callable[[], float] | None = None
    # Makes what the job reads, such as a trained model.
    prepare: Callable[[], object] = lambda: None


def jobs(shop: Shop) -> Iterator[Job]:
    kit, user, folder = shop.kit, shop.user_id, shlex.quote(str(shop.folder))
    item = kit.network.items.ids[0].as_py()
    mine = partial(kit.mine_pairs, max_length=peers.MINED_LENGTH, users=peers.MINED_USERS)

    def lists(model: str, peer_name: str, peer: Callable[[], float], **settings: Any) -> Job:
        def call() -> None:
            kit.train(model, **settings)
            kit.recommend_all(shop.folder / "top.parquet", model=model)

        everyone = f"recommend --all --model {model} --out {folder}/top.parquet"
        commands = [f"train {model} {_assignments(settings)}", everyone]
        return Job(f"{model}: train, all lists", commands, call, peer_name, peer)

    load = partial(kit.load, shop.folder)
    yield Job("load", [f"load {folder}"], load, "pandas", shop.pandas_load)
    # The first query builds the embedded database.
    yield Job(
        "load, first query",
        [f"load {folder}", f"cypher {shlex.quote(_COUNT)}"],
        lambda: (load(), kit.cypher(_COUNT)),
        "pandas, Ladybug",
        partial(shop.pandas_load, with_database=True),
    )
    yield Job("info", ["info"], kit.info)
    yield Job("metapaths", ["metapaths"], kit.metapaths)
    yield Job("cypher", [f"cypher {shlex.quote(_COUNT)}"], partial(kit.cypher, _COUNT))
    yield Job(
        "paths",
        [f"paths {LONG_PATH} --user {user} --top 10"],
        partial(kit.paths, LONG_PATH, user, top=10),
        "plain Cypher",
        shop.cypher_counts,
    )
    yield Job(
        "embed",
        [f"embed UPUP --walks {peers.WALKS} --out {folder}/vectors.npz"],
        partial(kit.embed, "UPUP", walks=peers.WALKS),
        "gensim",
        shop.gensim_embedding,
    )
    command = f"mine-pairs --max-length {peers.MINED_LENGTH} --users {peers.MINED_USERS}"
    yield Job("mine-pairs", [command], mine, "plain scipy", shop.scipy_mining)
    translate = partial(kit.translate, LONG_PATH)
    yield Job(
        "translate",
        [f"translate {LONG_PATH}"],
        translate,
        "plain scipy",
        shop.scipy_fidelity,
        prepare=lambda: (mine(), translate()),
    )
    yield lists("blend", "EASE", shop.ease_lists)
    if len(kit.network.items) <= _MAX_TUNED_ITEMS:
        tuned = lists("ease", "", shop.ease_lists, penalty=None, half_life=None).call
        yield lists("blend", "hinkit's tuned ease", partial(_seconds, tuned, False))
    yield lists("ease", "EASE", shop.ease_lists, penalty=peers.EASE_PENALTY, half_life=0)
    yield lists("ials", "implicit", shop.als_lists, **peers.IALS)
    cosine = {"neighbours": peers.NEIGHBOURS, "shrink": 0, "of_candidate": False, "half_life": 0}
    yield lists("itemknn", "implicit", shop.cosine_lists, **cosine)
    recommend = partial(kit.recommend, user)
    yield Job(
        "recommend", [f"recommend {user}"], recommend, "implicit", shop.als_explained, recommend
    )
    explain = partial(kit.explain, user, item)
    yield Job("explain", [f"explain {user} {item}"], explain, prepare=explain)
    yield Job(
        "evaluate ials",
        [f"evaluate ials {_assignments(peers.IALS)}"],
        partial(kit.evaluate, "ials", settings=peers.IALS),
        "implicit",
        shop.als_evaluation,
    )


def _assignments(settings: dict[str, Any]) -> str:
    return " ".join(f"--set {name}={value}".lower() for name, value in settings.items())


def _seconds(call: Callable[[], object], is_warm: bool) -> float:
    """One run of a long call, or the median of a quick one."""
    if not is_warm:
        call()
    first = timed(call)[0]
    if first > _QUICK_SECONDS:
        return first
    return median(timed(call)[0] for _ in range(_QUICK_REPEATS))


def measure(job: Job, kit: Hinkit, is_warm: bool) -> list[Any]:
    job.prepare()
    called = _seconds(job.call, is_warm)
    costs = [command_cost(kit, *shlex.split(command)) for command in job.commands]
    ours = [sum(cost.seconds for cost in costs), round(max(cost.peak_mb for cost in costs)), called]
    if job.peer is None:
        return [*ours, "", "", ""]
    theirs = job.peer()
    return [*ours, job.peer_name, f"{theirs:.3g}", f"{theirs / called:.2f}"]


@click.command(help=__doc__.splitlines()[0])
@click.argument("names", nargs=-1, metavar="[JOB]...")
@click.option("--size", "sizes", multiple=True, type=click.Choice(SCALES), default=list(SCALES))
def main(names: tuple[str, ...], sizes: tuple[str, ...]) -> None:
    # The first size's calls run once untimed, which loads the libraries and kernels for all.
    for place, size in enumerate(sizes):
        with scratch_workspace() as kit, scratch_workspace() as files:
            shop = Shop(files.workspace.folder, kit)
            write_shop(shop.folder, SCALES[size], _SEED)
            kit.load(shop.folder)
            users, items = kit.view.interactions.shape
            edges = kit.view.interactions.nnz
            print(f"\n{size}: {users:,} users, {items:,} products, {edges:,} purchases", flush=True)
            chosen = (job for job in jobs(shop) if not names or job.name.startswith(names))
            rows = [[job.name, *measure(job, kit, is_warm=place > 0)] for job in chosen]
            print_table(["job", "command s", "MB", "API s", "peer", "peer s", "speed-up"], rows)


if __name__ == "__main__":
    main()
