"""What the benchmarks share: the real data, a clock, and runs in a fresh process."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

from hinkit import Hinkit

Result = TypeVar("Result")


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def data_folder(name: str) -> Path:
    if not os.environ.get("HINKIT_DATA"):
        sys.exit("Set HINKIT_DATA to the folder that holds the data sets.")
    return Path(os.environ["HINKIT_DATA"]).resolve() / name


@contextmanager
def scratch_workspace() -> Iterator[Hinkit]:
    with tempfile.TemporaryDirectory() as folder:
        yield Hinkit(folder)


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def command_cost(kit: Hinkit, *arguments: str) -> Cost:
    """Run a hinkit command on the workspace of `kit`, start-up included."""
    return module_cost("hinkit", "--workspace", str(kit.workspace.folder), *arguments)


def module_cost(module: str, *arguments: str) -> Cost:
    """Run `python -m module` to its end, and measure it."""
    # Linux starts a child's peak memory at its parent's, so a small process stands in between.
    meter = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", meter, sys.executable, "-m", module, *arguments]
    seconds, peak = map(float, subprocess.check_output(command).split())
    return Cost(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))
