"""Measuring meta-paths side by side, in tasks whose results do not depend on the workers."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from hinkit.core.arrays import Floats, Ints
from hinkit.mining.scorers import Scorer
from hinkit.mining.tally import Estimates, empty_tally, estimates, tally
from hinkit.mining.user_sample import Lists, UserSample
from hinkit.network.metapath import MetaPath
from hinkit.runtime.parallel import Workers, thread_limit
from hinkit.runtime.progress import log, progress
from hinkit.workspace.checkpoint import Checkpoint

SECONDS_BETWEEN_SAVES = 5.0


class _Task(NamedTuple):
    paths: range
    rows: slice

    @property
    def size(self) -> int:
        return len(self.paths) * (self.rows.stop - self.rows.start)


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
    sample: UserSample
    paths: int
    targets: int
    checkpoint: Checkpoint | None = None

    def run(self, workers: Workers) -> Estimates:
        with (
            progress("Scoring meta-paths", self.paths * len(self.sample)) as advance,
            # One thread a task, or sums in BLAS would depend on the machine.
            thread_limit(of=None),
            workers.sharing(self.scorer, self.sample) as workers,
        ):
            done, sums, target_tops = self._resume() or self._measure_targets(workers, advance)
            tasks = self._tasks(self.targets, self.paths)
            if done:
                log.info(f"Resuming an interrupted run: {done / len(tasks):.0%} is done.")
                advance(self.targets * len(self.sample) + sum(task.size for task in tasks[:done]))
            # The results come in the order of the tasks, so they are always summed alike.
            results = workers.map(
                partial(_measure, self.scorer, self.sample),
                ((task, target_tops[:, task.rows]) for task in tasks[done:]),
                self.scorer.runs_alone,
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

    def _measure_targets(
        self, workers: Workers, advance: Callable[[float], None]
    ) -> tuple[int, Floats, Ints]:
        lists = Lists.empty(self.targets, len(self.sample))
        tasks = self._tasks(0, self.targets)
        results = workers.map(
            partial(_list, self.scorer, self.sample), tasks, self.scorer.runs_alone
        )
        for result, task in zip(results, tasks, strict=True):
            lists.top[task.paths, task.rows], lists.hits[task.paths, task.rows] = result
            advance(task.size)
        sums = empty_tally(self.paths, self.targets)
        sums[: self.targets] = tally(lists, lists.top, self.sample)
        return 0, sums, lists.top

    def _tasks(self, first: int, end: int) -> list[_Task]:
        paths, width = self.scorer.paths_per_task, self.scorer.users_per_task
        users = len(self.sample)
        return [
            _Task(range(start, min(start + paths, end)), slice(row, min(row + width, users)))
            for start in range(first, end, paths)
            for row in range(0, users, width)
        ]


def _list(scorer: Scorer, sample: UserSample, task: _Task) -> Lists:
    return scorer.lists(task.paths, sample[task.rows])


def _measure(scorer: Scorer, sample: UserSample, task_and_tops: tuple[_Task, Ints]) -> Floats:
    task, target_tops = task_and_tops
    users = sample[task.rows]
    return tally(scorer.lists(task.paths, users), target_tops, users)
