"""Options that commands have in common. Nothing heavy is imported until a command runs."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from hinkit.cli.process import start_quickly
from hinkit.errors import InputError

if TYPE_CHECKING:
    from hinkit.api import Hinkit

_WORKSPACE = "hinkit.workspace"


def _remember_workspace(ctx: click.Context, parameter: click.Parameter, folder: str | None) -> None:
    if folder is not None:
        ctx.meta[_WORKSPACE] = folder


workspace_option = click.option(
    "--workspace",
    "-w",
    metavar="DIR",
    expose_value=False,
    callback=_remember_workspace,
    help="The workspace folder.  [default: $HINKIT_WORKSPACE, else ./hinkit-workspace]",
)
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), help="The same seed gives the same result."
)
device_option = click.option(
    "--device", metavar="cpu|cuda", help="Where the model runs.  [default: cpu]"
)
include_seen_option = click.option(
    "--include-seen", is_flag=True, help="Also rank the items that the user has, to find repeats."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, as in tcp://host:8786."
)


def command(function: Callable[..., Any]) -> click.Command:
    """Make a command that takes `--workspace`, and `--json` as the argument `as_json`."""
    made = click.command(function.__name__.replace("_", "-"))(function)
    click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")(made)
    return workspace_option(made)


def api() -> "Hinkit":
    """The Python API on the workspace that the command line names."""
    start_quickly()
    from hinkit.api import Hinkit

    return Hinkit(click.get_current_context().meta.get(_WORKSPACE))


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, so that defaults stand once, in the API."""
    return {name: value for name, value in options.items() if value is not None}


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
