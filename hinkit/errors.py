"""Errors that carry one clear message for the user."""

from collections.abc import Iterable


class HinkitError(Exception):
    """A failure that hinkit can put into words. The command line exits with status 1."""


class InputError(HinkitError, ValueError):
    """Bad input: the message gives the value, the place and the remedy. Exit status 2."""


class NotFoundError(InputError):
    """An id that the network does not hold."""


def choices(value: str, known: Iterable[str], most: int = 12) -> str:
    """The remedy for a misspelt name: the nearest known one, and the list to choose from."""
    from difflib import get_close_matches

    names = list(known)
    folded = {name.casefold(): name for name in names}
    near = get_close_matches(value.casefold(), folded, n=1)
    guess = f"Did you mean {folded[near[0]]!r}? " if near else ""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return f"{guess}Use one of: {', '.join(map(repr, names[:most]))}{more}."
