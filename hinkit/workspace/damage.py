"""Noticing that a workspace file is not as it was written, and one message for that."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import pyarrow as pa
from safetensors import SafetensorError

from hinkit.errors import HinkitError

_CHECKSUMS = "checksums.json"
_CHUNK_BYTES = 2**20
_UNREADABLE = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    msgspec.DecodeError,
    SafetensorError,
    pa.ArrowException,
)


class DamagedError(HinkitError):
    """A file in the workspace is not as hinkit wrote it."""


@contextmanager
def reading(path: Path, remedy: str) -> Iterator[None]:
    try:
        yield
    except (PermissionError, MemoryError):
        raise
    except _UNREADABLE as error:
        raise DamagedError(
            f"{str(path)!r} is damaged, or is from a newer hinkit ({error}). {remedy}"
        ) from error


def file_checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            checksum = zlib.crc32(chunk, checksum)
    return checksum


def write_checksums(folder: Path) -> None:
    checksums = {file.name: file_checksum(file) for file in sorted(folder.iterdir())}
    (folder / _CHECKSUMS).write_bytes(msgspec.json.encode(checksums))


def check_checksums(folder: Path) -> None:
    """Parquet's own cover neither its footers nor the JSON. hinkit 0.1.0 wrote none."""
    if (listed := folder / _CHECKSUMS).exists():
        for name, checksum in msgspec.json.decode(listed.read_bytes(), type=dict[str, int]).items():
            if file_checksum(folder / name) != checksum:
                raise ValueError(f"{name} has changed since it was written")
