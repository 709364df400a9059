"""Results made from the network: pairs, scores and models. Each is one file that runs no code."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar
from urllib.parse import quote

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from safetensors import safe_open
from safetensors.numpy import save

from hinkit.arrays import NamedArrays
from hinkit.workspace.atomic import replacing
from hinkit.workspace.damage import reading

Content = TypeVar("Content")

_KEY = "hinkit"
_REMEDY = "Delete it, and hinkit makes it again when it is needed."


@dataclass(frozen=True)
class Stamp:
    """What made a result. It is stale once `inputs` is not the fingerprint of today's inputs.

    A stale result is made again with its `settings`. `details` is any other JSON to keep with it.
    """

    inputs: str
    settings: dict[str, Any]
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Saved(Generic[Content]):
    content: Content
    stamp: Stamp


@dataclass(frozen=True)
class Artifacts:
    """A folder of results by name. Reading one that was never written gives None."""

    folder: Path

    def write_table(self, name: str, frame: pd.DataFrame, stamp: Stamp) -> None:
        table = pa.Table.from_pandas(frame, preserve_index=False)
        table = table.replace_schema_metadata({_KEY: msgspec.json.encode(stamp)})
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(self._path(name, "parquet")) as scratch:
            pq.write_table(table, scratch, write_page_checksum=True)

    def read_table(self, name: str) -> Saved[pd.DataFrame] | None:
        path = self._path(name, "parquet")
        if not path.exists():
            return None
        with reading(path, _REMEDY), pq.ParquetFile(path, page_checksum_verification=True) as file:
            stamp = msgspec.json.decode(file.schema_arrow.metadata[_KEY.encode()], type=Stamp)
            return Saved(file.read().to_pandas(), stamp)

    def write_arrays(self, name: str, arrays: NamedArrays, stamp: Stamp) -> None:
        contiguous = {key: np.asarray(array, order="C") for key, array in arrays.items()}
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(self._path(name, "safetensors")) as scratch:
            scratch.write_bytes(save(contiguous, {_KEY: msgspec.json.encode(stamp).decode()}))

    def read_arrays(self, name: str) -> Saved[NamedArrays] | None:
        path = self._path(name, "safetensors")
        if not path.exists():
            return None
        with reading(path, _REMEDY), safe_open(path, "numpy") as file:
            stamp = msgspec.json.decode(file.metadata()[_KEY], type=Stamp)
            return Saved({key: file.get_tensor(key) for key in file.keys()}, stamp)  # noqa: SIM118

    def version(self, name: str) -> tuple[int, int] | None:
        """Changes whenever the result is written, so that a copy in memory can be checked."""
        for ending in ("parquet", "safetensors"):
            if (path := self._path(name, ending)).exists():
                status = path.stat()
                return status.st_ino, status.st_mtime_ns
        return None

    def _path(self, name: str, ending: str) -> Path:
        return self.folder / f"{quote(name, safe='')}.{ending}"
