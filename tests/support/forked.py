"""Runs the real `hinkit` program in a process of its own, forked from a warm one to save time."""

import multiprocessing
import os
import signal
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from unittest.mock import patch

# Only so that a broken test ends.
PATIENCE_SECONDS = 180

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.support.warm_up"])


@dataclass
class Ended:
    """A negative `status` is the number of the signal that ended the process."""

    status: int
    out: str
    err: str


class Forked:
    """Starts `command` in `folder`. `prepare` runs there first, and must be importable."""

    def __init__(self, folder, command, prepare=None):
        arguments = command.split() if isinstance(command, str) else list(map(str, command))
        self._streams = Path(mkdtemp(prefix="streams-", dir=folder))
        given = (folder, arguments, prepare, dict(os.environ), self._streams)
        self.process = _FORKS.Process(target=_run, args=given)
        with patch.dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path)):
            self.process.start()

    def wait(self):
        self.process.join(PATIENCE_SECONDS)
        if self.process.is_alive():
            self.process.kill()
            raise TimeoutError("The command did not end.")
        out, err = ((self._streams / name).read_text("utf-8") for name in ("out", "err"))
        return Ended(self.process.exitcode, out, err)


def run_forked(folder, command, prepare=None):
    return Forked(folder, command, prepare).wait()


def _run(folder, arguments, prepare, environment, streams):
    from hinkit.__main__ import start

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, name in enumerate(("out", "err"), 1):
        os.dup2(os.open(streams / name, os.O_WRONLY | os.O_CREAT), number)
    # A test run in the background inherits an ignored Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv = ["hinkit", *arguments]
    if prepare:
        prepare()
    start()
