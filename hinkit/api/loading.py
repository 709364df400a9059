"""Loading a network."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from hinkit.api.project import Project
from hinkit.api.querying import summary, training_counts
from hinkit.api.results import Loaded
from hinkit.core.frames import Frame
from hinkit.network.network import Network
from hinkit.network.view import View
from hinkit.runtime.parallel import in_background
from hinkit.runtime.progress import log
from hinkit.store.neo4j.address import chosen_address


def load(
    project: Project,
    source: str | Path | Sequence[str | Path] | Frame | Mapping[str, Any] | Network,
    *,
    folder: str | Path | None = None,
    frames: Mapping[str, Frame] | None = None,
    neo4j: str | None = None,
    replace: bool = False,
    user: str | int | None = None,
    item: str | int | None = None,
    time: str | int | None = None,
    value: str | int | None = None,
    basket: str | int | None = None,
    event: str | int | None = None,
    target: str | None = None,
    name: str | int | None = None,
    attributes: Sequence[str | int] | None = None,
    user_attributes: Sequence[str | int] | None = None,
    words: Sequence[str | int] | None = None,
    properties: Sequence[str | int] | None = None,
    split: str | None = None,
    phrase: str | None = None,
    filter: str | Sequence[str] | None = None,
    filtered_seen: bool | None = None,
    k_core: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header: bool | Sequence[str] | None = None,
    quotes: bool | None = None,
    escapes: bool | None = None,
    sheet: str | None = None,
    table: str | None = None,
    query: str | None = None,
    extra_fields: str | None = None,
    missing: Sequence[str] | None = None,
    decimal: Literal[".", ","] | None = None,
    time_format: str | None = None,
) -> Loaded:
    """Replace the workspace's network. On any failure the workspace stays as it was.

    The arguments from `user` on describe a flat table. A column is a name, or a position from 1.

    Args:
        source: A flat table (a frame, a file, a list of files, a folder or a pattern), a manifest
            (a `network.toml` or a dict), a recipe's name or a `Network`. A frame is anything with
            Arrow's stream interface, as those of pandas, Polars, Arrow and DuckDB are.
        folder: The folder of a recipe's or a manifest's files.
        frames: Frames that stand in for files, by the names that the manifest gives them.
        neo4j: The URI of a server to store the graph in or, if the manifest names labels, to read
            it from. By default `NEO4J_URI`.
        replace: Delete a network that another workspace loaded into that server.
        user: The column of user ids.
        item: The column of item ids.
        time: The column of dates or times.
        value: The column of ratings, quantities or play counts.
        basket: The column of orders or visits, whose rows have no order.
        event: The column of kinds of event. Each kind becomes a relation.
        target: The kind of event to predict.
        name: The column of item names.
        attributes: Columns that describe the item, such as its brand.
        user_attributes: Columns that describe the user.
        words: Columns of texts, such as titles. Items are joined to their telling words.
        properties: Columns of numbers that describe the item, such as its price. Models see each
            in bands.
        split: What separates several attributes in one cell.
        phrase: What users did, such as "bought", for sentences.
        filter: Tests that a row must pass, such as "rating >= 4".
        filtered_seen: Whether a row that fails counts as seen. By default, if it fails a threshold.
        k_core: Keep only the users and items with this many pairs or more.
        separator: What stands between fields. By default it is found in the file.
        encoding: That of a text file. By default UTF-8.
        header: False, or the columns' names, for a file without a header.
        quotes: False if a double quote is an ordinary character; True if it never is.
        escapes: True if a backslash makes the next mark an ordinary character.
        sheet: The sheet of a spreadsheet.
        table: The table or view of a SQLite file.
        query: A SELECT statement on a SQLite file, in place of `table`.
        extra_fields: For a row that does not fit: "stop" (the default), "skip", "keep", or the
            column whose text holds the separator.
        missing: Words that mean nothing, such as "NULL".
        decimal: The decimal mark. By default it is found in the column.
        time_format: Such as "day-first", "seconds" or a `strptime` pattern.

    Returns:
        A summary of the network, with what was skipped.

    Raises:
        InputError: The source cannot be read, or the workspace cannot be written to.
    """
    flat = {key: given for key, given in locals().items() if given is not None}
    for key in ("project", "source", "folder", "frames", "neo4j", "replace"):
        flat.pop(key, None)

    from hinkit.ingest.load import load_with_rows
    from hinkit.ingest.neo4j.existing import ExistingGraph

    project.workspace.require_writable()
    graph = ExistingGraph(chosen_address(neo4j))
    network, described, report, rows = load_with_rows(source, folder, frames or {}, flat, graph)
    training = in_background(lambda: training_counts(View(network)))
    if graph.record:
        project.workspace.replace_network(network, described, graph.adopt)
    else:
        project.replace_network(network, described, neo4j, rows, replace)
    info = summary(project, training.result())
    for warning in [*report.warnings, info.store_problem]:
        if warning:
            log.warning(warning)
    return Loaded(**vars(info), **vars(report)).from_network(project.local_view.network)
