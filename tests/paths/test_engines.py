"""One contract for every engine on every store, against the plain enumerator."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from hinkit import Hinkit, InputError
from hinkit.network.columns import Pairs
from hinkit.network.holdout import Holdout
from hinkit.network.metapath import MetaPath
from hinkit.network.notation import parse_path
from hinkit.network.schema import Neighbours, NodeType, Relation
from hinkit.network.splits import split_pairs
from hinkit.network.view import DEGREE_WEIGHTED, PLAIN, View
from hinkit.paths import cypher_engine
from hinkit.store.naming import Naming, NodeNaming, RelationNaming
from tests.ingest.edges import edges_of, ids_of
from tests.support.networks import (
    BOUGHT,
    IN_CATEGORY,
    MADE_BY,
    PRODUCT,
    TANGLED,
    USER,
    VIEWED,
    network_of,
    random_network,
)
from tests.support.walks import count_walks, list_walks

SIMILAR = Relation("SIMILAR", PRODUCT, PRODUCT, derivation=Neighbours(2))


class Bench:
    """An engine, and a workspace whose network is in a store."""

    def __init__(self, folder, engine, uri):
        self.kit, self.name, self.uri = Hinkit(folder), engine, uri

    def load(self, network):
        self.kit.project.replace_network(network, "a test", self.uri, None, True)
        return self.kit.view

    def engine(self, view):
        return self.kit.project.engine(self.name, view)

    def paths(self, *arguments, **options):
        return self.kit.paths(*arguments, engine=self.name, **options)

    def counts(self, path, user):
        found = self.paths(path, user).counts
        return dict(zip(found["item"], found["count"], strict=True))


@pytest.fixture(params=["matrix", "embedded", "neo4j"])
def bench(request, tmp_path):
    uri = request.getfixturevalue("neo4j").uri if request.param == "neo4j" else None
    return Bench(tmp_path, "matrix" if request.param == "matrix" else "cypher", uri)


def random_paths(schema, rng, longest):
    """A meta-path through each step of the schema."""
    for step in schema.steps:
        steps = [step]
        for _ in range(rng.integers(longest)):
            onward = schema.steps_from(steps[-1].end)
            steps.append(onward[rng.integers(len(onward))])
        yield MetaPath(tuple(steps))


@pytest.fixture(params=["whole", "hiding", "before returns"])
def tangle(request, bench):
    """An engine on a random graph with every kind of relation, and a random generator."""
    seed = len(request.param)
    network = random_network(seed, (*TANGLED, SIMILAR), size=6, density=0.4)
    if request.param == "before returns":
        draws = np.random.default_rng(seed).integers(6, size=(30, 3)).tolist()
        bought = [(f"u{u}", f"p{p}", float(day), 1 if day < 4 else -9) for u, p, day in draws]
        sides = {r: edges_of(network, r.name) for r in TANGLED[1:]}
        listed = {kind: pd.DataFrame({"id": ids_of(network, kind.name)}) for kind in network.nodes}
        network = network_of({BOUGHT: bought, **sides}, listed_nodes=listed)
    view = bench.load(network)
    if request.param == "before returns":
        view = view.less(Holdout(cutoff=3))
        assert len(view.hidden_edges(BOUGHT)) and len(view.added_edges(BOUGHT))
    if request.param == "hiding":
        bought = view.edges(BOUGHT)
        view = view.hide(Pairs(bought.source[::3], bought.target[::3]))
        assert len(view.hidden_edges(VIEWED))
        assert not np.isin(view.edges(SIMILAR).keys, view.network.edges[SIMILAR].keys).all()
    return bench.engine(view), np.random.default_rng(seed)


def test_counts_match_the_enumerator(tangle):
    engine, rng = tangle
    for path in random_paths(engine.view.schema, rng, 4):
        for weighted, exponents in ((False, PLAIN), (True, DEGREE_WEIGHTED)):
            found = [engine.counts(path, start, weighted) for start in range(6)]
            np.testing.assert_allclose(found, count_walks(engine.view, path, exponents), 1e-12)


def test_segments_match_the_enumerator(tangle, bench, monkeypatch):
    view, rng = tangle[0].view, tangle[1]
    # The second limit has every segment fetched as single hops, and those in pages.
    for limit in (10**6, 5):
        monkeypatch.setattr(cypher_engine, "_DENSE_WALKS", limit)
        monkeypatch.setattr(cypher_engine, "_EDGES_A_QUERY", limit)
        engine = bench.engine(view)
        for path in random_paths(view.schema, rng, 3):
            expected = count_walks(view, path, DEGREE_WEIGHTED)
            np.testing.assert_allclose(engine.segment(path).toarray(), expected, 1e-12)


def test_instances_are_all_the_walks_and_the_same_from_every_engine(tangle, bench):
    engine, rng = tangle
    matrix = bench.kit.project.engine("matrix", engine.view)
    for path in random_paths(engine.view.schema, rng, 4):
        walks = list_walks(engine.view, path)
        for start, end in rng.integers(6, size=(3, 2)).tolist():
            expected = {walk for walk in walks if (walk[0], walk[-1]) == (start, end)}
            found = engine.instances(path, start, end, 1000)
            assert sorted(walk.nodes for walk in found) == sorted(expected)
            assert engine.instances(path, start, end, 2) == matrix.instances(path, start, end, 2)


def test_a_walk_may_reuse_an_edge(bench):
    bench.load(
        network_of(
            {
                BOUGHT: [("u", "p1")],
                MADE_BY: [("p1", "b"), ("p2", "b")],
                IN_CATEGORY: [("p1", "c"), ("p2", "c"), ("p3", "c")],
            }
        )
    )
    assert bench.counts("UPBPCP", "u") == {"p1": 2, "p2": 2, "p3": 2}
    pair = bench.paths("UPBPCP", "u", "p3")
    assert pair.count == 2
    assert pair.instances == [["u", "p1", "b", "p2", "c", "p3"], ["u", "p1", "b", "p1", "c", "p3"]]


def test_relations_between_the_same_types_stay_apart(bench):
    same_category = [("p1", "c1"), ("p2", "c1"), ("p3", "c2")]
    bench.load(
        network_of({BOUGHT: [("u", "p1")], VIEWED: [("u", "p3")], IN_CATEGORY: same_category})
    )
    assert bench.counts("U-BOUGHT-P-C-P", "u") == {"p1": 1, "p2": 1}
    assert bench.counts("U-VIEWED-P-C-P", "u") == {"p3": 1}
    with pytest.raises(InputError, match=r"U-BOUGHT-P.*U-VIEWED-P"):
        bench.paths("UPCP", "u")


def test_one_id_in_three_types_is_three_nodes(bench):
    bench.load(network_of({BOUGHT: [("1", "1")], MADE_BY: [("1", "1"), ("2", "1")]}))
    assert bench.counts("UPBP", "1") == {"1": 1, "2": 1}
    assert bench.kit.cypher("MATCH (n {id: '1'}) RETURN count(n) AS n")["n"][0] == 3


def test_an_empty_relation_gives_no_walks(bench):
    view = bench.load(network_of({BOUGHT: [("u", "p")], MADE_BY: []}))
    assert bench.counts("UPBP", "u") == {}
    assert bench.paths("UPBP", "u", "p").instances == []
    assert bench.engine(view).segment(parse_path("PBP", view.schema)).nnz == 0


def test_odd_names_and_ids_stay_text(bench):
    odd = "a`b'c\"d $x {{x}} <<x>> <script> = \\u0060 \\ . % ) // é"
    user, item = NodeType(f"U{odd}", "U"), NodeType("Order", "P")
    kind = NodeType(f"`) DETACH DELETE n //{odd}\\", "K")
    ids = [odd, "=1+1", "007", "7", "7.0", "nan", "NULL", "[1]", '{"a": 1}', "a\\", "\\u0027\n"]
    target, side = Relation(f"R{odd}", user, item), Relation("MATCH", item, kind)
    view = bench.load(
        network_of({target: [(odd, id_) for id_ in ids[:2]], side: [(id_, odd) for id_ in ids]})
    )
    assert bench.counts("UPKP", odd) == dict.fromkeys(ids, 2)
    for id_ in ids:
        assert {walk[-1] for walk in bench.paths("UPKP", odd, id_).instances} == {id_}
    hiding = view.hide(view.edges(target)[np.array([0])])
    path = parse_path("UPKP", view.schema)
    expected = count_walks(hiding, path, DEGREE_WEIGHTED)
    np.testing.assert_allclose(bench.engine(hiding).segment(path).toarray(), expected)
    drawing = bench.paths("UPKP", odd, ids[-1], show_cypher=True).cypher
    drawn = bench.kit.cypher(drawing)["hop3"]
    assert [hop["nodes"][-1]["properties"]["id"] for hop in drawn] == [ids[-1]] * 2


def test_a_count_is_exact_or_refused(bench):
    everyone = [(f"u{user}", f"p{item}") for user in range(7) for item in range(7)]
    bench.load(network_of({BOUGHT: everyone}))
    assert 7**18 < 2**53 < 7**20 < 2**63 < 7**24
    assert set(bench.counts("UP" * 10, "u0").values()) == {7**18}
    assert bench.paths("UP" * 10, "u0", "p0").count == 7**18
    for path in ("UP" * 11, "UP" * 13):
        for item in (None, "p0"):
            with pytest.raises(InputError, match=r"exact only below 2\^53"):
                bench.paths(path, "u0", item)
    pair = bench.paths("UP" * 13, "u0", "p0", weighted=True, top=3)
    assert pair.count == pytest.approx(1 / 7)
    assert len(pair.instances) == 3


def test_a_huge_category_is_never_squared(bench):
    items = [f"p{n}" for n in range(20_000)]
    in_one = pd.DataFrame({"source": items, "target": "c"})
    bench.load(network_of({BOUGHT: [("u", "p0"), ("u", "p1")], IN_CATEGORY: in_one}))
    assert set(bench.counts("UPCPCPCP", "u").values()) == {2 * 20_000**2}
    pair = bench.paths("UPCPCPCP", "u", "p5", top=4)
    assert (pair.count, len(pair.instances)) == (2 * 20_000**2, 4)


def test_a_store_may_name_things_its_own_way(neo4j, tmp_path):
    """Other labels, integer ids, parallel relationships, and a relation that is left out."""
    rows = {BOUGHT: [("1", "5"), ("2", "5"), ("2", "6")], MADE_BY: [("5", "b"), ("6", "b")]}
    bench = Bench(tmp_path, "cypher", neo4j.uri)
    view = bench.load(network_of(rows))
    neo4j.run(
        "CREATE (a:Client {no: 1}), (b:Client {no: 2}), (p:Ware {no: 5}), (q:Ware {no: 6}), "
        "(a)-[:GOT]->(p), (a)-[:GOT]->(p), (b)-[:GOT]->(p), (b)-[:GOT]->(q), (a)-[:GOT]->(:Mail)"
    )
    nodes = {
        USER.name: NodeNaming("Client", "no", integer_ids=True),
        PRODUCT.name: NodeNaming("Ware", "no", integer_ids=True),
    }
    naming = Naming(nodes, {BOUGHT.name: RelationNaming("GOT", simple=False)})
    store = replace(bench.kit.project.store(), naming=naming)
    for seen in (view, View(view.network).hide(Pairs(np.array([1]), np.array([1])))):
        engine = cypher_engine.CypherEngine(seen, store)
        for path in (parse_path(text, view.schema) for text in ("UPUP", "UPBPUP")):
            expected = count_walks(seen, path, DEGREE_WEIGHTED)
            np.testing.assert_allclose(engine.counts(path, 0, weighted=True), expected[0])
            np.testing.assert_allclose(engine.segment(path).toarray(), expected)
            assert len(engine.instances(path, 0, 0, 99)) == count_walks(seen, path)[0, 0]


def test_the_engines_agree_on_real_data(tmp_path, data):
    """Only here is there enough work for Ladybug to share among its threads."""
    kit = Hinkit(tmp_path)
    kit.load("hetrec-movielens", folder=data)
    for view in (kit.view, split_pairs(kit.view).train):
        cypher, matrix = kit.project.engine("cypher", view), kit.project.engine("matrix", view)
        for path in (parse_path(text, view.schema) for text in ("UPGPAPTP", "UPUPDP")):
            np.testing.assert_array_equal(cypher.counts(path, 7), matrix.counts(path, 7))
            np.testing.assert_allclose(cypher.counts(path, 7, True), matrix.counts(path, 7, True))
            assert cypher.instances(path, 7, 0, 5) == matrix.instances(path, 7, 0, 5) != []
        for path in (parse_path(text, view.schema) for text in ("PDP", "PA", "UPD")):
            assert abs(cypher.segment(path) - matrix.segment(path)).max() < 1e-12
