"""A network as a folder of Parquet files. Files are numbered, since names can be any text."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hinkit.core.arrays import NamedArrays
from hinkit.network.columns import Nodes
from hinkit.network.events import Edges, Events, Memberships
from hinkit.network.network import Conventions, Network, edges_and_events
from hinkit.network.schema import Schema
from hinkit.runtime.parallel import in_background


@dataclass
class _Description:
    schema: Schema
    conventions: Conventions
    fingerprint: str
    # The relations whose file holds events, from which the edges are made on reading.
    events: list[int] = field(default_factory=list)
    # In format 1: those that have a file of following rows beside their edges.
    following: list[int] = field(default_factory=list)
    id_columns: dict[str, list[str]] = field(default_factory=dict)


def write_network(network: Network, folder: Path) -> None:
    folder.mkdir()
    schema, fingerprint = network.schema, in_background(lambda: network.fingerprint)
    for number, node_type in enumerate(schema.node_types):
        _write(network.nodes[node_type].table(), folder, f"nodes-{number}")
    events = [n for n, relation in enumerate(schema.relations) if relation in network.events]
    tables = {"also-seen": network.also_seen} | {
        f"{'events' if n in events else 'edges'}-{n}": network.events_of(relation)
        for n, relation in enumerate(schema.relations)
    }
    for name, table in tables.items():
        columns = {key: _to_arrow(column) for key, column in table.columns().items()}
        fields = [pa.field(key, column.type, nullable=False) for key, column in columns.items()]
        _write(pa.table(columns, pa.schema(fields)), folder, name)
    description = _Description(schema, network.conventions, fingerprint.result(), events)
    description.id_columns = network.id_columns
    (folder / "network.json").write_bytes(msgspec.json.format(msgspec.json.encode(description)))


def read_network(folder: Path, version: int) -> Network:
    described = msgspec.json.decode((folder / "network.json").read_bytes(), type=_Description)
    schema, relations = described.schema, described.schema.relations
    rows = {relations[n]: Events(**_arrays(folder, f"events-{n}")) for n in described.events}
    edges, events = edges_and_events(schema, rows)
    for number, relation in enumerate(relations):
        if relation not in edges:
            columns = _arrays(folder, f"edges-{number}")
            edges[relation] = (Memberships if "remoteness" in columns else Edges)(**columns)
    network = Network(
        schema=schema,
        nodes={
            node_type: _nodes(_read(folder, f"nodes-{n}"))
            for n, node_type in enumerate(schema.node_types)
        },
        edges={relation: edges[relation] for relation in relations},
        events=events,
        also_seen=Events(**_arrays(folder, "also-seen")),
        conventions=described.conventions,
        id_columns=described.id_columns,
    )
    if version == 1:
        network = _from_format_1(network, folder, described.following)
    # The checksums vouch for the content, so the cached fingerprint need not be recomputed.
    vars(network)["fingerprint"] = described.fingerprint
    return network


def _from_format_1(network: Network, folder: Path, following: list[int]) -> Network:
    """Each edge is one event that keeps its count. Following rows named their edge by number."""
    edges, events = dict(network.edges), {}
    for number in following:
        rows, relation = _arrays(folder, f"rows-{number}"), network.schema.relations[number]
        ends, user, item = edges[relation][rows.pop("edge")], rows.pop("source"), rows.pop("target")
        events[relation] = Events(ends.source, ends.target, user=user, item=item, **rows).in_order()
    for relation in network.schema.interaction_relations:
        # What such a pair added up to was not kept, so it stays an edge.
        if (values := edges[relation].value) is not None and (values < 0).any():
            edges[relation] = replace(edges[relation], total=np.full(len(values), np.nan))
    return replace(network, edges=edges, events=events)


def _nodes(table: pa.Table) -> Nodes:
    properties = {name: _to_numpy(table[name]) for name in table.column_names[2:]}
    return Nodes(table["id"].combine_chunks(), table["name"].combine_chunks(), properties)


def _arrays(folder: Path, name: str) -> NamedArrays:
    table = _read(folder, name)
    return {column: _to_numpy(table[column]) for column in table.column_names}


def _to_arrow(column: np.ndarray) -> pa.Array:
    if column.ndim == 1:
        return pa.array(column)
    return pa.FixedSizeListArray.from_arrays(column.ravel(), column.shape[1])


def _to_numpy(column: pa.ChunkedArray) -> np.ndarray:
    """Arrow's own imports pandas, and gives read-only arrays, for which numba compiles anew."""
    if pa.types.is_fixed_size_list(column.type):
        flat = pa.chunked_array([column.combine_chunks().flatten()])
        return _to_numpy(flat).reshape(len(column), -1)
    kind = column.type.to_pandas_dtype()
    if not len(column):
        return np.empty(0, kind)
    whole = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    present, data = whole.buffers()
    values = np.frombuffer(data, kind, len(column))
    if column.null_count:
        bits = np.unpackbits(np.frombuffer(present, np.uint8), count=len(column), bitorder="little")
        return np.where(bits, values, np.nan)
    return values


def _write(table: pa.Table, folder: Path, name: str) -> None:
    # Packing would take most of an append's time, and most of a read's.
    plain = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    pq.write_table(table, folder / f"{name}.parquet", max(len(table), 1), **plain)


def _read(folder: Path, name: str) -> pa.Table:
    # hinkit 0.1.0 had no checksums but Parquet's own.
    path = folder / f"{name}.parquet"
    with pq.ParquetFile(path, memory_map=True, page_checksum_verification=True) as file:
        return file.read()
