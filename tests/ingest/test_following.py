"""Rows that belong to a user-item pair are hidden with it, whether or not the manifest says so."""

import numpy as np
import pandas as pd
import pytest

from hinkit.errors import InputError
from hinkit.network.columns import Pairs
from hinkit.network.view import View
from tests.ingest.edges import edges_of

ORDERS = (
    "customer,sku,order,tag,brand\n"
    "Ann,tent,o1,dry,Pine\nAnn,mug,o2,hot,Crema\nBob,tent,o3,big,Pine\nBob,mug,o4,hot,Crema\n"
)
USER, ITEM = {"type": "User", "column": "customer"}, {"type": "Item", "column": "sku"}


def side(column):
    return {"type": "Side", "column": column}


def manifest(start, end, user=USER, item=ITEM, **keys):
    return {
        "nodes": {"User": {}, "Item": {}, "Side": {}},
        "relations": {
            "BOUGHT": {"file": "orders.csv", "from": user, "to": item, "target": True},
            "LINK": {"file": "orders.csv", "from": start, "to": end, **keys},
        },
    }


def hidden_with_the_first_users_tent(network):
    view = View(network).hide(Pairs(np.array([0], np.int32), network.items.find(["tent"])))
    return set(edges_of(network, "LINK")) - set(edges_of(network, "LINK", view=view))


@pytest.mark.parametrize(
    ("start", "end", "keys", "hidden"),
    [
        (ITEM, side("tag"), {}, {("tent", "dry")}),
        (ITEM, side("tag"), {"file": "copy.csv"}, {("tent", "dry")}),
        (side("order"), ITEM, {}, {("o1", "tent")}),
        (side("order"), USER, {}, {("o1", "Ann")}),
        (ITEM, side("brand"), {}, set()),
        (side("brand"), ITEM, {}, set()),
    ],
)
def test_rows_with_the_targets_columns_follow_it_unasked(load, start, end, keys, hidden):
    files = {"orders.csv": ORDERS, "copy.csv": ORDERS}
    network, _ = load(manifest(start, end, **keys), files)
    assert hidden_with_the_first_users_tent(network) == hidden


def test_a_fixed_fact_does_not_count_its_orders(load):
    network, _ = load(manifest(ITEM, side("brand")), {"orders.csv": ORDERS})
    assert edges_of(network, "LINK", "count") == [("mug", "Crema", 1), ("tent", "Pine", 1)]


@pytest.mark.parametrize("columns", [("source", "target"), (1, 2)])
def test_columns_that_mean_something_else_in_another_file(load, columns):
    rows = "source,target\n1,1\n1,2\n2,1\n"
    user, item, start, end = (
        {"type": kind, "column": column}
        for kind, column in zip(("User", "Item", "Item", "Side"), columns * 2, strict=True)
    )
    content = manifest(start, end, user, item, file="tags.csv") | {"header": True}
    assert not load(content, {"orders.csv": rows, "tags.csv": rows})[0].events


def test_following_rows_find_their_pair_in_lower_case(load):
    follows = {"user": "customer", "item": "sku"}
    content = manifest(ITEM, side("tag"), USER | {"lowercase": True}, follows=follows)
    network, _ = load(content, {"orders.csv": ORDERS})
    assert hidden_with_the_first_users_tent(network) == {("tent", "dry")}


def test_owners_may_be_several_in_a_cell(load):
    orders = "customer,sku,set,brand\nAnn,tent,tent|wick,Pine\nBob,tent,tent|wick,Pine\n"
    owners = {"type": "Item", "column": "set", "split": "|"}
    network, _ = load(manifest(owners, side("brand")), {"orders.csv": orders})
    assert edges_of(network, "LINK", "count") == [("tent", "Pine", 1), ("wick", "Pine", 1)]


BASKETS = "customer,skus,order\nAnn,tent|mug,o1\nAnn,tent,o2\nBob,tent|wick,o3\nBob,mug,o4\n"
LINES = (
    "customer,skus,order\n"
    "Ann,tent,o1\nAnn,mug,o1\nAnn,tent,o2\nBob,tent,o3\nBob,wick,o3\nBob,mug,o4\n"
)
BASKET = {"type": "Item", "column": "skus", "split": "|"}


@pytest.mark.parametrize("keys", [{}, {"follows": {"user": "customer", "item": "skus"}}])
@pytest.mark.parametrize(
    ("start", "hidden"), [(BASKET, {("tent", "o1"), ("tent", "o2")}), (USER, {("Ann", "o2")})]
)
def test_baskets_follow_as_their_lines_would(load, start, hidden, keys):
    content = manifest(start, side("order"), item=BASKET, **keys)
    network, _ = load(content, {"orders.csv": BASKETS})
    assert hidden_with_the_first_users_tent(network) == hidden
    assert network.fingerprint == load(content, {"orders.csv": LINES})[0].fingerprint


