"""Measuring meta-paths side by side, in tasks whose results do not depend on the workers."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from hinkit.arrays import Floats, Ints
from hinkit.mining.panel import Lists, Panel
from hinkit.mining.scorers import Scorer
from hinkit.mining.tally import Estimates, empty_tally, estimates, tally
from hinkit.network.metapath import MetaPath
from hinkit.progress import log, progress
from hinkit.workspace.checkpoint import Checkpoint

SECONDS_BETWEEN_SAVES = 5.0


class _Task(NamedTuple):
    paths: range
    rows: slice
    panel: Panel

    @property
    def size(self) -> int:
        return len(self.paths) * len(self.panel)


def in_working_order(paths: Iterable[MetaPath], targets: Sequence[MetaPath]) -> list[MetaPath]:
    """The targets, and then the other meta-paths with shared prefixes next to each other."""
    others = set(paths).difference(targets)
    return [
        *targets,
        *sorted(others, key=lambda path: [(s.relation.name, s.backward) for s in path.steps]),
    ]


@dataclass(frozen=True)
class Measuring:
    """The scorer's first `targets` meta-paths are those that all `paths` are compared with."""

    scorer: Scorer
    panel: Panel
    paths: int
    targets: int
    jobs: int | None = None
    checkpoint: Checkpoint | None = None

    def run(self) -> Estimates:
        with (
            progress("Scoring meta-paths", self.paths * len(self.panel)) as advance,
            # One thread a task, or sums in BLAS would depend on the machine.
            threadpool_limits(1),
        ):
            done, sums, target_tops = self._resume() or self._measure_targets(advance)
            tasks = self._tasks(self.targets, self.paths)
            if done:
                log.info(f"Resuming an interrupted run: {done / len(tasks):.0%} is done.")
                advance(self.targets * len(self.panel) + sum(task.size for task in tasks[:done]))
            results = self._side_by_side(
                delayed(_measure)(self.scorer, task.paths, task.panel, target_tops[:, task.rows])
                for task in tasks[done:]
            )
            saved_at = time.monotonic()
            for result, task in zip(results, tasks[done:], strict=True):
                sums[task.paths] += result
                done += 1
                advance(task.size)
                if self.checkpoint and time.monotonic() - saved_at >= SECONDS_BETWEEN_SAVES:
                    state = {"done": np.array([done]), "sums": sums, "tops": target_tops}
                    self.checkpoint.put(self._part, state)
                    saved_at = time.monotonic()
        return estimates(sums)

    @property
    def _part(self) -> str:
        """A count of finished tasks means nothing under another size of task."""
        return f"tally-{self.scorer.paths_per_task}-{self.scorer.users_per_task}"

    def _resume(self) -> tuple[int, Floats, Ints] | None:
        state = self.checkpoint.get(self._part) if self.checkpoint else None
        return (int(state["done"][0]), state["sums"].copy(), state["tops"]) if state else None

    def _measure_targets(self, advance: Callable[[float], None]) -> tuple[int, Floats, Ints]:
        lists = Lists.empty(self.targets, len(self.panel))
        tasks = self._tasks(0, self.targets)
        results = self._side_by_side(
            delayed(self.scorer.lists)(task.paths, task.panel) for task in tasks
        )
        for result, task in zip(results, tasks, strict=True):
            lists.top[task.paths, task.rows], lists.hits[task.paths, task.rows] = result
            advance(task.size)
        sums = empty_tally(self.paths, self.targets)
        sums[: self.targets] = tally(lists, lists.top, self.panel)
        return 0, sums, lists.top

    def _tasks(self, first: int, end: int) -> list[_Task]:
        paths, width = self.scorer.paths_per_task, self.scorer.users_per_task
        slices = (slice(start, start + width) for start in range(0, len(self.panel), width))
        blocks = [(rows, self.panel[rows]) for rows in slices]
        return [
            _Task(range(start, min(start + paths, end)), *block)
            for start in range(first, end, paths)
            for block in blocks
        ]

    def _side_by_side(self, calls: Iterable[Any]) -> Iterator[Any]:
        """The results in the order of the calls, so that they are always summed alike."""
        return Parallel(self.jobs or -1, prefer="threads", return_as="generator")(calls)


def _measure(scorer: Scorer, paths: range, panel: Panel, target_tops: Ints) -> Floats:
    return tally(scorer.lists(paths, panel), target_tops, panel)
