"""How long a shop's tasks take: by command, in Python, over HTTP and on a local Dask cluster.

    python -m benchmarks.shop_pages [online-retail|small|large]...

A question's times in Python and over HTTP are medians of calls that each name another user, or
another of the best sellers. A long task runs once each way. The server's time for `append` is how
much later it answers with the new rows.
"""

import json
import sys
import time
from collections.abc import Iterator
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np
import pandas as pd
from distributed import LocalCluster

from benchmarks.appending import cut_last_days
from benchmarks.harness import command_cost, data_folder, scratch_workspace, timed
from benchmarks.scale_data import MANIFEST, write_shop
from benchmarks.serving import server
from hinkit import Hinkit
from hinkit.cli.output import print_table

SCALES = {"small": 0.005, "large": 0.1}
CALLS, BEST_SELLERS, DAYS, SEED = 21, 1000, 5, 11
COLUMNS = {"user": "CustomerID", "item": "StockCode", "time": "InvoiceDate", "value": "Quantity"}

Row = tuple[str, float, float, float | None, float | None]


class Shop(NamedTuple):
    """A test of items, and the files of the days that are not loaded yet."""

    where: str
    days: list[Path]


def load(kit: Hinkit, name: str, folder: Path) -> Shop:
    if name == "online-retail":
        files = sorted(data_folder(name).glob("20*.csv*"))
        columns: dict[str, Any] = COLUMNS | {"basket": "InvoiceNo", "properties": ["UnitPrice"]}
        kit.load(files[:-DAYS], **columns)
        return Shop("UnitPrice < 5", files[-DAYS:])
    write_shop(folder, SCALES[name], SEED)
    days = [file for file, _ in cut_last_days(folder, DAYS)]
    _add_baskets(folder, days)
    kit.load(folder)
    return Shop("Category == Category 0", days)


def _add_baskets(folder: Path, days: list[Path]) -> None:
    """A customer's purchases of one month, in one file."""
    for file in (folder / "orders.csv", *days):
        orders = pd.read_csv(file)
        orders["basket"] = orders["customer"] + file.stem + orders["ordered_at"].str[:7]
        orders.to_csv(file, index=False)
    manifest = MANIFEST.replace("target = true", 'target = true\nbasket = "basket"')
    (folder / "network.toml").write_text(manifest)


def ask(address: str, endpoint: str, **parameters: Any) -> Any:
    connection = HTTPConnection(address, timeout=60)
    connection.request("GET", f"/api/{endpoint}?{urlencode(parameters)}")
    if (response := connection.getresponse()).status != 200:
        raise RuntimeError(response.read())
    return json.loads(response.read())


def questions(kit: Hinkit, shop: Shop, address: str) -> Iterator[Row]:
    sizes, rng = np.diff(kit.view.interactions.indptr), np.random.default_rng(SEED)
    users = kit.network.users.ids_of(rng.choice(sizes.nonzero()[0], CALLS, replace=False))
    items = rng.choice(kit.find_items(top=BEST_SELLERS)["item"], CALLS, replace=False).tolist()
    asked: list[tuple[str, dict[str, Any]]] = [
        ("recommend", {}),
        ("recommend", {"items": ",".join(items[:2])}),
        ("recommend", {"where": shop.where}),
        ("similar", {}),
        ("similar", {"together": True}),
        ("audience", {}),
    ]
    for name, options in asked:
        kind, subjects = ("user", users) if name == "recommend" else ("item", items)
        called = [timed(partial(getattr(kit, name), one, **options))[0] for one in subjects]
        served = [
            timed(partial(ask, address, name, **{kind: one}, **options))[0] for one in subjects
        ]
        flags = [f"--{key}" + f"={value}" * (value is not True) for key, value in options.items()]
        whole = command_cost(kit, name, subjects[0], *flags).seconds
        yield " --".join([name, *options]), whole, median(called), median(served), None


def long_tasks(kit: Hinkit) -> Iterator[Row]:
    """Of `blend`. The workers' first task also imports hinkit there."""
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        for name in ("audit", "evaluate"):
            whole, call = command_cost(kit, name).seconds, getattr(kit, name)
            on_dask = partial(call, scheduler=cluster.scheduler_address)
            yield name, whole, timed(call)[0], None, timed(on_dask)[0]


def appending(kit: Hinkit, shop: Shop, address: str) -> Row:
    def wait_for(network: str) -> None:
        while ask(address, "health")["network"] != network:
            time.sleep(0.02)

    calls, waits = [], []
    for file in shop.days[:-1]:
        seconds, appended = timed(partial(kit.append, file))
        calls.append(seconds)
        waits.append(timed(partial(wait_for, appended.network))[0])
    whole = command_cost(kit, "append", str(shop.days[-1])).seconds
    return "append a day", whole, median(calls), median(waits), None


def main(*names: str) -> None:
    for name in names or ("online-retail", *SCALES):
        with scratch_workspace() as kit, TemporaryDirectory() as folder:
            shop = load(kit, name, Path(folder))
            kit.train()
            print(f"\n{name}: {kit.view.interactions.nnz:,} pairs", flush=True)
            long = list(long_tasks(kit))
            with server(kit.workspace.folder) as (address, _):
                rows = [*questions(kit, shop, address), appending(kit, shop, address), *long]
        shown = [[task, *(f"{s:.2g}" if s else "" for s in times)] for task, *times in rows]
        print_table(["task", "command s", "Python s", "HTTP s", "Dask s"], shown)


if __name__ == "__main__":
    main(*sys.argv[1:])
