"""Running tasks side by side: in threads, for kernels that release the GIL, or on a cluster."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from threading import Thread
from typing import Any, ClassVar, Self, TypeVar

from hinkit.runtime.progress import progress

Task = TypeVar("Task")
Result = TypeVar("Result")

# Enough that one slow task seldom leaves the other threads idle.
TASKS_AHEAD_PER_THREAD = 4

_cores_are_taken = ContextVar("cores_are_taken", default=False)


@dataclass(frozen=True, eq=False)
class Workers:
    """This process's threads, `jobs` of them or one a core. A cluster is a subclass."""

    are_local: ClassVar[bool] = True
    jobs: int | None = None

    @property
    def threads(self) -> int:
        from joblib import cpu_count

        return self.jobs or cpu_count()

    @contextmanager
    def sharing(self, *values: Any) -> Iterator[Self]:
        """The same workers, of whom each is sent `values` once, if they are a cluster's.

        Whatever holds such a value (a later one, the work, a task or a result) travels without it.
        """
        yield self

    def map(
        self, work: Callable[[Task], Result], tasks: Iterable[Task], alone: bool = False
    ) -> Iterator[Result]:
        """The result of each task, in order, and only a few ahead of the reader.

        The first task runs by itself, and so fills caches for the rest. With `alone` each one
        has its process to itself, as a fit needs, which seeds torch and starts its own threads.
        """
        if alone or _cores_are_taken.get():
            return map(work, tasks)
        return self._threaded(work, iter(tasks))

    def _threaded(self, work: Callable[[Task], Result], tasks: Iterator[Task]) -> Iterator[Result]:
        # Unlike an executor's, this pool's threads do not hold up the exit after Ctrl-C.
        from multiprocessing.pool import ThreadPool

        def start(task: Task) -> Future[Result]:
            future: Future[Result] = Future()
            call = partial(on_one_core, partial(work, task))
            pool.apply_async(copy_context().run, (_settle, future, call))
            return future

        with thread_limit():
            if (threads := self.threads) == 1:
                yield from (on_one_core(partial(work, task)) for task in tasks)
                return
            yield from map(work, islice(tasks, 1))
            with ThreadPool(threads) as pool:
                yield from in_order(map(start, tasks), Future.result, lambda: threads)


def in_threads(work: Callable[[Task], Result], tasks: Sequence[Task], label: str) -> list[Result]:
    """The results in order, with a progress bar."""
    if len(tasks) <= 1:
        return [work(task) for task in tasks]
    return gathered(Workers().map(work, tasks), len(tasks), label)


def gathered(results: Iterable[Result], count: int, label: str) -> list[Result]:
    found = []
    with progress(label, count) as advance:
        for result in results:
            found.append(result)
            advance(1)
    return found


def in_order(
    started: Iterator[Task], finish: Callable[[Task], Result], threads: Callable[[], int]
) -> Iterator[Result]:
    """Taking from `started` starts a task, so memory holds only the results of a few."""
    running: deque[Task] = deque()
    while True:
        running.extend(islice(started, max(TASKS_AHEAD_PER_THREAD * threads() - len(running), 0)))
        if not running:
            return
        yield finish(running.popleft())


def on_one_core(call: Callable[[], Result]) -> Result:
    """For a task that runs beside others: any tasks of its own run one after another."""
    token = _cores_are_taken.set(True)
    try:
        return call()
    finally:
        _cores_are_taken.reset(token)


def thread_limit(threads: int | None = 1, of: str | None = "blas") -> AbstractContextManager[Any]:
    """For BLAS, or with `of` None, for OpenMP too."""
    # scipy has a BLAS of its own, which would escape the limit if it were first imported under it.
    import scipy.linalg  # noqa: F401

    return _thread_pools(len(sys.modules)).limit(limits=threads, user_api=of)


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> Any:
    """Finding them takes milliseconds, and only an import can bring another."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """For a call that is deaf to Ctrl-C. Unlike an executor's, its thread delays no exit."""
    future: Future[Result] = Future()
    Thread(target=_settle, args=(future, work), daemon=True).start()
    return future


def _settle(future: Future[Result], call: Callable[[], Result]) -> None:
    try:
        future.set_result(call())
    except BaseException as error:
        future.set_exception(error)
