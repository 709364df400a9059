"""Rows that belong to a user-item pair are hidden with it, whether or not the manifest says so."""

import numpy as np
import pytest

from hinkit.network.parts import Pairs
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
    assert not load(content, {"orders.csv": rows, "tags.csv": rows})[0].following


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
