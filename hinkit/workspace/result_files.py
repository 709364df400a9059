"""A result as one file that runs no code: a Parquet table, or safetensors arrays."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar
from urllib.parse import quote

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from safetensors import safe_open

from hinkit.core.arrays import NamedArrays
from hinkit.workspace.atomic import replacing, writing
from hinkit.workspace.damage import reading

if TYPE_CHECKING:
    import pandas as pd

Content = TypeVar("Content")

TABLE, ARRAYS = "parquet", "safetensors"

_STAMP, _CHECKSUM = "hinkit", "crc32"
_TYPES = {"b": "BOOL", "i": "I{}", "u": "U{}", "f": "F{}", "c": "C{}"}
_REMEDY = "Delete it, and hinkit makes it again when it is needed."


@dataclass(frozen=True)
class Stamp:
    """What made a result. It is stale once `inputs` is not the fingerprint of today's inputs.

    A stale result is made again with its `settings`. `details` is any other JSON to keep with it.
    """

    inputs: str
    settings: dict[str, Any]
    details: dict[str, Any] = field(default_factory=dict)


class Saved(Generic[Content]):
    """An Arrow table becomes a frame on first use, since often only its stamp is wanted."""

    def __init__(self, content: Content, stamp: Stamp) -> None:
        self._given: Any = content
        self.stamp = stamp

    @cached_property
    def content(self) -> Content:
        return self._given.to_pandas() if isinstance(self._given, pa.Table) else self._given


@lru_cache(256)
def result_path(folder: Path, name: str, ending: str) -> Path:
    return folder / f"{quote(name, safe='')}.{ending}"


def write_table(path: Path, frame: "pd.DataFrame", stamp: Stamp) -> None:
    table = pa.Table.from_pandas(frame, preserve_index=False)
    table = table.replace_schema_metadata(_metadata(stamp, _outline(table)))
    _make_folder(path.parent)
    with replacing(path) as scratch:
        pq.write_table(table, scratch, write_page_checksum=True)


def read_table(path: Path) -> Saved["pd.DataFrame"] | None:
    if not path.exists():
        return None
    with reading(path, _REMEDY), pq.ParquetFile(path, page_checksum_verification=True) as file:
        table, metadata = file.read(), file.schema_arrow.metadata or {}
        texts = {key.decode(): value.decode() for key, value in metadata.items()}
        return Saved(table, _checked_stamp(texts, _outline(table)))


def write_arrays(path: Path, arrays: NamedArrays, stamp: Stamp) -> None:
    """safetensors' own writer makes files private, loses the errno, and litters when killed."""
    # The widest types first, so that each array is aligned.
    ordered = [(key, np.asarray(array)) for key, array in sorted(arrays.items())]
    ordered.sort(key=lambda pair: -pair[1].itemsize)
    plain = {key: np.asarray(one, one.dtype.newbyteorder("<"), "C") for key, one in ordered}
    header = _safetensors_header(plain, _metadata(stamp, plain))
    _make_folder(path.parent)
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(len(header).to_bytes(8, "little") + header)
        file.writelines(array.data for array in plain.values())


def read_arrays(path: Path) -> Saved[NamedArrays] | None:
    if not path.exists():
        return None
    with reading(path, _REMEDY), safe_open(path, "numpy") as file:
        arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        return Saved(arrays, _checked_stamp(file.metadata(), arrays))


def _safetensors_header(arrays: NamedArrays, metadata: dict[str, str]) -> bytes:
    entries: dict[str, Any] = {"__metadata__": metadata}
    end = 0
    for key, array in arrays.items():
        kind, place = _TYPES[array.dtype.kind].format(8 * array.itemsize), [end, end + array.nbytes]
        entries[key], end = {"dtype": kind, "shape": array.shape, "data_offsets": place}, place[1]
    text = msgspec.json.encode(entries)
    return text + b" " * (-len(text) % 8)


def _make_folder(folder: Path) -> None:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)


def _outline(table: pa.Table) -> NamedArrays:
    """What Parquet's page checksums leave out: the columns' names and lengths."""
    return {name: np.array(len(table[name]), np.int64) for name in table.column_names}


def _metadata(stamp: Stamp, arrays: NamedArrays) -> dict[str, str]:
    text = msgspec.json.encode(stamp).decode()
    return {_STAMP: text, _CHECKSUM: _checksum(text, arrays)}


def _checked_stamp(metadata: Mapping[str, str], arrays: NamedArrays) -> Stamp:
    """hinkit 0.1.0 wrote no checksum."""
    if _CHECKSUM in metadata and metadata[_CHECKSUM] != _checksum(metadata[_STAMP], arrays):
        raise ValueError("it has changed since it was written")
    return msgspec.json.decode(metadata[_STAMP], type=Stamp)


def _checksum(stamp: str, arrays: NamedArrays) -> str:
    checksum = zlib.crc32(stamp.encode())
    for key, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{key}{array.dtype}{array.shape}".encode(), checksum)
        checksum = zlib.crc32(array.data, checksum)
    return f"{checksum:08x}"
