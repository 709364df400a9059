"""Time every feature beside its peer. With --all, run the long benchmarks too."""

import subprocess
import sys
from importlib.util import find_spec

import click

from hinkit.runtime.devices import why_no_gpu

EVERY_FEATURE = ("survey", "serving", "embedding_pyg")
LONG = (
    *("accuracy", "blend_speed", "one_user", "explanations", "faithful_paths", "mining"),
    *("gpu", "translation", "embedding", "mcrec", "paths", "neo4j_load", "neo4j_queries"),
    *("loading", "appending", "replay", "scale", "new_items", "next_item", "visits", "together"),
    *("shop_pages", "audience", "sasrec", "audit", "start_up"),
)


def lack(name: str) -> str | None:
    """What a benchmark needs and this machine does not have."""
    if name == "embedding_pyg" and not find_spec("torch_geometric"):
        return "the environment with DGL and PyG, of docs/how-to/dgl.md"
    if name == "gpu" and why_no_gpu():
        return "a GPU"
    return None


@click.command(help=__doc__)
@click.option("--all", "everything", is_flag=True, help="This takes hours.")
def main(everything: bool) -> None:
    failed = []
    for name in (*EVERY_FEATURE, *LONG) if everything else EVERY_FEATURE:
        click.secho(f"\nbenchmarks.{name}", bold=True)
        if needed := lack(name):
            click.echo(f"Not measured: it needs {needed}.")
        elif subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"These benchmarks failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
