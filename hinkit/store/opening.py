"""Filling and opening whichever database a workspace uses. Each driver is imported on need."""

from pathlib import Path
from typing import Any

from hinkit.network.network import Network
from hinkit.network.schema import Schema
from hinkit.store.naming import Naming, embedded_naming
from hinkit.store.store import Store, StoreKind
from hinkit.workspace.workspace import Record, Workspace


def store_kind(record: Record) -> StoreKind:
    return "neo4j" if record.store else "embedded"


def build_store(network: Network, folder: Path, neo4j: str | None) -> dict[str, Any]:
    """Write the network to its database, and return the record's `store`."""
    from hinkit.store.embedded import build_embedded

    build_embedded(network, folder)
    return {}


def open_store(workspace: Workspace, record: Record, network: Network) -> Store:
    from hinkit.store.embedded import open_embedded

    return open_embedded(workspace, record, network)


def store_naming(record: Record, schema: Schema) -> Naming:
    return embedded_naming(schema)
