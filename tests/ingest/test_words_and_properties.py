"""Words of texts, and numbers in bands."""

import numpy as np
import pandas as pd
import pytest

from hinkit import Hinkit
from hinkit.errors import InputError
from hinkit.models.attributes import passing
from hinkit.network.holdout import Holdout
from hinkit.network.network import Network
from hinkit.network.splits import evaluation_splits
from hinkit.network.view import View

PAIR = {"user": "user", "item": "item"}


def linked(network, name, view=None):
    relation = network.schema.relation(name)
    edges = (view or View(network)).edges(relation)
    starts = network.nodes[relation.source].ids_of(edges.source)
    return set(zip(starts, network.nodes[relation.target].ids_of(edges.target), strict=True))


def one_row_each(**columns):
    return pd.DataFrame(columns).assign(user="ann", item=lambda frame: frame.index)


@pytest.mark.parametrize(
    ("titles", "words"),
    [
        (["RED HEART MUG", "heart-shaped box"], {"heart"}),
        (["The CAFÉ", "the cafe\u0301", "the end", None], {"café"}),
        (["Child’s T-shirt", "'child's' T-light", "x"], {"child's"}),
        (["हिन्दी किताब", "हिन्दी", "红茶", "绿茶"], {"हिन्दी", "茶"}),
        (["mug mug", "blank box", "blank card"], {"blank"}),
        ([f"the {'red' * (n < 9)} no{n}" for n in range(40)], {"red"}),
    ],
)
def test_telling_words(load, titles, words):
    network, report = load(one_row_each(title=titles), **PAIR, words="title")
    assert {word for _, word in linked(network, "HAS_WORD")} == words
    assert report.warnings == []


def test_words_count_items_and_not_rows(load):
    sales = pd.DataFrame({"user": [1, 2, 3], "item": [1, 1, 2], "title": ["mug", "mug", "box"]})
    network, report = load(sales, **PAIR, words="title")
    assert not linked(network, "HAS_WORD")
    assert "HAS_WORD has no edges" in report.warnings[0]


@pytest.mark.parametrize(
    ("values", "bands"),
    [
        ([1.25, 1.65, 1.95, 2.1, 2.95, 4.25, 5.5, 8, 99], {"under 2", "2 to 5", "5 and over"}),
        ([1971, 1984, 1988, 1993, 1995, 1999], {"under 1990", "1990 and over"}),
        ([0] * 99 + [0.3], {"under 0.2", "0.2 and over"}),
        ([-3, -2, 2, 3], {"under 0", "0 and over"}),
        ([7.5, 7.5, None], {"7.5"}),
        ([np.nan, np.nan], set()),
    ],
)
def test_bands_have_round_edges(load, values, bands):
    network, _ = load(one_row_each(price=values), **PAIR, properties="price")
    assert {band for _, band in linked(network, "IN_PRICE_BAND")} == bands


def test_bands_are_about_equal_and_true(load):
    prices = np.random.default_rng(0).lognormal(1, 1, 800).round(2)
    network, _ = load(one_row_each(price=prices), **PAIR, properties="price")
    found = linked(network, "IN_PRICE_BAND")
    sizes = pd.Series([band for _, band in found]).value_counts()
    assert len(sizes) == 8
    assert sizes.between(50, 150).all()
    for item, band in found:
        band = band.replace("under", "0 to").replace("and over", "to inf")
        low, high = map(float, band.split(" to "))
        assert low <= prices[int(item)] < high


SALES = pd.DataFrame(
    [
        ("ann", "mug", 1, "red mug", 2.0),
        ("bob", "mug", 2, "red mug", 3.0),
        ("cat", "mug", 3, "red mug", 50.0),
        ("ann", "hat", 4, "wool hat", None),
        ("cat", "pen", 5, "pen", None),
        ("bob", "hat", 8, "red wool hat", 20.0),
        ("bob", "rug", 9, "wool rug", 40.0),
    ],
    columns=["user", "item", "at", "title", "price"],
)
DESCRIBED = PAIR | {"time": "at", "words": ["title"], "properties": ["price"]}


