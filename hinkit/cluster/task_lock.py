"""How the threads of one worker share its process."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from threading import Condition

import scipy.linalg  # noqa: F401  (a limit on threads reaches only a BLAS that is loaded)

from hinkit.runtime.parallel import thread_limit


class TaskLock:
    """Lets in any number of tasks with one BLAS thread each, or one that must be alone."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._running: list[bool] = []
        # The limit must outlast the first of a group of tasks, and only the thread that set it
        # can lift it.
        self._limit_thread, self._group_limit = ThreadPoolExecutor(1), ExitStack()

    @contextmanager
    def acquire(self, alone: bool, blas_threads: int) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: not (self._running if alone else any(self._running)))
            if not (alone or self._running):
                self._limit_thread.submit(self._limit_the_group).result()
            self._running.append(alone)
        try:
            with thread_limit(blas_threads):
                yield
        finally:
            with self._changed:
                self._running.remove(alone)
                if not self._running:
                    self._limit_thread.submit(self._group_limit.close).result()
                self._changed.notify_all()

    def _limit_the_group(self) -> None:
        self._group_limit.enter_context(thread_limit())
