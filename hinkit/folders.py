"""Asking about a folder before writing to it."""

import os
from pathlib import Path


def is_writable(folder: Path) -> bool:
    """Whether it can be written to or else, if it does not exist, made."""
    nearest = next(one for one in (folder, *folder.absolute().parents) if os.access(one, os.F_OK))
    return os.access(nearest, os.W_OK | os.X_OK)
