"""Writes that leave either the old file or the new one, whatever happens midway."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import rmtree

from hinkit.errors import InputError

UNFINISHED = ".unfinished-"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write a file or a new folder at; it becomes `path` on success."""
    # The name keeps its ending, from which writers infer the format.
    scratch = path.with_name(f"{UNFINISHED}{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield scratch
        for file in scratch.iterdir() if scratch.is_dir() else [scratch]:
            with file.open("r+b") as written:
                os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        remove(scratch)


def remove(path: Path) -> None:
    if path.is_dir():
        rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def output_path(path: str | Path, *endings: str) -> Path:
    """Check, before any long work, that a result can be written where the user asked."""
    path = Path(path).expanduser()
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {str(path)!r}: its folder does not exist. Create it first.")
    if path.is_dir():
        raise InputError(f"Cannot write {str(path)!r}: it is a folder. Name a file.")
    if path.suffix.lower() not in endings:
        raise InputError(f"Cannot write {str(path)!r}. End its name in {' or '.join(endings)}.")
    return path
