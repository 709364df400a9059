"""Loading into Neo4j, beside the user's own data."""

import numpy as np
import pandas as pd
import pytest

from hinkit import Hinkit, HinkitError, InputError
from hinkit.network.notation import parse_path
from hinkit.network.schema import Relation
from hinkit.paths.cypher_engine import CypherEngine
from hinkit.store.neo4j import batches as neo4j_batches
from hinkit.store.neo4j.marker import set_marker_query
from hinkit.store.neo4j.writer import Writer
from tests.support.networks import (
    BOUGHT,
    BRAND,
    IN_CATEGORY,
    MADE_BY,
    PRODUCT,
    TANGLED,
    USER,
    network_of,
    random_network,
)

OLD = network_of(
    {
        BOUGHT: [("u", "p1", 1, 5), ("u", "p1", 2, 4), ("u", "p2", 3, None), ("v", "p3", 4, 1)],
        MADE_BY: [("p1", "b"), ("p2", "b")],
        IN_CATEGORY: [("p1", "c")],
    },
    listed_nodes={PRODUCT: pd.DataFrame({"id": ["p1"], "name": ["Old name"]})},
)
# A node renamed, one added and one gone; edges changed, added and gone; a type gone; and a
# relation that joins other types than before.
NEW = network_of(
    {
        BOUGHT: [("u", "p1", 9, None), ("v", "p2", 4, 1), ("v", "p4", 4, 1)],
        Relation("MADE_BY", USER, BRAND): [("u", "b")],
    },
    listed_nodes={PRODUCT: pd.DataFrame({"id": ["p1"], "name": ["New name"]})},
)


@pytest.fixture
def kit(tmp_path):
    return Hinkit(tmp_path / "hinkit-workspace")


def stored(server):
    """Every node and relationship in the database, but the marker."""
    nodes = server.run("MATCH (n:!HinkitNetwork) RETURN labels(n)[0], n.id, n.name")
    links = server.run(
        "MATCH (a)-[r]->(b) RETURN type(r), a.id, b.id, coalesce(r.count, 1), r.time, r.value"
    )
    return sorted(map(tuple, nodes + links), key=repr)


def expected(network):
    rows = [
        (kind.name, *node)
        for kind, nodes in network.nodes.items()
        for node in zip(nodes.ids.to_pylist(), nodes.names.to_pylist(), strict=True)
    ]
    for relation, edges in network.edges.items():
        for n in range(len(edges)):
            (source,) = network.nodes[relation.source].ids_of([edges.source[n]])
            (target,) = network.nodes[relation.target].ids_of([edges.target[n]])
            numbers = [np.nan if c is None else c[n].item() for c in (edges.time, edges.value)]
            numbers = [None if np.isnan(number) else number for number in numbers]
            rows.append((relation.name, source, target, edges.count[n].item(), *numbers))
    return sorted(rows, key=repr)


def everything(server):
    return server.run(
        "MATCH (n) OPTIONAL MATCH (n)-[r]->() "
        "RETURN elementId(n) AS a, properties(n), elementId(r) AS b, properties(r) ORDER BY a, b"
    )


def constrained(server):
    rows = server.run("SHOW UNIQUENESS CONSTRAINTS YIELD labelsOrTypes, properties")
    return {label for (label,), properties in rows if properties == ["id"]} - {"HinkitNetwork"}


def test_the_same_data_changes_nothing_and_newer_data_replaces_it(neo4j, kit):
    loaded = kit.load(OLD, neo4j=neo4j.uri)
    assert (loaded.store, loaded.uri, loaded.in_sync) == ("neo4j", neo4j.uri, True)
    assert stored(neo4j) == expected(OLD)
    assert constrained(neo4j) == {"User", "Product", "Brand", "Category"}
    before = kit.project.store().connector.connection.state
    kit.load(OLD, neo4j=neo4j.uri)
    assert kit.project.store().connector.connection.state == before
    kit.load(NEW, neo4j=neo4j.uri)
    assert stored(neo4j) == expected(NEW)
    assert constrained(neo4j) == {"User", "Product", "Brand"}
    assert kit.project.store().connector.connection.state != before


def test_each_of_several_random_networks_replaces_the_last(neo4j, kit, monkeypatch):
    monkeypatch.setattr(neo4j_batches, "BATCH_ROWS", 7)
    monkeypatch.setenv("NEO4J_URI", neo4j.uri)
    for seed, size in enumerate((6, 9, 4)):
        network = random_network(seed, TANGLED, size)
        kit.load(network)
        assert stored(neo4j) == expected(network)


