"""The decorator of every numba kernel that Python calls."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _QuickCache(FunctionCache):
    """numba's own starts its whole compiler, and scipy.linalg, just to load machine code.

    That is a fifth of a short command. The compiler still starts itself when it is needed.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def compiled(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`njit` with its `options`, for a kernel that releases the GIL and is kept on disk."""
    if function is None:
        return partial(compiled, **options)
    options |= {"nogil": True, "no_cfunc_wrapper": True}
    kernel: Any = njit(**options)(function)
    kernel._cache = _QuickCache(function)
    return kernel
