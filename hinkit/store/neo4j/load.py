"""Making a Neo4j database hold a network, by changing only what differs.

A load surveys first, and stops before any write if the user's own data is in the way. It then
marks the graph as incomplete until the last batch is in, so the next load finishes any that stops.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

import pyarrow as pa

from hinkit.core.arrays import Ints
from hinkit.errors import HinkitError, InputError
from hinkit.network.network import Network
from hinkit.network.schema import NodeType
from hinkit.runtime.progress import progress
from hinkit.store.neo4j import batches
from hinkit.store.neo4j.batches import Batch, StoredNodes
from hinkit.store.neo4j.checks import wrong_counts
from hinkit.store.neo4j.connection import Neo4jConnection
from hinkit.store.neo4j.difference import Difference, compare
from hinkit.store.neo4j.growth import growth
from hinkit.store.neo4j.marker import (
    MARKER_LABEL,
    Marker,
    marker_of,
    read_marker,
    set_marker_query,
)
from hinkit.store.neo4j.obstacles import attached_data, foreign_data
from hinkit.store.neo4j.survey import Survey
from hinkit.store.neo4j.writer import Writer
from hinkit.store.query import Query, fill, quote
from hinkit.store.values import edge_properties


@dataclass(frozen=True)
class _Plan:
    """`retired_*` are element ids under labels and types that the network does not have."""

    difference: Difference
    retired_nodes: dict[str, list[str]]
    retired_relationships: list[str]
    unconstrained: list[str]

    @property
    def nodes_to_delete(self) -> dict[str, list[str]]:
        extra = {kind.name: part.extra for kind, part in self.difference.nodes.items()}
        return {label: nodes for label, nodes in (extra | self.retired_nodes).items() if nodes}

    @property
    def rows(self) -> int:
        retired = sum(map(len, [self.retired_relationships, *self.retired_nodes.values()]))
        return retired + sum(self.difference.sizes().values())


class Loader:
    def __init__(self, connection: Neo4jConnection, network: Network) -> None:
        self.connection = connection
        self.network = network
        self.labels = [kind.name for kind in network.schema.node_types]
        self.types = [relation.name for relation in network.schema.relations]
        self._writer = Writer(connection)

    def load(self, source: str, workspace: str, replace: bool) -> None:
        if MARKER_LABEL in self.labels:
            raise InputError(f"hinkit keeps the label {MARKER_LABEL!r} in Neo4j. Rename the type.")
        marker = read_marker(self.connection)
        is_other = marker.fingerprint not in ("", self.network.fingerprint)
        if is_other and marker.workspace != workspace and not replace:
            raise InputError(
                f"Neo4j at {self.connection.address.uri} holds another network ({marker.source}), "
                f"which the workspace {marker.workspace!r} loaded. Nothing was changed. Use "
                "another database, or add --replace to delete that network and its pushed lists."
            )
        self._write(marker, self._survey(marker), self._survey, source, workspace)

    def append(self, before: Network, source: str, workspace: str) -> bool:
        """From `before`, or from wherever an append stopped. What `push` wrote stays.

        It tells whether the whole graph was read, and so is known to be right.
        """

        def survey(marker: Marker) -> _Plan:
            return self._survey(Marker())

        marker, plan = read_marker(self.connection), None
        ours = "", before.fingerprint, self.network.fingerprint
        if marker.workspace != workspace and marker.fingerprint not in ours:
            raise InputError(
                f"Neo4j at {self.connection.address.uri} now holds the network of the workspace "
                f"{marker.workspace!r}, so nothing was appended. Run `hinkit load --replace`."
            )
        if marker.holds(before.fingerprint) and not any(wrong_counts(self.connection, before)):
            with suppress(KeyError):
                plan = _Plan(growth(self.connection, before, self.network), {}, [], [])
                self._refuse(attached_data(self.connection, plan.nodes_to_delete))
        self._write(marker, plan or survey(marker), survey, source, workspace)
        return plan is None

    def _write(
        self,
        marker: Marker,
        plan: _Plan,
        survey: Callable[[Marker], _Plan],
        source: str,
        workspace: str,
    ) -> None:
        if marker.holds(self.network.fingerprint) and not plan.rows and not plan.unconstrained:
            return
        self._constrain([MARKER_LABEL])
        claim = set_marker_query(self.labels, self.types, {"loading": self._writer.token})
        before = marker_of(self.connection.write(claim)[0])
        if before != marker or marker.loading:
            # Another load may have been writing while this one surveyed. Now it cannot.
            plan = survey(before)
        with progress("Writing to Neo4j", plan.rows) as advance:
            self._apply(plan, advance)
        if wrong := next(wrong_counts(self.connection, self.network), None):
            raise HinkitError(
                f"Someone else changed the database during the load: {wrong}. Load again."
            )
        self._writer.finish(
            {"fingerprint": self.network.fingerprint, "source": source, "workspace": workspace}
        )

    def _survey(self, marker: Marker) -> _Plan:
        connection, survey = self.connection, Survey(self.connection)
        self._refuse(foreign_data(survey, self.network.schema))
        indexes = {row[0]: row[1:] for row in connection.read(Query(fill("neo4j/id_indexes"))).rows}
        self._refuse(
            f"the index {name!r} on the id of {label!r}, where a uniqueness constraint must go"
            for label, (name, unique) in indexes.items()
            if label in self.labels and not unique
        )
        # What hinkit wrote beside the network stays for as long as the network does.
        old = Marker() if marker.holds(self.network.fingerprint) else marker
        plan = _Plan(
            compare(survey, self.network),
            {
                label: [row[0] for row in survey.written_nodes(label)]
                for label in old.labels
                if label not in self.labels
            },
            [
                handle
                for kind in old.types
                if kind not in self.types
                for (handle,) in survey.relationships("neo4j/written_relationships", kind)
            ],
            [label for label in self.labels if label not in indexes],
        )
        self._refuse(attached_data(connection, plan.nodes_to_delete))
        return plan

    def _refuse(self, findings: Iterable[str]) -> None:
        if found := list(findings):
            raise InputError(
                f"Neo4j at {self.connection.address.uri} has data that hinkit did not write in "
                f"the way: {'; '.join(found)}. Nothing was changed. Remove or rename it, give the "
                "types other names in network.toml, or use another database."
            )

    def _apply(self, plan: _Plan, advance: Callable[[float], None]) -> None:
        nodes, edges = plan.difference.nodes, plan.difference.edges

        send = partial(self._writer.send, advance=advance)
        strays = [handle for part in edges.values() for handle in part.strays]
        send(batches.delete_relationships(plan.retired_relationships + strays))
        for label, handles in plan.nodes_to_delete.items():
            send(batches.delete_nodes(label, handles))
        tables = self.network.nodes
        stored = {k: StoredNodes(k.name, tables[k], part.handles) for k, part in nodes.items()}
        for kind, part in nodes.items():
            send(batches.rename_nodes(stored[kind], part.renamed))
        new = (batches.create_nodes(k.name, tables[k], part.missing) for k, part in nodes.items())
        created = (handle for rows in send(chain.from_iterable(new)) for handle in rows[0][0])
        for part in nodes.values():
            part.handles[part.missing] = list(islice(created, len(part.missing)))
        # Filling an index afterwards is faster than keeping it up node by node.
        self._constrain(plan.unconstrained, dropped=plan.retired_nodes)
        send(self._edge_batches(plan.difference, stored))

    def _edge_batches(
        self, difference: Difference, stored: dict[NodeType, StoredNodes]
    ) -> Iterator[Batch]:
        for relation, part in difference.edges.items():
            edges = self.network.edges[relation]
            properties = edge_properties(edges)
            ends = stored[relation.source], stored[relation.target]
            change = partial(batches.change_edges, relation.name, ends)
            yield from change("delete", part.extra, {})
            yield from change("update", edges[part.changed], _rows_of(properties, part.changed))
            yield from change("create", edges[part.missing], _rows_of(properties, part.missing))

    def _constrain(self, labels: Iterable[str], dropped: Iterable[str] = ()) -> None:
        """A constraint's name shows that it is hinkit's."""
        changes = [("neo4j/drop_constraint", label) for label in dropped]
        changes += [("neo4j/create_constraint", label) for label in labels]
        texts = [fill(t, name=quote(f"hinkit {label}"), label=quote(label)) for t, label in changes]
        if texts:
            self.connection.write(*map(Query, texts))


def _rows_of(columns: dict[str, pa.Array], numbers: Ints) -> dict[str, pa.Array]:
    return {name: column.take(numbers) for name, column in columns.items()}
