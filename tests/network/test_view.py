import numpy as np
import pandas as pd
import pytest

from hinkit import InputError
from hinkit.network.network import Conventions
from hinkit.network.parts import Pairs
from hinkit.network.schema import Neighbours, NodeType, Relation, Step
from hinkit.network.splits import split_view
from hinkit.network.view import DEGREE_WEIGHTED, View
from tests.support.networks import (
    BOUGHT,
    FRIEND,
    MADE_BY,
    PRODUCT,
    USER,
    VIEWED,
    network_of,
    random_network,
)


def hiding(network, *pairs):
    users, items = zip(*pairs, strict=True)
    return View(network, Pairs(network.users.find(users), network.items.find(items)))


def visible(view, relation):
    edges, nodes = view.edges(relation), view.network.nodes
    ends = nodes[relation.source].ids_of(edges.source), nodes[relation.target].ids_of(edges.target)
    return set(zip(*ends, strict=True))


def test_a_hidden_pair_is_hidden_in_every_relation_unless_dated_before():
    shown = Relation("SHOWN_TO", PRODUCT, USER)
    network = network_of(
        {
            BOUGHT: [("u", item, 10.0) for item in "abcd"],
            VIEWED: [("u", "a", 9.0), ("u", "b", 10.0), ("u", "c", np.nan), ("u", "d", 11.0)],
            shown: [("a", "u"), ("d", "u")],
        }
    )
    view = hiding(network, ("u", "a"), ("u", "b"), ("u", "c"))
    assert visible(view, BOUGHT) == {("u", "d")}
    assert visible(view, VIEWED) == {("u", "a"), ("u", "d")}
    assert visible(view, shown) == {("d", "u")}
    assert len(view.hidden_edges(VIEWED)) == 2


def test_a_review_between_two_purchases_does_not_give_the_pair_away():
    reviewed = Relation("REVIEWED", USER, PRODUCT)
    network = network_of(
        {BOUGHT: [("u", "a", 1.0), ("u", "a", 9.0)], reviewed: [("u", "a", 5.0), ("u", "b", 5.0)]}
    )
    assert visible(hiding(network, ("u", "a")), reviewed) == {("u", "b")}


def test_following_rows_hide_with_their_pair():
    has_tag = Relation("HAS_TAG", PRODUCT, NodeType("Tag", "T"))
    rows = [("a", "shared", "u", "a"), ("a", "shared", "v", "a"), ("a", "own", "u", "a")]
    tags = pd.DataFrame(rows, columns=["source", "target", "user", "item"])
    view = hiding(network_of({BOUGHT: [("u", "a"), ("v", "a")], has_tag: tags}), ("u", "a"))
    assert visible(view, has_tag) == {("a", "shared")}
    assert view.edges(has_tag).count.tolist() == [1]


def test_degrees_and_derived_relations_know_nothing_of_hidden_pairs():
    similar = Relation("SIMILAR", USER, USER, derivation=Neighbours(1))
    bought = [("u", "a"), ("u", "b"), ("v", "b"), ("v", "c"), ("w", "c")]
    network = network_of({BOUGHT: bought, similar: None})
    assert ("u", "v") in visible(View(network), similar)
    view = hiding(network, ("u", "b"))
    assert visible(view, similar) == {("v", "w"), ("w", "v")}
    weights = view.matrix(Step(BOUGHT), DEGREE_WEIGHTED).toarray()
    np.testing.assert_allclose(weights, [[1, 0, 0], [0, 0.5**0.5, 0.5], [0, 0, 0.5**0.5]])


def test_cold_items_lose_their_attributes_only_on_request():
    rows = {BOUGHT: [("u", "a"), ("u", "b")], MADE_BY: [("a", "x"), ("b", "y")]}
    assert len(visible(hiding(network_of(rows), ("u", "b")), MADE_BY)) == 2
    strict = network_of(rows, conventions=Conventions(hide_cold_items=True))
    assert visible(hiding(strict, ("u", "b")), MADE_BY) == {("a", "x")}


def test_a_symmetric_edge_counts_once_in_each_direction():
    network = network_of({BOUGHT: [("u", "a")], FRIEND: [("u", "v"), ("v", "u"), ("v", "v")]})
    assert View(network).matrix(Step(FRIEND)).toarray().tolist() == [[0, 1], [1, 1]]


def test_filtered_rows_count_as_seen():
    also_seen = pd.DataFrame({"source": ["u", "gone"], "target": ["b", "b"]})
    view = View(network_of({BOUGHT: [("u", "a"), ("v", "b")]}, also_seen=also_seen))
    assert view.seen.toarray().tolist() == [[1, 1], [0, 1]]
    assert view.interactions.nnz == 2


def test_time_split_holds_out_the_last_fifth_rounded_down():
    bought = [("u", f"p{n}", 100.0 - n) for n in range(14)] + [
        ("v", f"p{n}", 1.0) for n in range(4)
    ]
    network = network_of({BOUGHT: bought})
    split = split_view(View(network))
    assert split.kind == "time"
    assert network.items.ids_of(split.held_out.target) == ["p0", "p1"]
    last = split_view(View(network), "leave-last-out")
    assert network.items.ids_of(last.held_out.target) == ["p0", "p3"]


def test_random_split_is_seeded_and_nests():
    view = View(random_network(0, size=30))
    split = split_view(view, seed=1)
    assert split.kind == "random"
    np.testing.assert_array_equal(split.relevant.sum(axis=1), view.degrees(Step(BOUGHT)) // 5)
    assert split.train.fingerprint == split_view(view, seed=1).train.fingerprint
    assert split.train.fingerprint != split_view(view, seed=2).train.fingerprint
    inner = split_view(split.train)
    assert (split.relevant * inner.train.interactions).sum() == 0
    assert (split.relevant * inner.relevant).sum() == 0
    with pytest.raises(InputError, match="needs times"):
        split_view(view, "time")


@pytest.mark.parametrize(("typed", "meant"), [("17", "00017"), ("007", "7"), ("ANN", "ann")])
def test_an_id_that_lacks_its_zeros_or_case_is_named(typed, meant):
    network = network_of({BOUGHT: [(user, "tent") for user in ("00017", "7", "ann")]})
    with pytest.raises(InputError, match=f"Did you mean '{meant}'"):
        network.numbers(USER, [typed])
