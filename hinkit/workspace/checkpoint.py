"""The finished parts of a long job, so that it can resume after an interruption."""

from dataclasses import dataclass
from pathlib import Path

from hinkit.arrays import NamedArrays
from hinkit.workspace.artifacts import Artifacts, Stamp
from hinkit.workspace.atomic import remove
from hinkit.workspace.damage import DamagedError


@dataclass(frozen=True)
class Checkpoint:
    """`folder` is named after the fingerprint of the job, so other jobs never see its parts."""

    folder: Path

    def get(self, part: str) -> NamedArrays | None:
        try:
            saved = Artifacts(self.folder).read_arrays(part)
        except DamagedError:
            return None
        return saved.content if saved else None

    def put(self, part: str, arrays: NamedArrays) -> None:
        Artifacts(self.folder).write_arrays(part, arrays, Stamp(self.folder.name, {}))

    def clear(self) -> None:
        remove(self.folder)