def test_another_servers_password_is_not_sent_to_the_workspaces(neo4j, kit, monkeypatch):
    kit.load(OLD, neo4j=neo4j.uri)
    monkeypatch.setenv("NEO4J_URI", "bolt://127.0.0.1:1")
    later = Hinkit(kit.workspace.folder)
    for ask in (lambda: later.cypher("RETURN 1 AS one"), lambda: later.push(clear=True)):
        with pytest.raises(InputError, match="NEO4J_PASSWORD was not sent"):
            ask()
    monkeypatch.setenv("NEO4J_URI", neo4j.uri.replace("bolt:", "neo4j:"))
    assert later.cypher("RETURN 1 AS one")["one"].tolist() == [1]


def test_the_users_own_data_outlives_loads(neo4j, kit):
    neo4j.run("CREATE (:Firm {id: 'f'})-[:BOUGHT]->(:Site {id: 's'})")
    kit.load(OLD, neo4j=neo4j.uri)
    neo4j.run(
        "MATCH (p:Product {id: 'p1'}), (u:User {id: 'u'}) SET p.rank = 3 "
        "CREATE (:Note {id: 'n'})-[:ABOUT]->(p), (u)-[:IN_CATEGORY]->(u)"
    )
    assert kit.info().in_sync
    own = set(stored(neo4j)) - set(expected(OLD))
    assert len(own) == 6
    kit.load(NEW, neo4j=neo4j.uri)
    assert set(stored(neo4j)) == own | set(expected(NEW))
    assert neo4j.run("MATCH (p:Product {id: 'p1'}) RETURN p.rank") == [[3]]


@pytest.mark.parametrize(
    ("theirs", "words"),
    [
        ("CREATE (:User {id: 'w'}), (:User)", "2 nodes with the label 'User'"),
        (
            "MATCH (u:User {id: 'u'}), (p:Product {id: 'p2'}) CREATE (u)-[:BOUGHT]->(p)",
            "1 relationship of type 'BOUGHT'",
        ),
        ("MATCH (p:Product {id: 'p3'}) CREATE (:Note)-[:ABOUT]->(p)", "the Product 'p3'"),
        ("MATCH (c:Category) CREATE (c)-[:PARENT]->(c)", "the Category 'c'"),
    ],
)
def test_the_users_data_in_the_way_stops_a_load_before_any_change(neo4j, kit, theirs, words):
    kit.load(OLD, neo4j=neo4j.uri)
    neo4j.run(theirs)
    before = everything(neo4j)
    with pytest.raises(InputError, match=words):
        kit.load(NEW, neo4j=neo4j.uri)
    assert everything(neo4j) == before
    assert kit.network.fingerprint == OLD.fingerprint


@pytest.mark.parametrize(
    ("theirs", "words"),
    [
        ("CREATE (:Brand {id: 'b', name: 'b'})", "1 node with the label 'Brand'"),
        ("CREATE INDEX mine FOR (n:User) ON n.id", "the index 'mine'"),
    ],
)
def test_a_first_load_that_is_refused_leaves_no_trace(neo4j, kit, theirs, words):
    neo4j.run(theirs)
    before = everything(neo4j)
    with pytest.raises(InputError, match=words):
        kit.load(OLD, neo4j=neo4j.uri)
    assert (everything(neo4j), neo4j.run("SHOW CONSTRAINTS")) == (before, [])
    assert kit.workspace.is_empty


def before_commit(monkeypatch, number, action):
    """Run `action` once, ahead of the load's commit with this number."""
    commit, numbers = Writer.commit, iter(range(10**6))

    def disturbed(writer, query):
        if next(numbers) == number:
            action()
        return commit(writer, query)

    monkeypatch.setattr(Writer, "commit", disturbed)


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize(("commits", "resumed"), [(1, OLD), (4, NEW), (8, NEW)])
def test_an_interrupted_load_is_never_queried_and_the_next_one_finishes(
    neo4j, kit, run, monkeypatch, commits, resumed
):
    kit.load(OLD, neo4j=neo4j.uri)
    before_commit(monkeypatch, commits, interrupt)
    with pytest.raises(KeyboardInterrupt):
        kit.load(NEW, neo4j=neo4j.uri)
    outcome = run("paths", "UPBP", "--user", "u")
    assert (outcome.status, outcome.out) == (1, "")
    assert "incomplete" in outcome.err
    assert run("info", "--json").json["in_sync"] is False
    kit.load(resumed, neo4j=neo4j.uri)
    assert stored(neo4j) == expected(resumed)


