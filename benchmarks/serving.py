"""How fast `hinkit serve` gives a top 10 with reasons, with the client on the same machine.

Each phase has a server of its own and asks about each user once, so no answer can be remembered.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from threading import local
from urllib.parse import urlencode, urlsplit

import numpy as np
import psutil

from benchmarks.harness import data_folder, scratch_workspace

DATA_SET = "ml-latest-small"
TARGET_MS = 25
TARGET_RATE = 200
TOP = 10
# Each phase's processes, connections and requests a second. With no rate they follow one another.
PHASES = {
    "one at a time": (1, 1, None),
    f"{TARGET_RATE} a second, on schedule": (1, 64, TARGET_RATE),
    "8 connections, flat out": (1, 8, None),
    "the same, with two processes": (2, 8, None),
}
# The further processes do not say when they are ready.
_WORKER_SECONDS = 5


@contextmanager
def server(workspace: Path, workers: int = 1) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "hinkit", "serve", "-w", str(workspace), "--port=0", "--json"]
    with subprocess.Popen([*command, f"--workers={workers}"], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout is not None
            printed = b"".join(process.stdout.readline() for _ in range(3))
            address = urlsplit(json.loads(printed)["url"]).netloc
            waiting = HTTPConnection(address)
            waiting.request("GET", "/api/health")
            waiting.getresponse().read()
            time.sleep(_WORKER_SECONDS * (workers > 1))
            yield address, psutil.Process(process.pid)
        finally:
            process.terminate()


def measure(address: str, users: list[str], connections: int, rate: int | None) -> str:
    own, start = local(), time.perf_counter()

    def ask(number: int) -> tuple[float, bytes]:
        # A request that starts late has been kept waiting, and that counts.
        due = start + number / rate if rate else time.perf_counter()
        time.sleep(max(0, due - time.perf_counter()))
        connection = vars(own).setdefault("connection", HTTPConnection(address, timeout=60))
        query = urlencode({"user": users[number], "top": TOP})
        try:
            connection.request("GET", f"/api/recommend?{query}")
            response = connection.getresponse()
            body = response.read() if response.status == 200 else b"[]"
        except (OSError, HTTPException):
            body = b"[]"
        return 1000 * (time.perf_counter() - due), body

    with ThreadPoolExecutor(connections) as pool:
        waits, bodies = zip(*pool.map(ask, range(len(users))), strict=True)
    seconds = time.perf_counter() - start
    explained = (sum(bool(one["reasons"]) for one in json.loads(body)) for body in bodies)
    errors = sum(count != TOP for count in explained)
    median, high = np.percentile(waits, [50, 95])
    return (
        f"median {median:.1f} ms, p95 {high:.1f} ms ({high / TARGET_MS:.2f} of the target); "
        f"{len(users) / seconds:.0f} a second; {errors} errors in {len(users)}"
    )


def _cpu_seconds(process: psutil.Process) -> float:
    return sum(sum(one.cpu_times()[:2]) for one in (process, *process.children()))


def report(workspace: Path, users: list[str]) -> None:
    for name, (workers, connections, rate) in PHASES.items():
        with server(workspace, workers) as (address, process):
            before = _cpu_seconds(process)
            waits = measure(address, users, connections, rate)
            cpu = 1000 * (_cpu_seconds(process) - before) / len(users)
            print(f"{name}: {waits}; {cpu:.1f} ms of the server's CPU for each", flush=True)


def main() -> None:
    with scratch_workspace() as kit:
        kit.load(DATA_SET, folder=data_folder("."))
        kit.train()
        everyone = kit.network.users
        report(
            kit.workspace.folder,
            everyone.ids_of(np.random.default_rng(0).permutation(len(everyone))),
        )


if __name__ == "__main__":
    main()
