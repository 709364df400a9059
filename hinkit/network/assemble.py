"""From clean frames of text ids to a numbered network."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hinkit.arrays import Floats, Ints
from hinkit.errors import InputError
from hinkit.network.derived import derive, follows_from_target
from hinkit.network.factors import ItemFeatures, cluster_items, stand_in_features
from hinkit.network.merging import merge_rows
from hinkit.network.network import Conventions, Network
from hinkit.network.parts import UNKNOWN, Edges, FollowingRows, Nodes, Pairs, distinct_pairs
from hinkit.network.schema import Factors, NodeType, Relation, Schema


def assemble(
    schema: Schema,
    rows: Mapping[Relation, pd.DataFrame],
    listed_nodes: Mapping[NodeType, pd.DataFrame] | None = None,
    also_seen: pd.DataFrame | None = None,
    conventions: Conventions | None = None,
    features: Callable[[Relation, Nodes], ItemFeatures] | None = None,
) -> Network:
    """Number the nodes, merge repeated rows and compute the derived relations.

    `rows` has a frame for each relation that is not derived, with the text columns `source` and
    `target`, optionally the numbers `time` and `value`, and the text columns `user` and `item`
    if the relation follows the target. `listed_nodes` has `id` and optionally `name`.
    `also_seen` has `source` and `target`; its ids make no nodes. Text may be categorical.
    `features` gives the items' features for a relation to visual factors that are no stand-ins.
    """
    nodes = {
        node_type: _collect_nodes(node_type, rows, (listed_nodes or {}).get(node_type))
        for node_type in schema.node_types
    }

    def number(frame: pd.DataFrame, relation: Relation, start: str, end: str) -> Pairs:
        return Pairs(
            _find(nodes[relation.source], frame[start]), _find(nodes[relation.target], frame[end])
        )

    edges: dict[Relation, Edges] = {}
    following: dict[Relation, FollowingRows] = {}
    for relation, frame in rows.items():
        pairs = number(frame, relation, "source", "target")
        if relation.symmetric:
            pairs = Pairs(*np.sort([pairs.source, pairs.target], axis=0))
        time, value = _numbers(frame, "time"), _numbers(frame, "value")
        edges[relation], edge_of_row = merge_rows(pairs, time, value)
        if "user" in frame:
            owners = number(frame, schema.target, "user", "item")
            owned = FollowingRows(owners.source, owners.target, edge_of_row, time, value)
            following[relation] = owned[np.lexsort((owned.keys, edge_of_row))]
    for relation in schema.relations:
        if isinstance(factors := relation.derivation, Factors) and relation.source == schema.item:
            items = nodes[schema.item]
            if factors.are_stand_ins:
                found = _stand_ins(factors, schema, len(items), edges)
            else:
                assert features, "visual factors need features"
                found = features(relation, items)
            nodes[relation.target], edges[relation] = cluster_items(found, factors, items)
    for relation in schema.relations:
        if follows_from_target(relation, schema):
            edges[relation] = derive(relation, edges[schema.target], schema, nodes, edges)
    in_order = {relation: edges[relation] for relation in schema.relations}
    network = Network(schema, nodes, in_order, following, conventions=conventions or Conventions())
    if also_seen is None:
        return network
    seen = number(also_seen, schema.target, "source", "target")
    known = (seen.source != UNKNOWN) & (seen.target != UNKNOWN)
    seen = seen[known & ~np.isin(seen.keys, edges[schema.target].keys)]
    return replace(network, also_seen=distinct_pairs(seen))


def _stand_ins(
    factors: Factors, schema: Schema, items: int, edges: Mapping[Relation, Edges]
) -> ItemFeatures:
    attributes = []
    for relation in map(schema.relation, factors.attributes):
        ends = edges[relation].source, edges[relation].target
        attributes.append(Pairs(*(ends if relation.source == schema.item else ends[::-1])))
    found = stand_in_features(attributes, items, factors.seed)
    if not len(found.items):
        raise InputError(
            f"No two items share a value of {' or '.join(factors.attributes)}, so there is nothing "
            "to make stand-in features from. Name other relations in 'attributes'."
        )
    return found


def _collect_nodes(
    node_type: NodeType, rows: Mapping[Relation, pd.DataFrame], listed: pd.DataFrame | None
) -> Nodes:
    columns = [frame["source"] for relation, frame in rows.items() if relation.source == node_type]
    columns += [frame["target"] for relation, frame in rows.items() if relation.target == node_type]
    if listed is not None:
        columns.append(listed["id"])
    ids = pc.unique(pa.chunked_array(list(map(_occurring, columns)), pa.large_string()))
    # Shorter first puts whole numbers in numeric order, and no order depends on that of the rows.
    order = pa.table({"length": pc.utf8_length(ids), "id": ids})
    ids = order.sort_by([("length", "ascending"), ("id", "ascending")])["id"].combine_chunks()
    if listed is None or "name" not in listed:
        return Nodes(ids, ids)
    named = listed[listed["name"].notna() & (listed["name"] != "")]
    names = _text(named["name"]).take(pc.index_in(ids, _text(named["id"])))
    return Nodes(ids, pc.coalesce(names, ids))


def _find(nodes: Nodes, column: pd.Series) -> Ints:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return nodes.find(_text(column))
    # A blank has the code -1, and so finds the last entry.
    numbers = np.append(nodes.find(_text(column.cat.categories)), np.int32(UNKNOWN))
    return numbers[column.cat.codes]


def _occurring(column: pd.Series) -> pa.LargeStringArray:
    return _text(used_ids(column) if isinstance(column.dtype, pd.CategoricalDtype) else column)


def used_ids(column: pd.Series) -> pd.Index:
    """The categories that occur in a categorical column with no blanks."""
    names = column.cat.categories
    return names[np.bincount(column.cat.codes, minlength=len(names)) > 0]


def _text(column: pd.Series | pd.Index) -> pa.LargeStringArray:
    return (
        pa.chunked_array([pa.array(column, from_pandas=True)])
        .cast(pa.large_string())
        .combine_chunks()
    )


def _numbers(frame: pd.DataFrame, column: str) -> Floats | None:
    return frame[column].to_numpy(np.float64, na_value=np.nan) if column in frame else None
