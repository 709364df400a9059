"""Filling and opening whichever database a workspace uses. Each driver is imported on need."""

from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from hinkit.errors import HinkitError
from hinkit.network.network import Network
from hinkit.network.schema import Schema
from hinkit.store.naming import Naming, embedded_naming, natural_naming
from hinkit.store.neo4j.address import Address, Neo4jRecord, refuse_foreign_password
from hinkit.store.query import Query
from hinkit.store.store import Store, StoreKind
from hinkit.workspace.damage import reading
from hinkit.workspace.workspace import Record, Workspace


def store_kind(record: Record) -> StoreKind:
    return "neo4j" if record.store else "embedded"


def neo4j_record(record: Record) -> Neo4jRecord:
    with reading(Path("hinkit.json"), "Run `hinkit load` again."):
        return msgspec.convert(record.store, Neo4jRecord)


def store_uri(record: Record) -> str | None:
    return neo4j_record(record).address.uri if record.store else None


def store_naming(record: Record, schema: Schema) -> Naming:
    return neo4j_record(record).naming if record.store else embedded_naming(schema)


def build_store(
    workspace: Workspace,
    network: Network,
    source: str,
    address: Address | None,
    replace: bool,
    folder: Path,
) -> dict[str, Any]:
    """Write the network to Neo4j, and return the record's `store`.

    The embedded database waits for its first query.
    """
    if address is None:
        return {}

    from hinkit.store.neo4j.connection import Neo4jConnection
    from hinkit.store.neo4j.connector import mark_verified
    from hinkit.store.neo4j.load import Loader

    with Neo4jConnection(address) as connection:
        Loader(connection, network).load(source, str(workspace.folder), replace)
        mark_verified(folder, connection.state)
    return msgspec.to_builtins(Neo4jRecord(address, natural_naming(network.schema)))


def update_store(
    workspace: Workspace, record: Record, before: Network, network: Network, folder: Path
) -> dict[str, Any]:
    """`build_store` for an append: only what has changed since `before` is written."""
    if not record.store:
        return {}

    from hinkit.store.neo4j.connection import Neo4jConnection
    from hinkit.store.neo4j.connector import mark_verified, verified_state
    from hinkit.store.neo4j.load import Loader

    address = neo4j_record(record).address
    refuse_foreign_password(address)
    with Neo4jConnection(address) as connection:
        connection.read(Query("RETURN 1"))
        was_right = connection.state == verified_state(workspace.network_folder(record))
        is_right = Loader(connection, network).append(before, record.source, str(workspace.folder))
        if is_right or was_right:
            mark_verified(folder, connection.state)
    return msgspec.to_builtins(Neo4jRecord(address, natural_naming(network.schema)))


def open_store(workspace: Workspace, record: Record, network: Network) -> Store:
    if not record.store:
        _require_ladybug()
        from hinkit.store.embedded import open_embedded

        return open_embedded(workspace, record, network)

    from hinkit.store.neo4j.checks import WrittenChecks
    from hinkit.store.neo4j.connection import Neo4jConnection
    from hinkit.store.neo4j.connector import Checks, Neo4jConnector
    from hinkit.store.neo4j.existing import ExistingChecks

    described = neo4j_record(record)
    refuse_foreign_password(described.address)
    connection = Neo4jConnection(described.address)
    checks: Checks = (
        ExistingChecks(connection, described.sightings)
        if described.sightings
        else WrittenChecks(connection, network)
    )
    return Store(
        described.naming, Neo4jConnector(connection, checks, workspace.network_folder(record))
    )


def _require_ladybug() -> None:
    try:
        # The package loads its compiled part only when it is asked for something.
        _ = import_module("ladybug").__version__
    except (ImportError, OSError, RuntimeError) as error:
        raise HinkitError(
            "Cypher runs on the embedded database, Ladybug, which does not start on this machine. "
            "It needs OpenSSL 3: install that, or load with --neo4j. Counting and mining also work "
            f"with --engine matrix, and recommending needs no database. Ladybug says: {error}"
        ) from error
