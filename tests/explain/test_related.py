"""`similar` and `audience`."""

import math

import numpy as np
import pandas as pd
import pytest

from hinkit import Hinkit, InputError
from hinkit.models import audience
from hinkit.network.view import View
from tests.support.networks import BOUGHT, network_of

DAY = 86400.0
START = 20_000 * DAY


@pytest.fixture
def grocer(tmp_path):
    """Salsa goes in the basket with chips. Their buyers also buy soap, but on other days."""
    rows = [
        (user, item, f"{user}-{day}", brand)
        for user in range(6)
        for item, day, brand in [("chips", 1, "Crunch"), ("salsa", 1, "Hot"), ("soap", 2, "Suds")]
    ]
    rows += [(0, "lime", "0-1", "Hot"), (7, "crisps", "7-1", "Crunch"), (8, "mop", "8-1", "Suds")]
    kit = Hinkit(tmp_path / "hinkit-workspace")
    frame = pd.DataFrame(rows, columns=["user", "item", "order", "brand"])
    kit.load(frame, user="user", item="item", basket="order", attributes=["brand"], phrase="bought")
    return kit


def adds_up(record):
    shares = math.fsum(reason.share for reason in record.reasons)
    return shares + record.remainder == pytest.approx(record.score, abs=1e-4)


def test_together_lists_only_what_shares_a_basket(grocer, run):
    salsa, lime = run("similar", "chips", "--together", "--json").json
    assert [(one["user"], one["item"], one["rank"]) for one in (salsa, lime)] == [
        (None, "salsa", 1),
        (None, "lime", 2),
    ]
    told = " ".join(reason["sentence"] for reason in lime["reasons"])
    assert "1 of the 6 baskets with chips" in told and "1 of the 6 people who bought chips" in told
    assert "newcomer" not in run("similar", "chips", "--together").out


def test_similar_is_the_sum_of_two_cosines(grocer):
    records = {record.item: record for record in grocer.similar("chips")}
    assert set(records) == {"salsa", "soap", "lime", "crisps"} and all(
        map(adds_up, records.values())
    )
    (reason,) = records["crisps"].reasons
    assert reason.share == pytest.approx(1) and reason.instances == [["chips", "Crunch", "crisps"]]
    weights = np.array([4, 3, 3, 3, 3, 3]) ** -0.5
    mean = (np.array([4, 3, 3, 3, 3, 3, 1, 1]) ** 0.5).sum() / 21
    assert records["soap"].score == pytest.approx(weights.sum() / (weights.sum() + 3 * mean))


def test_similar_keeps_the_rules(grocer):
    def listed(**rules):
        return {record.item for record in grocer.similar("chips", **rules)}

    assert listed(where="Brand != Crunch", deny="soap") == {"salsa", "lime"}
    assert listed(per={"Brand": 1}) == {"salsa", "soap", "crisps"}
    assert grocer.similar("chips", deny="gone,soap", ignore_unknown=True).unknown == ["gone"]
    with pytest.raises(InputError, match="'gone'"):
        grocer.similar("gone")


def test_together_needs_baskets(tmp_path):
    kit = Hinkit(tmp_path)
    kit.load(pd.DataFrame({"user": [1, 1], "item": ["a", "b"]}), user="user", item="item")
    with pytest.raises(InputError, match="no baskets"):
        kit.similar("a", together=True)


def test_an_audience_is_ranked_by_user_and_leaves_out_the_owners(shop, run):
    view = shop.view
    item = int(view.interactions.sum(axis=0).argmax())
    (item_id,) = view.network.items.ids_of([item])
    owners = set(view.network.users.ids_of(view.interactions[:, [item]].nonzero()[0]))
    records = shop.audience(item_id, top=20)
    assert [(r.item, r.rank) for r in records] == [(item_id, rank) for rank in range(1, 21)]
    assert sorted(records, key=lambda record: -record.score) == records
    assert all(map(adds_up, records)) and all(record.reasons for record in records)
    assert len({record.user for record in records} - owners) == 20
    assert owners <= {
        r.user for r in shop.audience(item_id, top=9999, reasons=0, include_seen=True)
    }
    assert [r["user"] for r in run("audience", item_id, "--top", 20, "--json").json] == [
        record.user for record in records
    ]


def test_a_shortlist_finds_the_users_that_scoring_everyone_does(shop, monkeypatch):
    def audiences():
        return {(r.item, r.user) for n in range(1, 9) for r in shop.audience(f"p{n}", reasons=0)}

    monkeypatch.setattr(audience, "SHORTLIST_SIZES", (10**6,) * 2)
    exact = audiences()
    monkeypatch.setattr(audience, "SHORTLIST_SIZES", (len(shop.network.users) // 4,) * 2)
    assert len(exact & audiences()) >= 0.9 * len(exact)


@pytest.mark.parametrize("kept", [3000, 10**9])
def test_an_audience_does_not_depend_on_those_asked_for_before(shop, monkeypatch, kept):
    monkeypatch.setattr(audience, "_KEPT_SCORES", kept)
    for item in ("p1", "p50", "p99"):
        assert shop.audience(item, top=20) == Hinkit(shop.workspace.folder).audience(item, top=20)


def test_a_new_item_finds_those_who_like_its_kind_and_pass_the_test(tmp_path):
    sales = [(user, f"{'ab'[user % 2]}{(user + n) % 7}") for user in range(40) for n in range(3)]
    items = [(f"{kind}{n}", kind) for kind in "ab" for n in range(8)]
    homes = [(user, "north" if user < 20 else "south") for user in range(40)]

    def relation(rows, start, end):
        ends = {"from": {"type": start, "column": "x"}, "to": {"type": end, "column": "y"}}
        return {"file": pd.DataFrame(rows, columns=["x", "y"]), **ends}

    kit = Hinkit(tmp_path)
    relations = {
        "BOUGHT": relation(sales, "User", "Item") | {"target": True},
        "OF_KIND": relation(items, "Item", "Kind"),
        "LIVES_IN": relation(homes, "User", "Region"),
    }
    kit.load({"nodes": {"User": {}, "Item": {}, "Kind": {}, "Region": {}}, "relations": relations})
    users = {int(record.user) for record in kit.audience("b7", where="Region == south")}
    assert users == set(range(21, 40, 2))


@pytest.mark.parametrize("users_leave", [False, True])
def test_activity_fades_as_fast_as_the_data_says(users_leave):
    rng = np.random.default_rng(0)
    rates, starts = rng.integers(5, 40, 300), rng.uniform(0, 300, 300)
    rows = [
        (f"u{user}", f"p{n}", START + DAY * (start + rng.uniform(0, 8) if users_leave else day))
        for user, (rate, start) in enumerate(zip(rates, starts, strict=True))
        for n, day in enumerate(rng.uniform(0, 300, rate))
    ]
    rows += [("former", f"p{n}", START + DAY * (100 + n)) for n in range(60)]
    rows += [("present", f"p{n}", START + DAY * (303 if users_leave else 299)) for n in range(3)]
    view = View(network_of({BOUGHT: rows}))
    former, present = audience.expected_activity(view, False)[
        view.network.users.find(["former", "present"])
    ]
    assert (present > former) == users_leave
