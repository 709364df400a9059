"""Importing DGL, which pip cannot install in working order, so it is no extra."""

import os
from types import ModuleType

from hinkit.errors import InputError

INSTALL = "micromamba create -n hinkit -c conda-forge python=3.11 dgl=2.3 'torchdata<0.10'"


def import_dgl(purpose: str) -> ModuleType:
    """`purpose` starts the message: "The walker 'dgl'"."""
    # Without it, DGL's first import writes to the home folder and says so on stdout.
    os.environ.setdefault("DGLBACKEND", "pytorch")
    try:
        import dgl
    except (ImportError, OSError) as error:
        raise InputError(
            f"{purpose} needs DGL, which cannot be imported ({error}). It works only beside an "
            f"old torch, so run `{INSTALL}` and install hinkit there, as docs/dgl.md shows."
        ) from error
    return dgl
