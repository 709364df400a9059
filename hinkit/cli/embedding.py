"""The `embed` command."""

from collections.abc import Callable
from typing import Any

import click

from hinkit.cli.output import print_json, print_table, print_text
from hinkit.cli.shared import api, command, device_option, seed_option
from hinkit.embed.settings import EmbedSettings

walker_option = click.option(
    "--walker",
    type=click.Choice(["builtin", "dgl"], case_sensitive=False),
    help="What draws metapath2vec's walks.  [default: builtin]",
)


def _number_option(name: str, meaning: str) -> Callable[..., Any]:
    default = getattr(EmbedSettings(), name.replace("-", "_"))
    return click.option(f"--{name}", type=type(default), help=f"{meaning}  [default: {default}]")


@command
@click.argument("path")
@click.option(
    "--out", "-o", required=True, metavar="FILE", help="F.npz, or F.txt or F.vec for word2vec."
)
@_number_option("dim", "Numbers in a vector.")
@_number_option("walks", "Walks from each node of the first type.")
@_number_option("walk-length", "Nodes in a walk.")
@_number_option("window", "How far apart two nodes of a pair may be.")
@_number_option("negatives", "Negative samples for each pair.")
@click.option(
    "--typed-negatives", is_flag=True, help="Draw negatives by node type (metapath2vec++)."
)
@_number_option("epochs", "Passes over the walks.")
@_number_option("learning-rate", "The size of the first step.")
@_number_option("threads", "More than one is faster, but a seed no longer repeats.")
@device_option
@walker_option
@seed_option
def embed(path: str, out: str, as_json: bool, **settings: Any) -> None:
    """Learn metapath2vec vectors along a meta-path."""
    result = api().embed(path, out=out, **settings)
    counts = {code: len(ids) for code, ids in result.ids.items()}
    if as_json:
        summary = {"path": result.path, "out": out, "vectors": counts}
        print_json(summary | {"unvisited": result.unvisited, "settings": result.settings})
        return
    print_text(f"Wrote {result.settings.dim}-dimensional vectors along {result.path} to {out}.")
    is_npz = out.lower().endswith(".npz")
    label, pattern = ("arrays", "{0}_ids, {0}_vectors") if is_npz else ("keys", "{0}:<id>")
    print_table(
        [label, "vectors", "nodes not visited"],
        [(pattern.format(code), n, result.unvisited[code]) for code, n in counts.items()],
    )
