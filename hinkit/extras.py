"""Importing an optional library, or saying how to install it."""

from importlib import import_module
from types import ModuleType

from hinkit.errors import InputError


def optional(module: str, extra: str, purpose: str) -> ModuleType:
    """`purpose` starts the message: "Reading images"."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f"{purpose} needs the package {error.name!r}, which is not installed. "
            f"In hinkit's source folder, run: pip install '.[{extra}]'"
        ) from error
