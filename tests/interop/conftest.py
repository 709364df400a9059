from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from hinkit.network.network import Conventions
from hinkit.network.schema import Factors, Neighbours, NodeType, Relation
from tests.support.networks import (
    BOUGHT,
    BRAND,
    FRIEND,
    IN_CATEGORY,
    MADE_BY,
    PRODUCT,
    REPLACES,
    USER,
    VIEWED,
    network_of,
)

LOOK, LOOKS = NodeType("Look", "V"), Factors(2, attributes=("IN_CATEGORY",))


@pytest.fixture(scope="session")
def rich():
    """A network with one of everything that a network can hold."""
    users = ["007", "7", "Zoë Ray", "NA"]
    tagged = Relation("TAGGED", PRODUCT, NodeType("Tag", "Tg"), weight=0.25, phrase="is tagged")
    tags = [
        ("p1", "red", "007", "p1", 5.0),
        ("p1", "red", "7", "p1", 6.0),
        ("p2", "red", "someone gone", "p2", np.nan),
        ("p3", "old", "7", "p3", 7.0),
    ]
    rows = {
        BOUGHT: [
            ("007", "p1", 1_700_000_001.5, 4.5),
            ("007", "p1", 1_700_000_003.25, 0.1),
            ("007", "p2", np.nan, np.nan),
            ("7", "p1", 3.0, -2.0),
            ("7", "p3", 4.0, 0.0),
            ("Zoë Ray", "p4", 9.0, 1.0),
        ],
        replace(MADE_BY, weight=0.5): [("p1", "7"), ("p2", "7")],
        IN_CATEGORY: [("p1", "c1"), ("p2", "c1"), ("p3", "c2"), ("p4", "c2")],
        VIEWED: [],
        FRIEND: [("7", "007", 1.0), ("007", "7", 2.0), ("7", "7", 3.0), ("Zoë Ray", "7", 4.0)],
        REPLACES: [("p1", "p2"), ("p2", "p1"), ("p4", "p3")],
        tagged: pd.DataFrame(tags, columns=["source", "target", "user", "item", "time"]),
        Relation("LIKE", PRODUCT, PRODUCT, derivation=Neighbours(1)): [],
        Relation("LOOKS", PRODUCT, LOOK, derivation=LOOKS): [],
        Relation("LEANS_TO", USER, LOOK, derivation=LOOKS): [],
    }
    listed = {
        USER: pd.DataFrame({"id": users}),
        PRODUCT: pd.DataFrame({"id": ["p1", "p9"], "name": ['A "red" <hat>', "Unsold"]}),
        BRAND: pd.DataFrame({"id": ["7"], "name": ["Seven"]}),
    }
    return network_of(
        rows,
        listed_nodes=listed,
        also_seen=pd.DataFrame({"source": ["007", "7"], "target": ["p3", "p4"]}),
        conventions=Conventions(hide_cold_items=True, leak="It leaks."),
    )
