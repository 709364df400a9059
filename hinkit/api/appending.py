"""Adding rows to the network."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from hinkit.api.project import NEW_SCHEMA, Project
from hinkit.core.frames import Frame
from hinkit.drawing import notebook as html
from hinkit.errors import InputError
from hinkit.network.network import Network
from hinkit.network.view import View
from hinkit.runtime.progress import counted, log
from hinkit.store.opening import neo4j_record, update_store
from hinkit.workspace.workspace import FORMAT_VERSION, Record


@dataclass(frozen=True)
class Appended:
    """What an append did.

    Attributes:
        added: How many rows were new, and not skipped.
        left_out: How many were new, and skipped. `skipped` says why.
        already_there: How many were left out because they had been loaded or appended before.
        network: The fingerprint that a server's `/api/health` shows once it has the rows.
        nodes: By type, how many the network has now.
        relations: By relation, its edges now.
        new_nodes: By type, how many more than before.
        new_edges: By relation, likewise. A return can make it negative.
        skipped: By relation, node type or file, and then by reason, the new rows left out.
        warnings: Signs of a mistake.
        notes: Other findings.
    """

    added: int
    left_out: int
    already_there: int
    network: str
    nodes: dict[str, int]
    relations: dict[str, int]
    new_nodes: dict[str, int]
    new_edges: dict[str, int]
    skipped: dict[str, dict[str, int]]
    warnings: list[str]
    notes: list[str]

    @property
    def headline(self) -> str:
        known = f" {self.already_there:,} more were there already." * bool(self.already_there)
        skipped = f" Skipped {self.left_out:,}." * bool(self.left_out)
        return f"Added {counted(self.added, 'row')}.{skipped}{known}"

    @property
    def size_rows(self) -> list[tuple[str, int, int]]:
        sizes, changes = self.nodes | self.relations, self.new_nodes | self.new_edges
        return [(name, changes[name], size) for name, size in sizes.items()]

    def _repr_html_(self) -> str:
        sizes = html.table(["nodes or edges", "new", "now"], self.size_rows, len(self.size_rows))
        return html.page(html.heading(self.headline), sizes)


def append(
    project: Project,
    source: str | Path | Sequence[str | Path] | Frame,
    *,
    relation: str | None = None,
    **layout: Any,
) -> Appended:
    """Add rows, so that the network is what one `load` of all rows would give.

    Rows that are there already are not doubled. A saved `blend` keeps its weights and reads the
    new events. On any failure the workspace stays as it was.

    Args:
        source: A frame, a file, a list of files, a folder or a pattern, with the columns that
            were loaded.
        relation: Which table the rows belong to, if not the target's: a relation or a node type
            that reads it, or a joined file's name.
        **layout: How to read the file, where that differs from the load: `separator`, `sheet`,
            `table`, `query` and the like.

    Returns:
        How many rows were added, and how the network has grown.

    Raises:
        InputError: The source cannot be read, or the network was not loaded from tables.
    """
    from hinkit.ingest.appending.append import append_rows

    workspace = project.workspace
    workspace.record()
    with workspace.lock():
        record, before, earlier = workspace.read()
        if (kept := workspace.kept_rows(record)) is None:
            raise InputError(_why_not(record))
        # An earlier format has words and bands by other rules, in any of its tables.
        is_old = record.format < FORMAT_VERSION
        done = append_rows(before, kept, source, relation, layout, rebuild=is_old)
        network, report = done.network, done.report
        update = partial(update_store, workspace, record, before, network)
        if done.added:
            earlier += [View(before).fingerprint] + [NEW_SCHEMA] * (network.schema != before.schema)
            workspace.commit(network, record.source, update, done.rows, earlier)
        else:
            # Neo4j may have been left halfway by an append that was killed.
            update(workspace.network_folder(record))
    for warning in report.warnings:
        log.warning(warning)
    (old_nodes, old_edges), (nodes, edges) = _sizes(before), _sizes(network)
    return Appended(
        done.added - done.unused,
        done.unused,
        done.already_there,
        network.fingerprint,
        nodes,
        edges,
        {name: size - old_nodes[name] for name, size in nodes.items()},
        {name: size - old_edges.get(name, 0) for name, size in edges.items()},
        **vars(report),
    )


def _sizes(network: Network) -> tuple[dict[str, int], dict[str, int]]:
    nodes = {kind.name: len(nodes) for kind, nodes in network.nodes.items()}
    return nodes, {relation.name: len(edges) for relation, edges in network.edges.items()}


def _why_not(record: Record) -> str:
    if record.store and neo4j_record(record).sightings:
        return (
            "This network was read from your own graph in Neo4j, which hinkit does not change. Add "
            "the rows there, and run `hinkit load` again."
        )
    if record.format == 1:
        return (
            "An earlier hinkit loaded this network, and did not keep its rows. Run `hinkit load` "
            "once more, on all the rows; saved settings are kept, and `append` works from then on."
        )
    return (
        f"Rows can be appended only to a network that was loaded from tables, with any vectors in "
        f"files, and this one is from {record.source}. Run `hinkit load` on all the rows."
    )
