"""Running tasks side by side in threads, for kernels that release the GIL."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from hinkit.progress import progress

Task = TypeVar("Task")
Result = TypeVar("Result")


def in_threads(work: Callable[[Task], Result], tasks: Sequence[Task], label: str) -> list[Result]:
    """The results in order. The first task runs alone, and so fills caches for the rest."""
    if len(tasks) <= 1:
        return [work(task) for task in tasks]
    from joblib import Parallel, delayed
    from threadpoolctl import threadpool_limits

    with progress(label, len(tasks)) as advance:
        results = [work(tasks[0])]
        advance(1)
        with threadpool_limits(1, "blas"):
            run = Parallel(n_jobs=-1, require="sharedmem", return_as="generator")
            for result in run(map(delayed(work), tasks[1:])):
                results.append(result)
                advance(1)
    return results
