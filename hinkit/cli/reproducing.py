"""The `reproduce` commands."""

from typing import Any

import click

from hinkit.cli.output import print_json, print_table, print_text
from hinkit.cli.shared import api, command, device_option, seed_option, workspace_option


@click.group()
@workspace_option
def reproduce() -> None:
    """Rerun a paper's experiments, and write a report."""


@command
@click.option("--from", "folder", required=True, metavar="DIR", help="The folder of the data sets.")
@click.option(
    "--out",
    "-o",
    metavar="DIR",
    help="The report's folder.  [default: hinkit-reports/mcrec in the workspace]",
)
@click.option("--sets", multiple=True, metavar="A,B", help="Of movielens, lastfm and yelp.")
@click.option("--models", multiple=True, metavar="A,B", help="Of the paper's, ease and blend.")
@click.option(
    "--parts", multiple=True, metavar="A,B", help="Of main, attention, cold-start, paths."
)
@click.option("--quick", is_flag=True, help="A few users and epochs, to see that it runs.")
@click.option("--report-only", is_flag=True, help="Report the finished runs, and make no more.")
@device_option
@seed_option
def mcrec(folder: str, as_json: bool, **options: Any) -> None:
    """MCRec and its baselines on three sets. It resumes where it stopped."""
    report = api().reproduce_mcrec(folder, **options)
    if as_json:
        print_json({"report": report.page, "tables": report.tables})
        return
    from hinkit.studies.mcrec.main_table import SHOWN

    for name, frame in report.tables.items():
        if name.startswith("main-") and len(made := frame.dropna(subset="precision")):
            print_text(name.removeprefix("main-") + " (shortened)" * options["quick"], bold=True)
            print_table(SHOWN, made[list(SHOWN)].itertuples(index=False))
            print_text()
    print_text(f"Wrote {report.page}, with the method, and {len(report.tables)} CSV files.")


reproduce.add_command(mcrec)
