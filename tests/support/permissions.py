"""Read-only folders that hold for root too."""

import ctypes
import os
from contextlib import contextmanager

_CAPABILITIES_VERSION_3 = 0x20080522


@contextmanager
def read_only(folder):
    paths = [folder, *folder.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    try:
        yield
    finally:
        for path in paths:
            path.chmod(0o755)


def obey_permissions():
    """Root gives up this process's capabilities, one of which lets it write anywhere."""
    if os.geteuid() == 0:
        header, none = (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION_3, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, none) == 0