def test_a_frames_lists_of_users_and_items_follow(load):
    lists = {"customer": [["Ann", "Bob"], ["Bob"]], "sku": [["tent", "mug"], ["tent"]]}
    frames = {"orders.csv": pd.DataFrame(lists | {"order": ["o1", "o2"]})}
    network, _ = load(manifest(USER, side("order")), frames=frames)
    view = View(network).hide(Pairs(np.zeros(2, np.int32), network.items.find(["tent", "mug"])))
    assert edges_of(network, "LINK", view=view) == [("Bob", "o1"), ("Bob", "o2")]


def test_items_of_one_basket_part_when_either_is_held_out(load):
    network, _ = load(manifest(BASKET, BASKET, item=BASKET), {"orders.csv": BASKETS})
    assert hidden_with_the_first_users_tent(network) == {("tent", "mug"), ("mug", "tent")}


def test_users_of_one_row_part_when_eithers_pair_is_held_out(load):
    gifts = "sku,giver,taker\ntent,Bob,Ann\nmug,Bob,Cyd\n"
    giver, taker = (USER | {"column": column} for column in ("giver", "taker"))
    files = {"orders.csv": ORDERS, "gifts.csv": gifts}
    network, _ = load(manifest(giver, taker, file="gifts.csv"), files)
    assert hidden_with_the_first_users_tent(network) == {("Bob", "Ann")}


def tagged(load, user, item, viewers=(), **keys):
    """Tags in a file with its own names for columns, and a relation from each of `viewers`."""
    product = {"type": "Item", "column": item}
    content = manifest(product, side("tag"), file="tags.csv") | keys
    for viewer in viewers:
        ends = {"from": {"type": "User", "column": viewer}, "to": product}
        content["relations"][f"SAW_{viewer}"] = {"file": "./tags.csv", **ends}
    tags = f"{user},{item},tag,editor\nAnn,tent,dry,Bob\nBob,tent,big,Ann\n"
    return load(content, {"orders.csv": ORDERS, "tags.csv": tags})


@pytest.mark.parametrize(
    ("user", "item", "viewers", "hidden"),
    [
        ("customer", "product", [], {("tent", "dry")}),
        ("author", "product", ["author"], {("tent", "dry")}),
        ("author", 2, [1], {("tent", "dry")}),
        ("author", "product", [], set()),
    ],
)
def test_the_manifest_shows_which_columns_are_users_and_items(load, user, item, viewers, hidden):
    network, _ = tagged(load, user, item, viewers, header=True)
    assert hidden_with_the_first_users_tent(network) == hidden


def test_of_two_columns_of_users_one_must_be_named(load):
    with pytest.raises(InputError, match=r"'author' or 'editor'.*follows"):
        tagged(load, "author", "product", ["author", "editor"])


@pytest.mark.parametrize(("file", "other"), [("lines", "orders"), ("orders", "lines")])
def test_lines_find_their_user_through_the_targets_join(load, file, other):
    content = manifest(side("order"), ITEM, file="lines.csv")
    join = {"file": f"{other}.csv", "on": "order"}
    content["relations"]["BOUGHT"] |= {"file": f"{file}.csv", "join": join}
    files = {
        "orders.csv": "order,customer\no1,Ann\no2,Bob\n",
        "lines.csv": "order,sku\no1,tent\no1,mug\no2,tent\n",
    }
    assert hidden_with_the_first_users_tent(load(content, files)[0]) == {("o1", "tent")}


def test_a_catalogue_that_the_target_joins_does_not_follow(load):
    content = manifest(ITEM, side("shelf"), file="stock.csv", value="units")
    content["relations"]["BOUGHT"]["join"] = {"file": "stock.csv", "on": "sku"}
    files = {"orders.csv": ORDERS, "stock.csv": "sku,shelf,units\ntent,a,3\ntent,b,1\nmug,a,2\n"}
    network = load(content, files)[0]
    assert network.events_of(network.schema.relation("LINK")).user is None


@pytest.mark.parametrize("bobs_brand", ["Oak", ""])
def test_a_fact_that_one_row_alone_states_is_hidden_even_among_fixed_ones(load, bobs_brand):
    fixed = "".join(f"{user},p{n},Crema\n" for user in ("Ann", "Bob") for n in range(30))
    rows = f"customer,sku,brand\nAnn,tent,Pine\nBob,tent,{bobs_brand}\n{fixed}"
    network, _ = load(manifest(ITEM, side("brand")), {"orders.csv": rows})
    assert hidden_with_the_first_users_tent(network) == {("tent", "Pine")}
