"""From plain tables to a network, checking all that another library may have left in them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hinkit.arrays import Floats
from hinkit.errors import InputError, choices
from hinkit.network.derived import derive, follows_from_target
from hinkit.network.interop.inference import infer_schema
from hinkit.network.interop.notes import Notes
from hinkit.network.interop.tables import EdgeTable, EdgeType, NodeTable
from hinkit.network.merging import merge_rows
from hinkit.network.network import GraphOptions, Network
from hinkit.network.parts import Edges, Nodes, Pairs
from hinkit.network.schema import Relation


def read_tables(
    node_tables: Mapping[str, NodeTable],
    edge_tables: Mapping[EdgeType, EdgeTable],
    notes: Notes | None,
    options: GraphOptions,
) -> Network:
    """Nodes keep their order. Derived relations are derived again, and not read."""
    _check_options(options, node_tables, edge_tables)
    pairs = {kind: _pairs(kind, table, node_tables) for kind, table in edge_tables.items()}
    known = notes.schema if notes else None
    schema, kinds = infer_schema(node_tables, pairs, options.get("target"), known)
    nodes = {kind: _nodes(kind.name, node_tables[kind.name], options) for kind in schema.node_types}
    edges: dict[Relation, Edges] = {}
    for relation, kind in kinds.items():
        if not relation.derivation:
            attributes = edge_tables[kind].attributes
            counted = known is not None and relation in known.relations
            edges[relation] = _edges(relation, pairs[kind], attributes, counted, options)
        elif notes and not follows_from_target(relation, schema):
            edges[relation] = notes.members(nodes, relation)
    interactions = edges[schema.target]
    if not len(interactions):
        raise InputError(f"The target {schema.target.name!r} has no edges. Name another.")
    for relation in schema.relations:
        if follows_from_target(relation, schema):
            edges[relation] = derive(relation, interactions, schema, nodes, edges)
    network = Network(schema, nodes, {relation: edges[relation] for relation in kinds})
    return _with_notes(network, notes) if notes else network


def _check_options(
    options: GraphOptions,
    node_tables: Mapping[str, NodeTable],
    edge_tables: Mapping[EdgeType, EdgeTable],
) -> None:
    for name in options.keys() - GraphOptions.__optional_keys__:
        raise InputError(f"Unknown option {name!r}. {choices(name, GraphOptions.__annotations__)}")
    for kind in [*options.get("ids", {}), *options.get("names", {})]:
        if kind not in node_tables:
            raise InputError(f"The graph has no node type {kind!r}. {choices(kind, node_tables)}")
    present = sorted({name for table in edge_tables.values() for name in table.attributes})
    for wanted in (options.get("time"), options.get("value")):
        if wanted is not None and wanted not in present:
            remedy = choices(wanted, present) if present else "They have none: leave it out."
            raise InputError(f"No edges have the attribute {wanted!r}. {remedy}")


def _nodes(kind: str, table: NodeTable, options: GraphOptions) -> Nodes:
    given = options.get("ids", {}).get(kind, table.ids)
    ids = _texts(range(table.size) if given is None else given, "ids", kind, table.size)
    if not all(ids):
        raise InputError(f"Node {ids.index('')} of {kind!r} has no id. Give it one.")
    if (repeats := pd.Index(ids).duplicated()).any():
        raise InputError(
            f"Two nodes of {kind!r} have the id {ids[repeats.argmax()]!r}. Give each its own, "
            f"with ids={{{kind!r}: [...]}}."
        )
    given = options.get("names", {}).get(kind, table.names)
    names = ids if given is None else _texts(given, "names", kind, table.size)
    names = [name or id_ for name, id_ in zip(names, ids, strict=True)]
    return Nodes(pa.array(ids, pa.large_string()), pa.array(names, pa.large_string()))


def _edges(
    relation: Relation,
    pairs: Pairs,
    attributes: Mapping[str, Any],
    counted: bool,
    options: GraphOptions,
) -> Edges:
    """`counted` says that the attribute `count` is hinkit's own."""

    def column(*names: str | None) -> Floats | None:
        name = next((name for name in names if name in attributes), None)
        return _numbers(attributes[name], name, relation, len(pairs)) if name else None

    count = column("count") if counted else None
    rows = Edges(
        pairs.source,
        pairs.target,
        # An edge that was added to the graph has a count of 0 or none.
        np.ones(len(pairs), int) if count is None else np.fmax(count, 1).astype(int),
        column(options.get("time"), "time"),
        column(options.get("value"), "value", "weight", "edge_weight"),
    )
    if relation.symmetric:
        mirrored = np.isin(Pairs(rows.target, rows.source).keys, rows.keys)
        rows = rows[(rows.source <= rows.target) | ~mirrored]
        source, target = np.sort([rows.source, rows.target], axis=0)
        rows = replace(rows, source=source, target=target)
    edges, edge_of_row = merge_rows(rows, rows.time, rows.value)
    return replace(edges, count=np.bincount(edge_of_row, rows.count).astype(np.int32))


def _with_notes(network: Network, notes: Notes) -> Network:
    schema, known = network.schema, notes.schema
    if (schema.user, schema.item) != (known.user, known.item):
        return network
    following = {
        relation: notes.following_rows(network.nodes, relation, edges)
        for relation, edges in network.edges.items()
        if relation.name in notes.following and relation in known.relations
        if relation != schema.target
    }
    network = replace(network, following=following, conventions=notes.conventions)
    if schema.target != known.target:
        return network
    return replace(network, also_seen=notes.seen_pairs(network.nodes, network.edges[schema.target]))


def _pairs(kind: EdgeType, table: EdgeTable, node_tables: Mapping[str, NodeTable]) -> Pairs:
    ends = np.asarray(table.source, np.int64), np.asarray(table.target, np.int64)
    for node_type, numbers in zip(kind[::2], ends, strict=True):
        size = node_tables[node_type].size
        if (outside := numbers[(numbers < 0) | (numbers >= size)]).size:
            raise InputError(
                f"An edge of {kind} names node {outside[0]} of {node_type!r}, which has {size:,} "
                "nodes. Correct the edge, or the number of nodes."
            )
    return Pairs(*(numbers.astype(np.int32) for numbers in ends))


def _texts(values: Iterable[Any], what: str, kind: str, size: int) -> list[str]:
    listed = values.tolist() if hasattr(values, "tolist") else list(values)
    if len(listed) != size:
        raise InputError(
            f"{kind!r} has {size:,} nodes and {len(listed):,} {what}. Give one for each node, in "
            "the graph's order."
        )
    blank = pd.Series(listed, dtype=object).isna()
    return ["" if is_blank else str(value) for value, is_blank in zip(listed, blank, strict=True)]


def _numbers(values: Any, name: str, relation: Relation, size: int) -> Floats:
    """Dates become seconds since 1970, and None becomes NaN."""
    try:
        array = np.asarray(values).reshape(size)
        if pd.api.types.infer_dtype(array) in ("date", "datetime", "datetime64"):
            since = pd.to_datetime(array, utc=True) - pd.Timestamp(0, tz="UTC")
            return since.total_seconds().to_numpy()
        numbers = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        problem = str(error)
    else:
        if not np.isinf(numbers).any():
            return numbers
        problem = "one is infinite"
    raise InputError(
        f"The attribute {name!r} of {relation.name!r} is not one number or date an edge "
        f"({problem}). Convert it, or remove it."
    )
