"""The commands `browse` and `push`."""

import time
from typing import TYPE_CHECKING, Any

import click

from hinkit.cli.output import print_json, print_text
from hinkit.cli.process import until_ctrl_c
from hinkit.cli.shared import api, command, given, seed_option

if TYPE_CHECKING:
    from hinkit.api.results import ServedGuide


@command
@click.option("--user", metavar="ID", help="Whom the guide follows.  [default: a typical one]")
@click.option("--path", metavar="PATH", help="The meta-path to translate.  [default: a mined one]")
@click.option("--model", metavar="NAME", help="The recommender.  [default: the pushed one]")
@click.option("--port", type=int, help="Of the guide, on loopback.  [default: a free one]")
@click.option("--browser-url", metavar="URL", help="Of Neo4j Browser.  [default: the server's own]")
@click.option(
    "--out", metavar="FOLDER", help="For the files.  [default: browser, in the workspace]"
)
@click.option("--open/--no-open", default=True, help="Whether to start a web browser.")
def browse(as_json: bool, **options: Any) -> None:
    """Open Neo4j Browser on a guide to the network.

    The guide is served until Ctrl-C. Its queries and style are also written as files, which the
    new Browser and Aura import.
    """
    with api().browse(**given(**options)) as served, until_ctrl_c():
        if as_json:
            print_json({name: value for name, value in vars(served).items() if name != "close"})
        else:
            _print_directions(served)
        while served.guide_url:
            time.sleep(60)


def _print_directions(served: "ServedGuide") -> None:
    if served.guide_url:
        print_text("The guide opens in Neo4j Browser at this address. Sign in there.\n")
        print_text(f"  {served.browser_url}\n")
        print_text("If it does not show, or in a Browser that is already open, run:\n")
        print_text(f"  :guide {served.guide_url}\n")
    print_text("The new Browser and Aura import the same queries under Saved Cypher, from:\n")
    print_text(f"  {served.queries_file}\n")
    print_text("For colours and captions there, run :style and upload:\n")
    print_text(f"  {served.style_file}\n")
    print_text(
        "The guide is served until you press Ctrl-C."
        if served.guide_url
        else "The server names no Browser of its own. If it has one, give that with --browser-url."
    )


@command
@click.argument("users", metavar="[USER]...", nargs=-1)
@click.option("--top", type=int, help="Items for each user.  [default: 10]")
@click.option("--reasons", type=int, help="Reasons for each item.  [default: 3]")
@click.option("--model", metavar="NAME", help="As for recommend.")
@click.option("--path", metavar="PATH", help="As for recommend.")
@click.option("--clear", is_flag=True, help="Only remove what was pushed.")
@seed_option
def push(users: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Write translations and recommendations into Neo4j.

    Every user gets a new list, unless some are named: then the others keep theirs. Nothing that
    was not pushed is changed.
    """
    pushed = api().push(users or None, **given(**options))
    if as_json:
        print_json(pushed)
    elif options["clear"]:
        print_text(f"Nothing that was pushed is left in Neo4j at {pushed.uri}.")
    else:
        print_text(
            f"Wrote {pushed.translations:,} translations and {pushed.recommendations:,} "
            f"recommendations to Neo4j at {pushed.uri}. See them with `hinkit browse`."
        )