def test_of_two_loads_at_once_the_later_wins(neo4j, kit, tmp_path, monkeypatch):
    rival = Hinkit(tmp_path / "rival")
    before_commit(monkeypatch, 3, lambda: rival.load(NEW, neo4j=neo4j.uri))
    with pytest.raises(HinkitError, match="Another load"):
        kit.load(OLD, neo4j=neo4j.uri)
    assert stored(neo4j) == expected(NEW)
    assert rival.info().in_sync


def test_a_workspace_notices_when_another_takes_its_database(neo4j, kit, tmp_path, caplog):
    kit.load(OLD, neo4j=neo4j.uri)
    engine = kit.project.engine(None, kit.view)
    rival = Hinkit(tmp_path / "rival")
    rival.load(OLD, neo4j=neo4j.uri)
    assert kit.info().in_sync
    with pytest.raises(InputError, match=f"{kit.workspace.folder}.*--replace"):
        rival.load(NEW, neo4j=neo4j.uri)
    assert stored(neo4j) == expected(OLD)
    assert rival.info().in_sync and not caplog.messages
    rival.load(NEW, neo4j=neo4j.uri, replace=True)
    with pytest.raises(HinkitError, match=r"another network.*rival"):
        kit.cypher("RETURN 1")
    with pytest.raises(HinkitError, match="another network"):
        engine.counts(parse_path("UPBP", OLD.schema), 0)
    caplog.clear()
    assert len(Hinkit(kit.workspace.folder).metapaths(max_length=3)) == 3
    assert "does not match the workspace" in caplog.text


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ("MATCH (n) DETACH DELETE n", "no network"),
        ("MATCH (:Product {id: 'p2'})-[r:MADE_BY]->() DELETE r", "1 MADE_BY relationships"),
        ("MATCH (n:Brand) SET n.id = 5", "in Brand"),
        ("MATCH ()-[r:BOUGHT {value: 1}]->() SET r.value = 'five'", "1 in BOUGHT"),
        (
            "MATCH (:Product {id: 'p2'})-[r:MADE_BY]->(b), (p:Product {id: 'p1'}) "
            "DELETE r CREATE (p)-[:MADE_BY {hinkit: true}]->(b)",
            "in MADE_BY",
        ),
    ],
)
def test_an_edit_by_hand_is_noticed_and_a_load_mends_it(neo4j, kit, run, edit, words):
    kit.load(OLD, neo4j=neo4j.uri)
    neo4j.run(edit)
    outcome = run("info", "--json")
    assert outcome.json["in_sync"] is False
    assert words in outcome.err
    assert run("cypher", "RETURN 1").status == 1
    kit.load(OLD, neo4j=neo4j.uri)
    assert stored(neo4j) == expected(OLD)


def test_what_hinkit_wrote_beside_a_network_goes_with_it(neo4j, kit):
    kit.load(OLD, neo4j=neo4j.uri)
    noted = set_marker_query(["Remark"], ["SUGGESTED"])
    neo4j.run(noted.text, **noted.parameters)
    neo4j.run(
        "MATCH (u:User), (p:Product) CREATE (u)-[:SUGGESTED {hinkit: true}]->(p), "
        "(:Remark {hinkit: true})"
    )
    before = everything(neo4j)
    assert kit.load(OLD, neo4j=neo4j.uri).in_sync
    assert everything(neo4j) == before
    kit.load(NEW, neo4j=neo4j.uri)
    assert stored(neo4j) == expected(NEW)


def test_mining_by_cypher_gives_the_matrix_engines_pairs(neo4j, tmp_path):
    network = random_network(1, size=40, density=0.12)
    on_neo4j, embedded = Hinkit(tmp_path / "a"), Hinkit(tmp_path / "b")
    on_neo4j.load(network, neo4j=neo4j.uri)
    embedded.load(network)
    assert isinstance(on_neo4j.project.engine(None, on_neo4j.view), CypherEngine)
    by_cypher, by_matrix = (kit.mine_pairs(max_length=7).pairs for kit in (on_neo4j, embedded))
    assert len(by_matrix)
    pd.testing.assert_frame_equal(by_cypher, by_matrix)


def test_first_time_and_total_come_and_go_with_repeats(kit, neo4j):
    query = "MATCH ()-[r:BOUGHT]->({id: 'p1'}) RETURN r.first_time, r.total"
    for network, expected in ((OLD, [1, 9]), (NEW, [None, None]), (OLD, [1, 9])):
        kit.load(network, neo4j=neo4j.uri)
        assert list(map(list, neo4j.run(query))) == [expected]
