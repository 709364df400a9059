"""The decorators of numba kernels, which keep compiling and loading them short."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])


class _QuickCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba's own starts its whole compiler, and scipy.linalg, just to load machine code.

        That is a fifth of a short command. The compiler still starts itself when it is needed.
        """
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        """Two processes that save different signatures at once would choose the same file."""
        from filelock import FileLock

        with FileLock(Path(self.cache_path, "kernels.lock")):
            super().save_overload(sig, data)


def compiled(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`njit` with its `options`, for a kernel that releases the GIL and is kept on disk."""
    if function is None:
        return partial(compiled, **options)
    options |= {"cache": True, "nogil": True, "no_cfunc_wrapper": True}
    kernel: Any = njit(**options)(function)
    # These are numba's private parts. A release that renames them loads kernels in its own way.
    if {"_load_overload", "_guard_against_spurious_io_errors"} <= {*dir(FunctionCache)}:
        kernel._cache = _QuickCache(function)
    return kernel


def subroutine(function: Function) -> Function:
    """A function that kernels call. Python can call it too, uncompiled.

    It may neither allocate nor return an array, and so need not count references to them.
    """
    return register_jitable(no_cfunc_wrapper=True, _nrt=False)(function)
