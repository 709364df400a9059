"""Reading the values of `--set`."""

from collections.abc import Iterable

from hinkit.errors import InputError


def read_assignments(assignments: Iterable[str]) -> dict[str, str]:
    """Each KEY=VALUE. Dashes stand for underscores, except in a model's name before a dot."""
    values = {}
    for assignment in assignments:
        key, _, value = (part.strip() for part in assignment.partition("="))
        if not value:
            raise InputError(f"--set {assignment!r} has no value. Write it as KEY=VALUE.")
        model, dot, name = key.rpartition(".")
        values[model + dot + name.replace("-", "_")] = value
    return values
