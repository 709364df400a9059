"""The first `demo` after installing, and one `recommend`, each as a whole command.

    python -m benchmarks.start_up [OTHER_HINKIT]

OTHER_HINKIT is the `hinkit` program of another installation, such as an earlier release. The two
take turns, and each figure is a median.
"""

import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.harness import timed
from hinkit.cli.output import print_table

_ROUNDS = 3
# Each job's words, and how often it runs in a round. Each finds what those before it left.
_JOBS = {
    "first demo": (["--workspace", "first", "demo"], 1),
    "demo in a new workspace": (["--workspace", "second", "demo"], 1),
    "recommend": (["--workspace", "second", "recommend", "1"], 7),
}


def seconds(command: list[str], folder: Path) -> tuple[float, float]:
    """On the clock, and on all processors together. Kernels are kept in the folder."""
    env, before = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")}, os.times()
    wall, _ = timed(
        lambda: subprocess.run(command, check=True, capture_output=True, cwd=folder, env=env)
    )
    return wall, sum(os.times()[2:4]) - sum(before[2:4])


def main(other: str | None = None) -> None:
    programs = {"this": [sys.executable, "-m", "hinkit"]}
    if other:
        programs["other"] = [str(Path(other).absolute())]
    runs = defaultdict(list)
    for _ in range(_ROUNDS):
        with tempfile.TemporaryDirectory() as scratch:
            for job, (words, repeats) in _JOBS.items():
                for name, program in [*programs.items()] * repeats:
                    (folder := Path(scratch, name)).mkdir(exist_ok=True)
                    runs[job, name].append(seconds([*program, *words], folder))
    rows = [[*key, *map(median, zip(*times, strict=True))] for key, times in runs.items()]
    print_table(["job", "hinkit", "seconds", "CPU seconds"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
