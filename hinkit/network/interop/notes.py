"""What a network holds beyond nodes and edges. It travels with a graph, as plain data.

Notes number the nodes as the network did. They are matched to a returning graph by ids, so the
graph may have gained or lost nodes and edges meanwhile.
"""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from hinkit.arrays import Bools, Ints
from hinkit.errors import InputError
from hinkit.network.network import Conventions, Network
from hinkit.network.parts import (
    UNKNOWN,
    Edges,
    FollowingRows,
    Memberships,
    Nodes,
    Pairs,
    distinct_pairs,
)
from hinkit.network.schema import NodeType, Relation, Schema


class Notes(msgspec.Struct):
    schema: Schema
    conventions: Conventions
    # By node type.
    ids: dict[str, list[str]]
    names: dict[str, list[str]]
    # Arrays by column, or lists once they have been JSON. The last two go by relation.
    also_seen: dict[str, Any]
    following: dict[str, dict[str, Any]]
    memberships: dict[str, dict[str, Any]]

    def seen_pairs(self, nodes: Mapping[NodeType, Nodes], interactions: Edges) -> Pairs:
        pairs = self._pairs(nodes, self.schema.target, self.also_seen)
        return distinct_pairs(pairs[_is_known(pairs) & ~np.isin(pairs.keys, interactions.keys)])

    def following_rows(
        self, nodes: Mapping[NodeType, Nodes], relation: Relation, edges: Edges
    ) -> FollowingRows:
        """The rows of the edges that remain, and a row with no owner for each new edge."""
        columns = self.following[relation.name]
        owners = self._pairs(nodes, self.schema.target, columns)
        ends = self._pairs(nodes, relation, {"source": columns["from"], "target": columns["to"]})
        if relation.symmetric:
            ends = Pairs(*np.sort([ends.source, ends.target], axis=0))
        edge = pd.Index(edges.keys).get_indexer(ends.keys)
        new = np.setdiff1d(np.arange(len(edges)), edge)
        nobody = np.full(len(new), UNKNOWN, np.int32)
        rows = FollowingRows(
            np.append(owners.source, nobody),
            np.append(owners.target, nobody),
            np.append(edge, new).astype(np.int32),
            **{
                name: np.append(np.asarray(columns[name], float), edges.columns()[name][new])
                for name in ("time", "value")
                if name in columns and name in edges.columns()
            },
        )
        rows = rows[rows.edge != UNKNOWN]
        return rows[np.lexsort((rows.keys, rows.edge))]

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

    def _pairs(
        self, nodes: Mapping[NodeType, Nodes], relation: Relation, columns: Mapping[str, Any]
    ) -> Pairs:
        # The last entry is where UNKNOWN looks itself up.
        source, target = (
            np.append(self._numbers(nodes, kind), np.int32(UNKNOWN))[np.asarray(columns[end], int)]
            for end, kind in (("source", relation.source), ("target", relation.target))
        )
        return Pairs(source, target)

    def _numbers(self, nodes: Mapping[NodeType, Nodes], kind: NodeType) -> Ints:
        return nodes[kind].find(self.ids[kind.name])


def write_notes(network: Network) -> dict[str, Any]:
    """Only dicts, lists, text, numbers and arrays, so that they unpickle without hinkit."""
    following = {}
    for relation, rows in network.following.items():
        ends = network.edges[relation][rows.edge]
        following[relation.name] = rows.columns() | {"from": ends.source, "to": ends.target}
    return {
        "schema": msgspec.to_builtins(network.schema),
        "conventions": msgspec.to_builtins(network.conventions),
        "ids": {kind.name: nodes.ids.to_pylist() for kind, nodes in network.nodes.items()},
        "names": {kind.name: nodes.names.to_pylist() for kind, nodes in network.nodes.items()},
        "also_seen": network.also_seen.columns(),
        "following": following,
        "memberships": {
            relation.name: edges.columns()
            for relation, edges in network.edges.items()
            if isinstance(edges, Memberships)
        },
    }


def read_notes(written: Any) -> Notes | None:
    """`written` is what `write_notes` gave, or that as JSON, or None for a graph made by others."""
    try:
        if isinstance(written, str):
            return msgspec.json.decode(written, type=Notes)
        return msgspec.convert(written, Notes | None)
    except msgspec.DecodeError as error:
        raise InputError(
            f"The graph's 'hinkit' entry is not as hinkit wrote it ({error}). Export the network "
            "again, or delete the entry."
        ) from None


def _is_known(pairs: Pairs) -> Bools:
    return (pairs.source != UNKNOWN) & (pairs.target != UNKNOWN)
