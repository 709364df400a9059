"""What a network holds beyond nodes and edges. It travels with a graph, as plain data.

The metadata numbers the nodes as the network did. It is matched to a returning graph by ids,
so the graph may have gained or lost nodes and edges meanwhile.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from hinkit.core.arrays import Bools, Ints
from hinkit.errors import InputError
from hinkit.network.columns import UNKNOWN, Nodes, Pairs
from hinkit.network.events import NO_BASKET, Edges, Events, Memberships, merge
from hinkit.network.network import Conventions, Network
from hinkit.network.schema import NodeType, Relation, Schema

_WHOLE_NUMBERS = {"count": np.int32, "basket": np.int64, "idle": np.int8}


class Metadata(msgspec.Struct):
    schema: Schema
    conventions: Conventions
    # By node type.
    ids: dict[str, list[str]]
    names: dict[str, list[str]]
    # Arrays by column, or lists once they have been JSON. The last two go by relation.
    also_seen: dict[str, Any]
    memberships: dict[str, dict[str, Any]]
    events: dict[str, dict[str, Any]] = {}
    # By node type, and then by name.
    properties: dict[str, dict[str, Any]] = {}

    def with_properties(self, kind: NodeType, nodes: Nodes) -> Nodes:
        """A node that was not exported has NaN for each."""
        if not (exported := self.properties.get(kind.name)):
            return nodes
        places = pd.Index(self.ids[kind.name]).get_indexer(nodes.ids.to_pylist())
        # An unknown id has the place -1, and so takes the last entry.
        padded = {name: np.append(np.asarray(own, float), np.nan) for name, own in exported.items()}
        return replace(nodes, properties={name: own[places] for name, own in padded.items()})

    def seen_rows(self, nodes: Mapping[NodeType, Nodes]) -> Events:
        return self._rows(nodes, self.schema.target, self.also_seen)

    def events_behind(
        self, nodes: Mapping[NodeType, Nodes], relation: Relation, edges: Edges
    ) -> Events:
        """The exported events of the unchanged edges, and one event for any other edge."""
        exported = self._rows(nodes, relation, self.events[relation.name])
        left = merge(exported, relation in self.schema.interaction_relations)
        is_same = edges.isin(left)
        places, then = left.keys.searchsorted(edges.keys[is_same]), left.columns()
        alike = [
            np.isclose(column[is_same], then[name][places], 0, 0, equal_nan=True)
            for name, column in edges.columns().items()
            if name in ("source", "time", "value") and name in then
        ]
        is_same[is_same] = np.logical_and.reduce(alike)
        # A pair that was no edge, such as a return, keeps its events too.
        kept = exported[
            exported.isin(edges[is_same]) | ~(exported.isin(left) | exported.isin(edges))
        ]
        return kept if is_same.all() else _joined(kept, edges[~is_same]).in_order()

    def members(self, nodes: Mapping[NodeType, Nodes], relation: Relation) -> Memberships:
        """The items' visual factors, among the items and factors that remain."""
        columns, factors = self.memberships[relation.name], self._numbers(nodes, relation.target)
        pairs = self._pairs(nodes, relation, columns)
        # No user is ever near a factor that the network did not have.
        remoteness = np.full((len(pairs), len(nodes[relation.target])), np.inf, np.float32)
        kept = factors != UNKNOWN
        remoteness[:, factors[kept]] = np.asarray(columns["remoteness"], np.float32)[:, kept]
        count = np.ones(len(pairs), np.int32)
        members = Memberships(pairs.source, pairs.target, count, remoteness=remoteness)
        members = members[_is_known(pairs)]
        return members[members.keys.argsort()]

    def _rows(
        self, nodes: Mapping[NodeType, Nodes], relation: Relation, columns: Mapping[str, Any]
    ) -> Events:
        ends = self._pairs(nodes, relation, columns)
        is_known = _is_known(ends)
        if relation.symmetric:
            ends = Pairs(*np.sort([ends.source, ends.target], axis=0))
        arrays = {
            key: np.asarray(one, _WHOLE_NUMBERS.get(key, float)) for key, one in columns.items()
        }
        for key, kind in (("user", self.schema.user), ("item", self.schema.item)):
            if key in columns:
                arrays[key] = self._renumbered(nodes, kind, columns[key])
        return Events(**arrays | ends.columns())[is_known].in_order()

    def _pairs(
        self, nodes: Mapping[NodeType, Nodes], relation: Relation, columns: Mapping[str, Any]
    ) -> Pairs:
        source = self._renumbered(nodes, relation.source, columns["source"])
        return Pairs(source, self._renumbered(nodes, relation.target, columns["target"]))

    def _renumbered(self, nodes: Mapping[NodeType, Nodes], kind: NodeType, old: Any) -> Ints:
        """A negative number is no node's, and stays."""
        old = np.asarray(old, np.int32)
        return np.where(old < 0, old, self._numbers(nodes, kind)[old.clip(0)])

    def _numbers(self, nodes: Mapping[NodeType, Nodes], kind: NodeType) -> Ints:
        return nodes[kind].find(self.ids[kind.name])


def write_metadata(network: Network) -> dict[str, Any]:
    """Only dicts, lists, text, numbers and arrays, so that it unpickles without hinkit."""
    return {
        "schema": msgspec.to_builtins(network.schema),
        "conventions": msgspec.to_builtins(network.conventions),
        "ids": {kind.name: nodes.ids.to_pylist() for kind, nodes in network.nodes.items()},
        "names": {kind.name: nodes.names.to_pylist() for kind, nodes in network.nodes.items()},
        "properties": {kind.name: dict(nodes.properties) for kind, nodes in network.nodes.items()},
        "also_seen": network.also_seen.columns(),
        "events": {relation.name: rows.columns() for relation, rows in network.events.items()},
        "memberships": {
            relation.name: edges.columns()
            for relation, edges in network.edges.items()
            if isinstance(edges, Memberships)
        },
    }


def read_metadata(written: Any) -> Metadata | None:
    """`written` is what `write_metadata` gave, that as JSON, or None for a foreign graph."""
    try:
        if isinstance(written, str):
            return msgspec.json.decode(written, type=Metadata)
        return msgspec.convert(written, Metadata | None)
    except msgspec.DecodeError as error:
        raise InputError(
            f"The graph's 'hinkit' entry is not as hinkit wrote it ({error}). Export the network "
            "again, or delete the entry."
        ) from None


def _joined(exported: Events, new: Edges) -> Events:
    """The `new` rows have no basket and no owner, and each `exported` one stands for one row."""
    blanks = {"count": 1, "basket": NO_BASKET, "user": UNKNOWN, "item": UNKNOWN, "idle": 0}
    like = new.columns() | exported.columns()

    def column(rows: Events, name: str) -> Any:
        stand_in = rows.time if name == "moment" else None
        found = rows.columns().get(name, stand_in)
        return (
            np.full(len(rows), blanks.get(name, np.nan), like[name].dtype)
            if found is None
            else found
        )

    return Events(**{name: np.append(column(exported, name), column(new, name)) for name in like})


def _is_known(pairs: Pairs) -> Bools:
    return (pairs.source != UNKNOWN) & (pairs.target != UNKNOWN)
