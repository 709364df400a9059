"""NDCG@10 of blend and the yardsticks on each set's default split, with all items ranked.

python -m benchmarks.accuracy [SET...] [--rows DIR] [--yardsticks-only]
"""

import json
from pathlib import Path
from statistics import fmean
from typing import Any

import click

from benchmarks.harness import data_folder, scratch_workspace
from hinkit import Hinkit
from hinkit.cli.output import print_table, print_text
from hinkit.workspace.atomic import replacing

SETS = (
    "hin-movielens",
    "hin-amazon",
    "hin-lastfm",
    "hin-yelp",
    "ml-latest-small",
    "hetrec-movielens",
    "amazon-clothing",
)
YARDSTICKS = ("popular", "itemknn", "ease", "ials")

Row = dict[str, Any]


def measure(kit: Hinkit, model: str) -> Row:
    evaluation = kit.evaluate(model).as_dict()
    (result,) = evaluation["results"]
    (interval,) = (row for row in evaluation["intervals"] if row["metric"] == "ndcg@10")
    return {
        "model": model,
        "split": evaluation["protocol"]["split"],
        "ndcg": interval["mean"],
        "margin": interval["high"] - interval["mean"],
        "seconds": result["fit_seconds"] + result["rank_seconds"],
        "tuned": result["tuned"],
    }


def kept_row(kit: Hinkit, name: str, model: str, folder: Path | None) -> Row:
    """A yardstick's row from an earlier run on the same network, or else a new one."""
    if folder is None:
        return measure(kit, model)
    path, network = folder / f"{name}-{model}.json", kit.network.fingerprint
    if path.exists() and (row := json.loads(path.read_text()))["network"] == network:
        return row
    row = measure(kit, model) | {"network": network}
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(row))
    return row


def print_set(name: str, rows: list[Row]) -> None:
    print_text(f"\n{name}, {rows[0]['split']} split, seed 0, all items ranked", bold=True)
    print_table(
        ["model", "NDCG@10", "±95%", "tune, fit and rank", "tuned on validation"],
        [
            (
                *(row[key] for key in ("model", "ndcg", "margin")),
                f"{row['seconds']:6.1f} s",
                ", ".join(f"{key}={value}" for key, value in row["tuned"].items()),
            )
            for row in rows
        ],
    )


@click.command(help=__doc__.splitlines()[0])
@click.argument("names", nargs=-1, type=click.Choice(SETS))
@click.option(
    "--rows",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the yardsticks' finished rows here, and reuse them.",
)
@click.option("--yardsticks-only", is_flag=True, help="Leave blend out.")
def main(names: tuple[str, ...], folder: Path | None, yardsticks_only: bool) -> None:
    gains = []
    for name in names or SETS:
        with scratch_workspace() as kit:
            kit.load(name, folder=data_folder(""))
            rows = [kept_row(kit, name, model, folder) for model in YARDSTICKS]
            best = max(rows, key=lambda row: row["ndcg"])
            if not yardsticks_only:
                rows.append(measure(kit, "blend"))
        print_set(name, rows)
        if not yardsticks_only:
            gains.append(rows[-1]["ndcg"] / best["ndcg"] - 1)
            print_text(f"blend against {best['model']}, the best yardstick: {gains[-1]:+.1%}")
    if gains:
        wins = sum(gain > 0 for gain in gains)
        print_text(
            f"\nblend leads on {wins} of {len(gains)} sets, by {fmean(gains):+.1%} on average."
        )


if __name__ == "__main__":
    main()
