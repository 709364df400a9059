"""One message for any workspace file that cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from safetensors import SafetensorError

from hinkit.errors import HinkitError


class DamagedError(HinkitError):
    """A file in the workspace is not as hinkit wrote it."""


@contextmanager
def reading(path: Path, remedy: str) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise
    except (
        OSError,
        ValueError,
        KeyError,
        TypeError,
        msgspec.DecodeError,
        SafetensorError,
    ) as error:
        raise DamagedError(f"{str(path)!r} is damaged ({error}). {remedy}") from error
