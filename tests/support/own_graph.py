"""A user's own graph in Neo4j: other names than the network's, integer ids, parallel edges."""

from copy import deepcopy

import numpy as np
import pandas as pd

ODD = "a`b.c {{x}} $y '\"<i>;\\u0060"
ODD_NAME = "<img src=x onerror=alert(1)> '); //\\"

_MANIFEST = {
    "nodes": {
        "User": {"label": "Customer", "id": "number", "name": "full name"},
        "Product": {"label": ODD, "id": "sku`", "name": "title"},
        "Brand": {"label": "Maker", "id": "name"},
    },
    "relations": {
        "BOUGHT": {
            "type": "ORDERED",
            "from": {"type": "User"},
            "to": {"type": "Product"},
            "time": "at",
            "value": "stars",
            "target": True,
        },
        "MADE_BY": {
            "type": ODD,
            "reverse": True,
            "from": {"type": "Product"},
            "to": {"type": "Brand"},
        },
        "FRIEND": {
            "type": "KNOWS",
            "symmetric": True,
            "from": {"type": "User"},
            "to": {"type": "User"},
        },
    },
}
PRODUCT = "`a``b.c {{x}} $y '\"<i>;\\u005Cu0060`"


def manifest(**changes):
    """`BOUGHT={"filter": ...}` adds keys to a relation."""
    content = deepcopy(_MANIFEST)
    for name, keys in changes.items():
        content["relations"].setdefault(name, {}).update(keys)
    return content


def sku(number):
    return f"p'{number}\\<b>"


def build(server):
    """Returns the orders. Some customers are staff too, and staff order as well."""
    rng = np.random.default_rng(0)
    users = np.repeat(np.arange(24), 9)
    orders = pd.DataFrame(
        {
            "user": users,
            "item": [sku(n) for n in users % 3 * 10 + rng.integers(0, 12, len(users))],
            "at": 1_700_000_000 + 3_600 * rng.permutation(len(users)),
            "stars": rng.integers(1, 6, len(users)),
        }
    )
    products = [{"sku": sku(n), "title": f"{ODD_NAME}{n}", "n": n} for n in range(32)]
    server.run("UNWIND range(0, 23) AS n CREATE (:Customer {number: n, `full name`: 'Nr ' + n})")
    server.run("MATCH (c:Customer WHERE c.number < 3) SET c:Staff")
    server.run(
        f"UNWIND $rows AS row CREATE (p:{PRODUCT} {{`sku```: row.sku, title: row.title, "
        "shelves: ['s' + row.n / 10, 'all']}) MERGE (m:Maker {name: 'm' + row.n / 5}) "
        f"CREATE (m)-[:{PRODUCT}]->(p)",
        rows=products,
    )
    server.run(
        "UNWIND $rows AS row MATCH (c:Customer {number: row.user}), (p {`sku```: row.item}) "
        "CREATE (c)-[:ORDERED {at: datetime({epochSeconds: row.at, timezone: 'Asia/Tokyo'}), "
        "stars: row.stars}]->(p)",
        rows=orders.to_dict("records"),
    )
    server.run(
        "MATCH (a:Customer), (b:Customer) WHERE abs(a.number - b.number) = 3 AND a.number % 4 > 0 "
        "OR a.number + b.number = 0 CREATE (a)-[:KNOWS]->(b)"
    )
    server.run("MATCH (p {`sku```: $sku}) CREATE (:Staff {number: 5})-[:ORDERED]->(p)", sku=sku(0))
    server.run("MATCH (c:Customer {number: 1}) CREATE (c)-[:ORDERED]->(:Taxi)")
    return orders


def everything(server):
    nodes = server.run("MATCH (n) RETURN elementId(n) AS e, labels(n), properties(n) ORDER BY e")
    links = server.run(
        "MATCH ()-[r]->() RETURN elementId(r) AS e, type(r), properties(r) ORDER BY e"
    )
    return nodes + links + server.run("SHOW INDEXES YIELD name RETURN name ORDER BY name")
