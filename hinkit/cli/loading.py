"""The command that loads a network."""

from dataclasses import asdict
from typing import Any

import click

from hinkit.cli.output import print_json, print_table, print_text
from hinkit.cli.querying import print_info
from hinkit.cli.shared import api, command


def _column(flag: str, meaning: str) -> Any:
    return click.option(flag, metavar="COLUMN", help=f"The column of {meaning}.")


def _layout_options(function: Any) -> Any:
    options = [
        click.option(
            "--separator", metavar="TEXT", help="Between fields.  [default: found in the file]"
        ),
        click.option("--encoding", metavar="NAME", help="Of a text file.  [default: utf-8]"),
        click.option(
            "--header/--no-header", default=None, help="With none, columns are named 1, 2, ..."
        ),
        click.option(
            "--quotes/--no-quotes", default=None, help="Whether quotes may enclose a field."
        ),
        click.option(
            "--escapes", is_flag=True, default=None, help='Read \\" as a quote, as in dumps.'
        ),
        click.option("--sheet", metavar="NAME", help="The sheet of a spreadsheet."),
        click.option("--table", metavar="NAME", help="The table or view of a SQLite file."),
        click.option("--query", metavar="SQL", help="A SELECT statement on a SQLite file."),
        click.option(
            "--extra-fields",
            metavar="stop|skip|keep|COLUMN",
            help="For a row that does not fit; COLUMN takes the extra fields.  [default: stop]",
        ),
    ]
    for option in reversed(options):
        function = option(function)
    return function


@command
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--from", "folder", metavar="DIR", help="The folder of a recipe's files.")
@click.option("--neo4j", metavar="URI", help="Store the graph in Neo4j.  [default: $NEO4J_URI]")
@click.option("--replace", is_flag=True, help="Delete another workspace's network in Neo4j.")
@_column("--user", "user ids")
@_column("--item", "item ids")
@_column("--time", "dates or times")
@_column("--value", "ratings, quantities or play counts")
@_column("--basket", "orders or visits, whose rows have no order")
@_column("--event", "kinds of event, such as view and purchase: each becomes a relation")
@click.option("--target", metavar="WORD", help="The kind of event to predict.")
@_column("--name", "item names")
@click.option(
    "--attribute",
    "attributes",
    metavar="COLUMN",
    multiple=True,
    help="A column that describes the item, such as its brand. Repeat it for more.",
)
@click.option(
    "--user-attribute",
    "user_attributes",
    metavar="COLUMN",
    multiple=True,
    help="A column that describes the user. Repeat it for more.",
)
@click.option(
    "--words",
    metavar="COLUMN",
    multiple=True,
    help="A text, such as the title, whose telling words describe the item. Repeat it for more.",
)
@click.option(
    "--property",
    "properties",
    metavar="COLUMN",
    multiple=True,
    help="A number that describes the item, such as its price. Repeat it for more.",
)
@click.option("--split", metavar="TEXT", help="What separates several attributes in one cell.")
@click.option("--phrase", metavar="TEXT", help="What users did, such as 'bought', for sentences.")
@click.option("--filter", metavar="TEST", multiple=True, help="Keep rows such as 'rating >= 4'.")
@click.option(
    "--filtered-seen/--no-filtered-seen",
    default=None,
    help="Whether a row that fails a filter counts as seen.  [default: if it fails a threshold]",
)
@click.option("--k-core", type=int, metavar="K", help="Keep users and items with K pairs or more.")
@click.option("--missing", metavar="TEXT", multiple=True, help="A word that means nothing.")
@_layout_options
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark.")
@click.option("--time-format", metavar="TEXT", help="Such as day-first, or '%d/%m/%Y %H:%M'.")
def load(sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Load a table, a network.toml or a public data set, in place of the current network.

    \b
      hinkit load sales.csv --user customer --item sku --attribute brand
      hinkit load exports/ --user customer --item sku --time ordered_at
      hinkit load network.toml
      hinkit load hetrec-movielens --from DIR

    Several files, a folder or a pattern are read as one table.
    The options from --user on describe a flat table. The recipes are amazon-2014,
    amazon-2014-paper, amazon-2014-visual, amazon-clothing, amazon-clothing-paper,
    amazon-clothing-stand-in, hetrec-lastfm, hetrec-movielens, hetrec-movielens-paper,
    hetrec-movielens-stand-in, hin-amazon, hin-lastfm, hin-lastfm-paper, hin-movielens, hin-yelp,
    ml-latest-small, online-retail, recbole, s3rec-beauty and s3rec-lastfm.
    """
    loaded = api().load(
        list(sources), **{name: given for name, given in options.items() if given != ()}
    )
    if as_json:
        print_json(loaded)
        return
    print_info(loaded)
    _print_report(loaded.skipped, loaded.notes)


@command
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option(
    "--relation",
    metavar="NAME",
    help="The relation, node type or joined file that the rows belong to.  [default: the target]",
)
@_layout_options
def append(sources: tuple[str, ...], relation: str | None, as_json: bool, **layout: Any) -> None:
    """Add rows that are laid out as those that were loaded.

    \b
      hinkit append today.csv
      hinkit append new-products.csv --relation MADE_BY

    The network becomes what one load of all the rows would give. Rows that are there already are
    not doubled. A saved blend keeps its weights and reads the new events, and so does a running
    server. The options from --separator on are by default those of the load.
    """
    kit, changes = api(), {name: given for name, given in layout.items() if given is not None}
    appended = kit.append(list(sources), relation=relation, **changes)
    if as_json:
        print_json(vars(appended) | asdict(kit.info()))
        return
    print_text(f"{appended.headline}\n")
    print_table(["nodes or edges", "new", "now"], appended.size_rows)
    _print_report(appended.skipped, appended.notes)


def _print_report(skipped: dict[str, dict[str, int]], notes: list[str]) -> None:
    print_text()
    if rows := [(part, *one) for part, reasons in skipped.items() for one in reasons.items()]:
        print_table(["skipped in", "because", "rows"], rows)
    else:
        print_text("No row was skipped.")
    if notes:
        print_text("\n".join(["", *notes]))
