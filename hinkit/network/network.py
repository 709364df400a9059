"""A typed graph, whole. Engines and models see it through a `View`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypedDict, Unpack

import msgspec
import numpy as np
import pyarrow as pa

from hinkit.core.arrays import Ints
from hinkit.core.fingerprint import fingerprint
from hinkit.core.text_keys import offsets_and_bytes
from hinkit.errors import NotFoundError
from hinkit.network.columns import UNKNOWN, Nodes
from hinkit.network.events import Edges, Events, merge
from hinkit.network.schema import NodeType, Relation, Schema

_PADDING = r"^0+|\.0$"


@dataclass(frozen=True)
class Conventions:
    """What a network asks of those who measure on it."""

    # A training view also hides every edge of an item that is left with no target edge.
    hide_cold_items: bool = False
    # How held-out data leaks into training, if it does. Results carry this as a warning.
    leak: str | None = None
    # Items that only held-out rows mention are candidates too, as some papers have it.
    rank_unknown_items: bool = False


class GraphOptions(TypedDict, total=False):
    """How to read a graph of another library. One that hinkit exported needs none of these.

    Attributes:
        target: The edges to predict: their name, (user type, item type) or (user, name, item).
        ids: By node type, each node's id in the graph's order.
        names: Likewise, each node's name.
        time: The edge attribute with times.
        value: The edge attribute with ratings or quantities.
    """

    target: str | tuple[str, str] | tuple[str, str, str]
    ids: Mapping[str, Iterable[Any]]
    names: Mapping[str, Iterable[Any]]
    time: str
    value: str


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """`edges` holds every relation; derived ones are as the whole network gives them.

    `events` has the rows, in order, of each relation whose edges do not say all that they do.
    """

    schema: Schema
    nodes: dict[NodeType, Nodes]
    edges: dict[Relation, Edges]
    events: dict[Relation, Events] = field(default_factory=dict)
    # Rows that a filter kept out of the target, and that still count as seen.
    also_seen: Events = field(default_factory=lambda: Events(*np.empty((2, 0), np.int32)))
    conventions: Conventions = Conventions()
    # By a type's name, what the loaded tables called its ids. No part of the fingerprint.
    id_columns: dict[str, list[str]] = field(default_factory=dict)

    def __repr__(self) -> str:
        nodes = ", ".join(f"{len(nodes):,} {kind.name}" for kind, nodes in self.nodes.items())
        return f"<Network: {nodes}; {sum(map(len, self.edges.values())):,} edges>"

    def _repr_svg_(self) -> str:
        from hinkit.network.pictures import network_picture

        return network_picture(self)

    @property
    def users(self) -> Nodes:
        """The nodes that get recommendations."""
        return self.nodes[self.schema.user]

    @property
    def items(self) -> Nodes:
        """The nodes that are recommended."""
        return self.nodes[self.schema.item]

    def events_of(self, relation: Relation) -> Events:
        """The rows behind a relation's edges.

        Args:
            relation: One of the schema's relations.

        Returns:
            Its events, or its edges if each is just one event.
        """
        return self.events.get(relation, self.edges[relation])

    @property
    def interactions(self) -> Events:
        """The target's events."""
        return self.events_of(self.schema.target)

    def shape(self, relation: Relation) -> tuple[int, int]:
        """The size of a relation's matrix.

        Args:
            relation: One of the schema's relations.

        Returns:
            The numbers of nodes of its source type and of its target type.
        """
        return len(self.nodes[relation.source]), len(self.nodes[relation.target])

    def numbers(self, node_type: NodeType, ids: list[str]) -> Ints:
        """Look up nodes by id, as typed or else trimmed.

        Args:
            node_type: The nodes' type.
            ids: Their ids, as in the data.

        Returns:
            Each node's number within its type.

        Raises:
            NotFoundError: An id is unknown.
        """
        nodes = self.nodes[node_type]
        numbers = nodes.find(ids)
        if (numbers == UNKNOWN).any():
            numbers = np.where(
                numbers == UNKNOWN, nodes.find([id_.strip() for id_ in ids]), numbers
            )
        if (unknown := np.flatnonzero(numbers == UNKNOWN)).size:
            import pyarrow.compute as pc

            text = ids[unknown[0]]
            named = pc.equal(pc.utf8_lower(nodes.names), text.lower())
            # Spreadsheets and number columns drop leading zeros, and add or drop a final ".0".
            bare = pc.replace_substring_regex(pc.utf8_lower(nodes.ids), _PADDING, "")
            alike = pc.equal(bare, re.sub(_PADDING, "", text.lower()))
            if hints := nodes.ids.filter(alike)[:3].to_pylist():
                remedy = f"Did you mean {' or '.join(map(repr, hints))}?"
            elif hints := nodes.ids.filter(named)[:3].to_pylist():
                remedy = f"Use the id of the one with that name: {', '.join(map(repr, hints))}."
            else:
                examples = ", ".join(map(repr, nodes.ids[:3].to_pylist()))
                remedy = f"Use an id as it stands in the data, such as {examples}."
            raise NotFoundError(f"No {node_type.name} has the id {text!r}. {remedy}")
        return numbers

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the whole content, which tells whether saved results still hold."""
        parts: list[object] = [msgspec.to_builtins([self.schema, self.conventions])]
        for node_type in self.schema.node_types:
            nodes = self.nodes[node_type]
            parts += [*_sizes_and_bytes(nodes.ids), *_sizes_and_bytes(nodes.names)]
            for name, numbers in sorted(nodes.properties.items()):
                # A NaN has many spellings in bytes.
                parts += [name, np.where(np.isnan(numbers), np.nan, numbers)]
        for table in (*map(self.events_of, self.schema.relations), self.also_seen):
            columns = table.columns()
            parts += [list(columns), *columns.values()]
        return fingerprint(*parts)

    def to_pyg(self, *, reverse: bool = False) -> Any:
        """Convert to PyTorch Geometric.

        Args:
            reverse: Add each relation backwards too, as `rev_<name>`.

        Returns:
            A `HeteroData`.
        """
        from hinkit.network.interop.tensors import to_pyg

        return to_pyg(self, reverse)

    def to_dgl(self, *, reverse: bool = False) -> Any:
        """Convert to DGL.

        Args:
            reverse: Add each relation backwards too, as `rev_<name>`.

        Returns:
            A heterograph.
        """
        from hinkit.network.interop.tensors import to_dgl

        return to_dgl(self, reverse)

    def to_networkx(self) -> Any:
        """Convert to NetworkX.

        Returns:
            A `MultiDiGraph` whose nodes are (type, id), and whose edge keys are relation names.
        """
        from hinkit.network.interop.networkx_graphs import to_networkx

        return to_networkx(self)

    def to_py2neo(self, path: str, instances: Iterable[Sequence[str | None]]) -> list[Any]:
        """Convert instances of a meta-path to py2neo.

        Args:
            path: The meta-path, such as `UPUP`.
            instances: Each one's node ids, in order. None is a new user.

        Returns:
            A `py2neo.Path` for each instance.
        """
        from hinkit.network.interop.py2neo_paths import to_py2neo

        return to_py2neo(self, path, instances)

    @staticmethod
    def from_pyg(data: Any, **options: Unpack[GraphOptions]) -> "Network":
        """Convert from PyTorch Geometric.

        Args:
            data: A `HeteroData`.
            **options: `target`, `ids`, `names`, `time` and `value`: see `GraphOptions`.

        Returns:
            A network that `Hinkit.load` takes.
        """
        from hinkit.network.interop.tensors import from_pyg

        return from_pyg(data, options)

    @staticmethod
    def from_dgl(graph: Any, **options: Unpack[GraphOptions]) -> "Network":
        """Convert from DGL.

        Args:
            graph: A heterograph.
            **options: `target`, `ids`, `names`, `time` and `value`: see `GraphOptions`.

        Returns:
            A network that `Hinkit.load` takes.
        """
        from hinkit.network.interop.tensors import from_dgl

        return from_dgl(graph, options)

    @staticmethod
    def from_networkx(
        graph: Any,
        *,
        node_type: str = "type",
        edge_type: str = "type",
        **options: Unpack[GraphOptions],
    ) -> "Network":
        """Convert from NetworkX.

        Args:
            graph: A graph of any of NetworkX's classes.
            node_type: The attribute that holds each node's type.
            edge_type: The attribute that holds each edge's relation, if it has one.
            **options: `target`, `ids`, `names`, `time` and `value`: see `GraphOptions`.

        Returns:
            A network that `Hinkit.load` takes.
        """
        from hinkit.network.interop.networkx_graphs import from_networkx

        return from_networkx(graph, node_type, edge_type, options)


def _sizes_and_bytes(texts: pa.LargeStringArray) -> tuple[Ints, np.ndarray]:
    offsets, data = offsets_and_bytes(texts)
    return np.diff(offsets), data[offsets[0] :]


def edges_and_events(
    schema: Schema, rows: Mapping[Relation, Events]
) -> tuple[dict[Relation, Edges], dict[Relation, Events]]:
    """A network's two tables, from each relation's rows in order."""
    edges = {r: merge(events, r in schema.interaction_relations) for r, events in rows.items()}

    def says_more(relation: Relation, events: Events) -> bool:
        merged = edges[relation]
        return len(events) > len(merged) or bool(events.columns().keys() - merged.columns().keys())

    return edges, {r: events for r, events in rows.items() if says_more(r, events)}
