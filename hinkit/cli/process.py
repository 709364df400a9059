"""How the command line's own process starts, and how it takes Ctrl-C."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from types import ModuleType


def start_quickly() -> None:
    """Call it before the libraries are imported."""
    # Importing them makes many lasting objects. Searching those for cycles, again and again and
    # once more at exit, would take a fifth of a short command's time.
    gc.set_threshold(1_000_000)
    atexit.register(_skip_the_last_collection)
    import numpy as np

    # scipy copies each of numpy's names, and so would import these parts without using them.
    for part in ("f2py", "polynomial", "testing"):
        vars(np).setdefault(part, _on_first_use(f"numpy.{part}"))


def _on_first_use(name: str) -> ModuleType:
    module = ModuleType(name)
    vars(module)["__getattr__"] = lambda member: getattr(import_module(name), member)
    return module


def _skip_the_last_collection() -> None:
    # triton, which timm imports, would report each of its objects as leaked.
    if "triton" not in sys.modules:
        gc.freeze()


def end_on_ctrl_c() -> None:
    """Leave Ctrl-C to the system, which ends the process at once.

    Python's handler would wait for LAPACK and for threads, and numba's compiler swallows its
    exception. Nothing needs unwinding: writes are atomic, and later ones remove their scratch.
    """
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        return
    if os.getpid() == 1:
        # The first process of a container gets only the signals that it has a handler for.
        signal.signal(signal.SIGINT, lambda number, frame: os._exit(128 + number))
    else:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def until_ctrl_c() -> Iterator[None]:
    """For a server, of which Ctrl-C is the normal end."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        signal.signal(signal.SIGINT, before)
