"""From clean frames of text ids to a numbered network."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hinkit.core.arrays import Floats, Ints
from hinkit.errors import InputError
from hinkit.network.columns import UNKNOWN, Nodes, Pairs
from hinkit.network.derived import derive, follows_from_target
from hinkit.network.events import EVERY, Edges, Events
from hinkit.network.factors import ItemFeatures, cluster_items, stand_in_features
from hinkit.network.network import Conventions, Network, edges_and_events
from hinkit.network.schema import Factors, NodeType, Relation, Schema

PROPERTY = "property:"


def assemble(
    schema: Schema,
    rows: Mapping[Relation, pd.DataFrame],
    listed_nodes: Mapping[NodeType, pd.DataFrame] | None = None,
    also_seen: pd.DataFrame | None = None,
    conventions: Conventions | None = None,
    features: Callable[[Relation, Nodes], ItemFeatures] | None = None,
) -> Network:
    """Number the nodes, make edges of the rows and compute the derived relations.

    `rows` has a frame for each relation that is not derived, with the text columns `source` and
    `target` and any of the numbers that `Events` has, from `time` on. If the relation follows
    the target it has the text columns `user` and `item`; a row's `every_user` or `every_item` is
    then true if all interactions of its item, or of its user, say the same.
    `listed_nodes` has `id`, optionally `name`, and for each property a column that starts with
    PROPERTY, which is the same in all of a node's rows.
    `also_seen` is like the target's frame; its ids make no nodes. Text may be categorical.
    `features` gives the items' features for a relation to visual factors that are no stand-ins.
    """
    nodes = {
        node_type: _collect_nodes(node_type, rows, (listed_nodes or {}).get(node_type))
        for node_type in schema.node_types
    }

    def numbered(relation: Relation, frame: pd.DataFrame) -> Events:
        source = _find(nodes[relation.source], frame["source"])
        target = _find(nodes[relation.target], frame["target"])
        if relation.symmetric:
            source, target = np.sort([source, target], axis=0)
        columns: dict[str, Any] = {key: _numbers(frame, key) for key in ("time", "value", "moment")}
        columns |= {
            key: frame[key].to_numpy() for key in ("basket", "idle", "number") if key in frame
        }
        for key, kind in (("user", schema.user), ("item", schema.item)):
            if key in frame:
                columns[key] = _find(nodes[kind], frame[key])
            if f"every_{key}" in frame:
                columns[key] = np.where(frame[f"every_{key}"], np.int32(EVERY), columns[key])
        return Events(source, target, **columns)

    edges, events = edges_and_events(
        schema, {relation: numbered(relation, frame).in_order() for relation, frame in rows.items()}
    )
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
    network = Network(schema, nodes, in_order, events, conventions=conventions or Conventions())
    if also_seen is None:
        return network
    seen = numbered(schema.target, also_seen)
    seen = seen[(seen.source != UNKNOWN) & (seen.target != UNKNOWN)]
    return replace(network, also_seen=seen.in_order())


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
    if listed is None:
        return Nodes(ids, ids)
    properties = {}
    for key in listed.filter(regex=f"^{PROPERTY}"):
        numbers = pa.array(listed[key].to_numpy()).take(pc.index_in(ids, _text(listed["id"])))
        properties[key.removeprefix(PROPERTY)] = numbers.to_numpy(zero_copy_only=False)
    if "name" not in listed:
        return Nodes(ids, ids, properties)
    named = listed[listed["name"].notna() & (listed["name"] != "")]
    names = _text(named["name"]).take(pc.index_in(ids, _text(named["id"])))
    return Nodes(ids, pc.coalesce(names, ids), properties)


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
