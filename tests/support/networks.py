"""Small networks for tests."""

import numpy as np
import pandas as pd

from hinkit.network.assemble import assemble
from hinkit.network.schema import NodeType, Relation, Schema
from hinkit.workspace.workspace import Workspace

USER = NodeType("User", "U")
PRODUCT = NodeType("Product", "P")
BRAND = NodeType("Brand", "B")
CATEGORY = NodeType("Category", "C")
BOUGHT = Relation("BOUGHT", USER, PRODUCT)
VIEWED = Relation("VIEWED", USER, PRODUCT)
MADE_BY = Relation("MADE_BY", PRODUCT, BRAND)
IN_CATEGORY = Relation("IN_CATEGORY", PRODUCT, CATEGORY)
FRIEND = Relation("FRIEND", USER, USER, symmetric=True)
REPLACES = Relation("REPLACES", PRODUCT, PRODUCT)
SHOP = (BOUGHT, MADE_BY, IN_CATEGORY)
TANGLED = (*SHOP, VIEWED, FRIEND, REPLACES)


def schema_of(*relations):
    """The first relation is the target."""
    ends = (end for relation in relations for end in (relation.source, relation.target))
    return Schema(tuple(dict.fromkeys(ends)), relations, relations[0])


def network_of(rows, **options):
    """`rows` maps each relation, target first, to a frame or to (source, target, time, value)."""
    columns = ["source", "target", "time", "value"]
    frames = {
        relation: given
        if isinstance(given, pd.DataFrame)
        else pd.DataFrame(given, columns=columns[: len(given[0]) if given else 2])
        for relation, given in rows.items()
        if not relation.derivation
    }
    return assemble(schema_of(*rows), frames, **options)


def random_network(seed, relations=SHOP, size=6, density=0.3):
    """A random graph with repeated rows, self-loops and nodes that have no edge."""
    rng = np.random.default_rng(seed)
    ids = {
        node_type: [f"{node_type.code.lower()}{n}" for n in range(size)]
        for node_type in schema_of(*relations).node_types
    }
    draws = max(1, round(density * size * size))
    rows = {
        relation: pd.DataFrame(
            {
                "source": rng.choice(ids[relation.source], draws),
                "target": rng.choice(ids[relation.target], draws),
            }
        )
        for relation in relations
    }
    listed = {node_type: pd.DataFrame({"id": names}) for node_type, names in ids.items()}
    return network_of(rows, listed_nodes=listed)


def store_network(network, folder):
    """Make `folder` a workspace of `network`. Its embedded database is built on first use."""
    Workspace(folder).replace_network(network, "a test", lambda network_folder: {})
    return folder
