"""Results made from the network, by name: pairs, scores and models."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hinkit.core.arrays import NamedArrays
from hinkit.runtime.progress import log
from hinkit.workspace import result_files as files
from hinkit.workspace.atomic import ReadOnlyError
from hinkit.workspace.result_files import ARRAYS, TABLE, Saved, Stamp, result_path

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Artifacts", "Saved", "Stamp"]


class Artifacts:
    """A folder of results, each a table or arrays. Reading one that was never written gives None.

    If `pinned`, each result stays as it was first read, and what is written stays in memory.
    """

    def __init__(self, folder: Path, pinned: bool = False) -> None:
        self.folder, self._pinned = folder, pinned
        # If pinned, the version that the file of each result had when it was first asked for.
        self.watched: dict[str, object] = {}
        # If not pinned, only what a read-only folder would not take.
        self._in_memory: dict[str, Saved[Any] | None] = {}
        # A result is often read for its settings, and at once again for its content.
        self._last_read: tuple[object, Saved[Any] | None] = None, None

    def read(self, name: str) -> Saved[Any] | None:
        if name in self._in_memory:
            return self._in_memory[name]
        # Taken first, so that a write in between counts as a change.
        version, (last, saved) = self._file_version(name), self._last_read
        if self._pinned:
            self.watched.setdefault(name, version)
        if last != (name, version):
            table, arrays = self._path(name, TABLE), self._path(name, ARRAYS)
            saved = files.read_table(table) or files.read_arrays(arrays)
            self._last_read = (name, version), saved
        return self._in_memory.setdefault(name, saved) if self._pinned else saved

    def write(self, name: str, content: "pd.DataFrame | NamedArrays", stamp: Stamp) -> None:
        saved, self._last_read = Saved(content, stamp), (None, None)
        if self._pinned:
            self._in_memory[name] = saved
            return
        try:
            if isinstance(content, dict):
                files.write_arrays(self._path(name, ARRAYS), content, stamp)
            else:
                files.write_table(self._path(name, TABLE), content, stamp)
            self._in_memory.pop(name, None)
        except ReadOnlyError:
            if not self._in_memory:
                log.warning(f"{str(self.folder)!r} is read-only, so new results are not saved.")
            self._in_memory[name] = saved

    def version(self, name: str) -> object:
        """Changes whenever the result does, so that what was made from it can be checked."""
        if self._pinned:
            return None
        return id(self._in_memory[name]) if name in self._in_memory else self._file_version(name)

    def changed(self) -> set[str]:
        """The watched results whose files have since been written or removed."""
        watched = self.watched.copy()
        return {name for name in watched if self._file_version(name) != watched[name]}

    def take_over(self, earlier: "Artifacts", names: Collection[str]) -> None:
        """Share those of `names` that `earlier` has in memory, unless their files have changed."""
        for name in (earlier._in_memory.copy().keys() & names) - earlier.changed():
            self.watched[name] = earlier.watched[name]
            self._in_memory[name] = earlier._in_memory[name]

    def _file_version(self, name: str) -> tuple[int, int, int] | None:
        for ending in (TABLE, ARRAYS):
            with suppress(FileNotFoundError, NotADirectoryError):
                status = self._path(name, ending).stat()
                return status.st_ino, status.st_mtime_ns, status.st_size
        return None

    def _path(self, name: str, ending: str) -> Path:
        return result_path(self.folder, name, ending)