def test_what_only_later_rows_say_is_hidden(load):
    network, _ = load(SALES, **DESCRIBED)
    view = View(network, Holdout(cutoff=6))
    assert not linked(network, "HAS_WORD", view)
    assert linked(network, "HAS_WORD", View(network, Holdout(cutoff=9))) == {
        ("mug", "red"),
        ("hat", "red"),
    }
    assert {item for item, _ in linked(network, "IN_PRICE_BAND", view)} == {"mug"}
    assert not view.known_items[network.items.find(["rug"])].any()


def groups(network, name, view=None):
    """The items that share each word or band, whatever it is called."""
    links = pd.DataFrame(linked(network, name, view))
    return sorted(links.groupby(1)[0].agg(sorted))


@pytest.mark.parametrize("kind", ["cutoff", "time", "random"])
@pytest.mark.parametrize("varying", [0, 0.5])
def test_a_view_has_the_words_and_bands_of_a_load_of_its_rows(load, kind, varying):
    rng = np.random.default_rng(0)
    items = (rng.random(400) * np.linspace(20, 120, 400)).astype(int)
    sales = pd.DataFrame({"user": rng.integers(20, size=400), "item": items, "at": range(400)})
    # Late items are dearer, and make a word common.
    sales["price"] = items * (1 + (rng.random(400) < varying) * sales["at"])
    sales["title"] = [f"w{n % 50} {'sale' * (n < 35 or n > 85)}" for n in items.tolist()]
    network, _ = load(sales, **DESCRIBED)
    view = evaluation_splits(View(network), kind, cutoffs=[250] * (kind == "cutoff"))[0].train
    seen = load(sales.loc[view.events(network.schema.target).time], **DESCRIBED)[0]
    for name in ("HAS_WORD", "IN_PRICE_BAND"):
        assert groups(network, name, view) == groups(seen, name) != groups(network, name)

    def passed(view, test):
        return view.network.items.ids.filter(
            passing(view, view.schema.item, test)[test]
        ).to_pylist()

    for test in ("price < 60", "Word == sale"):
        assert passed(view, test) == passed(View(seen), test) != []


def test_a_property_follows_its_latest_rows_and_not_one_odd_row(load):
    prices = [10] * 20 + [25, 25, 25, 1]
    sales = pd.DataFrame({"user": "ann", "item": "mug", "at": range(24), "price": prices})
    network, _ = load(sales[::-1], **PAIR, time="at", properties="price")
    assert network.items.properties["price"] == [25]


def test_a_property_is_the_median_and_is_kept(load, tmp_path):
    Hinkit(tmp_path / "kit").load(SALES, **DESCRIBED)
    kit = Hinkit(tmp_path / "kit")
    np.testing.assert_equal(kit.network.items.properties, {"price": [20, 3, np.nan, 40]})
    assert load(SALES[::-1], **DESCRIBED)[0].fingerprint == kit.network.fingerprint
    dearer = SALES.replace({"price": {40.0: 40.5}})
    assert load(dearer, **DESCRIBED)[0].fingerprint != kit.network.fingerprint
    assert Network.from_networkx(kit.network.to_networkx()).fingerprint == kit.network.fingerprint


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"properties": "title"}, "'red mug' in .* is no number"),
        ({"properties": "prise"}, "no column 'prise'. Did you mean 'price'"),
        ({"words": "titel"}, "no column 'titel'. Did you mean 'title'"),
        ({"properties": "price", "attributes": "price band"}, "need the name 'PriceBand'"),
        ({"properties": "Name"}, "cannot be called 'Name'"),
    ],
)
def test_bad_input(load, options, message):
    with pytest.raises(InputError, match=message):
        load(SALES, **PAIR, **options)


@pytest.mark.parametrize("column", ["price", "price (€)", "order", "number of pages"])
def test_a_property_is_in_the_embedded_database(tmp_path, column):
    kit = Hinkit(tmp_path)
    kit.load(SALES.rename(columns={"price": column}), **PAIR, properties=[column])
    found = kit.cypher(f"MATCH (item:Item) WHERE item.`{column}` < 20 RETURN item.id")
    assert "mug" in str(found)
    assert "rug" not in str(found)
