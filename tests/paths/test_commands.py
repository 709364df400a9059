from dataclasses import replace

import pytest

from hinkit import Hinkit, InputError
from hinkit.network.network import Conventions
from hinkit.network.schema import NodeType, Relation
from tests.support.networks import (
    BOUGHT,
    IN_CATEGORY,
    MADE_BY,
    PRODUCT,
    USER,
    network_of,
    store_network,
)

ROWS = {
    BOUGHT: [*(("ann", f"p{n}", n) for n in range(1, 6)), ("bob", "p1", 1)],
    MADE_BY: [("p1", "acme"), ("p2", "acme"), ("p3", "zeta")],
    IN_CATEGORY: [("p1", "toys"), ("p6", "toys")],
}


@pytest.fixture
def shop(tmp_path):
    return Hinkit(store_network(network_of(ROWS), tmp_path / "hinkit-workspace"))


def test_info_counts_the_network_and_its_training_view(shop, run):
    info = run("info", "--json").json
    assert info["store"] == "embedded"
    assert info["nodes"] == {"User": 2, "Product": 6, "Brand": 2, "Category": 1}
    assert info["relations"] == {"BOUGHT": 6, "MADE_BY": 3, "IN_CATEGORY": 2}
    assert (info["target"], info["codes"]["Brand"], info["leak"]) == ("BOUGHT", "B", None)
    training = info["training"]
    assert (training["split"], training["held_out"]) == ("time", 1)
    assert (training["nodes"]["Product"], training["relations"]["BOUGHT"]) == (5, 5)


def test_info_warns_of_a_leak(tmp_path, run):
    network = replace(network_of(ROWS), conventions=Conventions(leak="Tags leak."))
    store_network(network, tmp_path / "hinkit-workspace")
    assert "Warning: Tags leak." in run("info").err


@pytest.mark.parametrize(
    ("attributes", "by_length", "targets"),
    [
        ("GADT", [1, 7, 9, 47, 73, 319, 569], "UVP UPUP UPGP UPAP UPDP UPTP UPVP UVUP"),
        ("CBH", [1, 6, 8, 35, 57, 208, 388], "UVP UPUP UPCP UPBP UPHP UPVP UVUP"),
    ],
    ids=["movielens-1025", "amazon-703"],
)
def test_the_papers_schemas_give_its_metapaths(tmp_path, run, attributes, by_length, targets):
    kinds = [NodeType(f"Kind{code}", code) for code in f"{attributes}V"]
    relations = [BOUGHT, *(Relation(f"HAS_{kind.code}", PRODUCT, kind) for kind in kinds)]
    relations.append(Relation("LIKES", USER, kinds[-1]))
    rows = {relation: [("1", "1")] for relation in relations}
    store_network(network_of(rows), tmp_path / "hinkit-workspace")
    listed = run("metapaths", "--max-length", 8, "--json").json
    assert [sum(row["length"] == n for row in listed) for n in range(2, 9)] == by_length
    assert len(listed) in (1025, 703)
    short = {row["path"] for row in listed if row["explainable"] and row["length"] <= 3}
    assert short == set(targets.split())
    assert next(row for row in listed if row["path"] == "UPUP") == {
        "path": "UPUP",
        "length": 3,
        "readability": pytest.approx(0.4082, abs=1e-4),
        "credibility": 1,
        "diversity": 0.5,
        "explainable": True,
    }


def test_paths_lists_counts_highest_first(shop, run):
    counts = run("paths", "UPBP", "--user", "ann", "--json").json["counts"]
    assert [row["count"] for row in counts] == [2, 2, 1]
    assert counts[-1] == {"item": "p3", "count": 1, "name": "p3"}
    assert run("paths", "UPBP", "--user", "ann", "--top", 2, "--json").json["counts"] == counts[:2]
    assert run("paths", "UPBP", "--user", "ann").out.split()[-2:] == ["p3", "1"]


def test_paths_shows_a_pairs_walks(shop, run):
    found = run("paths", "UPBP", "--user", "ann", "--item", "p2", "--top", 1, "--json").json
    assert (found["count"], found["instances"]) == (2, [["ann", "p1", "acme", "p2"]])
    assert "bob → p1 → acme → p2" in run("paths", "UPBP", "--user", "bob", "--item", "p2").out
    assert "No walk" in run("paths", "UPBP", "--user", "bob", "--item", "p3").out


def test_a_weighted_count_divides_by_the_degrees(shop):
    assert shop.paths("UPBP", "bob", "p2", weighted=True).count == pytest.approx(2**-1.5)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["UBP", "--user", "ann"], "Step 1"),
        (["UPBP", "--user", "eve"], "No User has the id 'eve'"),
        (["UPBP", "--user", "ann", "--item", "acme"], "No Product has the id 'acme'"),
        (["UPBP", "--user", "ann", "--top", 0], "1 or more"),
        (["UPBP", "--user", "ann", "--item", "p1", "--top", 10**6], "1 to 10,000"),
        (["UPBP", "--user", "ann", "--timeout", 0], "timeout"),
    ],
)
def test_bad_input_gets_one_message(shop, run, arguments, words):
    outcome = run("paths", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err


def test_an_unknown_engine_is_refused(shop):
    with pytest.raises(InputError, match="Did you mean 'matrix'"):
        shop.paths("UPBP", "ann", engine="matrics")
