"""A network as a folder of Parquet files. Files are numbered, since names can be any text."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hinkit.arrays import NamedArrays
from hinkit.network.network import Conventions, Network
from hinkit.network.parts import Columns, Edges, FollowingRows, Memberships, Nodes, Pairs
from hinkit.network.schema import Schema


@dataclass
class _Description:
    schema: Schema
    conventions: Conventions
    following: list[int]
    fingerprint: str


def write_network(network: Network, folder: Path) -> None:
    folder.mkdir()
    schema = network.schema
    for number, node_type in enumerate(schema.node_types):
        nodes = network.nodes[node_type]
        _write(pa.table({"id": nodes.ids, "name": nodes.names}), folder, f"nodes-{number}")
    following = [schema.relations.index(relation) for relation in network.following]
    tables: dict[str, Columns] = {"also-seen": network.also_seen}
    tables |= {f"edges-{n}": network.edges[relation] for n, relation in enumerate(schema.relations)}
    tables |= {f"rows-{n}": network.following[schema.relations[n]] for n in following}
    for name, table in tables.items():
        columns = {key: _to_arrow(column) for key, column in table.columns().items()}
        _write(pa.table(columns), folder, name)
    description = _Description(schema, network.conventions, following, network.fingerprint)
    (folder / "network.json").write_bytes(msgspec.json.format(msgspec.json.encode(description)))


def read_network(folder: Path) -> Network:
    described = msgspec.json.decode((folder / "network.json").read_bytes(), type=_Description)
    relations = described.schema.relations

    def arrays(name: str) -> NamedArrays:
        table = _read(folder, name)
        return {column: _to_numpy(table[column]) for column in table.column_names}

    def edges(number: int) -> Edges:
        columns = arrays(f"edges-{number}")
        return (Memberships if "remoteness" in columns else Edges)(**columns)

    network = Network(
        schema=described.schema,
        nodes={
            node_type: Nodes(*(c.combine_chunks() for c in _read(folder, f"nodes-{n}").columns))
            for n, node_type in enumerate(described.schema.node_types)
        },
        edges={relation: edges(n) for n, relation in enumerate(relations)},
        following={relations[n]: FollowingRows(**arrays(f"rows-{n}")) for n in described.following},
        also_seen=Pairs(**arrays("also-seen")),
        conventions=described.conventions,
    )
    # Parquet's checksums vouch for the content, so the cached fingerprint need not be recomputed.
    vars(network)["fingerprint"] = described.fingerprint
    return network


def _to_arrow(column: np.ndarray) -> pa.Array:
    if column.ndim == 1:
        return pa.array(column)
    return pa.FixedSizeListArray.from_arrays(column.ravel(), column.shape[1])


def _to_numpy(column: pa.ChunkedArray) -> np.ndarray:
    if pa.types.is_fixed_size_list(column.type):
        return column.combine_chunks().flatten().to_numpy().reshape(len(column), -1).copy()
    return column.to_numpy().copy()


def _write(table: pa.Table, folder: Path, name: str) -> None:
    pq.write_table(table, folder / f"{name}.parquet", write_page_checksum=True)


def _read(folder: Path, name: str) -> pa.Table:
    with pq.ParquetFile(folder / f"{name}.parquet", page_checksum_verification=True) as file:
        return file.read()
