import math
import subprocess
import sys
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from operator import matmul

import numpy as np
import pytest

from hinkit import Hinkit
from hinkit.explain.explainer import Explainer
from hinkit.models.base import Part
from hinkit.models.user_batch import UserBatch
from hinkit.network.metapath import list_metapaths
from hinkit.network.notation import long_form, parse_path
from hinkit.network.schema import NodeType, Relation
from hinkit.network.view import DEGREE_WEIGHTED, View
from hinkit.translation.faithful_search import FaithfulSearch
from tests.support.networks import (
    BOUGHT,
    FRIEND,
    IN_CATEGORY,
    MADE_BY,
    SHOP,
    USER,
    VIEWED,
    network_of,
    random_network,
    store_network,
)
from tests.support.walks import step_edges


def assert_sound(kit, record):
    shares = [reason.share for reason in record.reasons]
    assert math.fsum([*shares, record.remainder]) == pytest.approx(record.score, rel=1e-12)
    for reason in record.reasons:
        assert "Customer" not in reason.sentence
        assert bool(reason.instances) == (reason.path is not None)
        for instance in reason.instances:
            assert (instance[0], instance[-1]) == (record.user, record.item)
            steps = parse_path(reason.path, kit.network.schema).steps
            for step, (start, end) in zip(steps, pairwise(instance), strict=True):
                if start is not None:
                    ends = (
                        kit.network.numbers(step.start, [start]),
                        kit.network.numbers(step.end, [end]),
                    )
                    assert tuple(int(end[0]) for end in ends) in step_edges(kit.view, step)


@pytest.mark.parametrize("model", ["blend", "pathcount", "pathsim", "popular", "itemknn", "ease"])
def test_reasons_sum_to_the_score_and_cite_real_walks(shop, model):
    records = shop.recommend("7", top=3, model=model)
    assert [record.rank for record in records] == [1, 2, 3]
    for record in [*records, *shop.recommend(items=["p1", "p2"], top=2, model=model)]:
        assert record.reasons[0].sentence.startswith(f"{record.name}: ")
        assert_sound(shop, record)


@pytest.mark.parametrize(
    "asked", [{}, {"top": 23}, {"model": "ease"}, {"path": "UPBPCP"}, {"include_seen": True}]
)
def test_a_users_reasons_do_not_depend_on_who_else_is_asked_about(shop, asked):
    def said(records):
        return [[(r.sentence, r.instances, r.cites) for r in one.reasons] for one in records]

    users = shop.network.users.ids.to_pylist()[:40]
    alone = [record for user in users for record in shop.recommend(user, **asked)]
    assert said(shop.recommend(users, **asked)) == said(alone)


def test_braces_in_a_relations_phrase_stay_text():
    rows = {replace(BOUGHT, phrase="{0} got"): [("ann", "a"), ("bo", "a"), ("bo", "{1}")]}
    (record,) = explained(rows, [("UPUP", 1.0)], ["{1}"])
    assert record.reasons[0].sentence.count("{0} got") == 2


def test_every_meta_path_of_a_tangled_schema_is_explained(tmp_path):
    rng = np.random.default_rng(0)
    rows = {
        relation: [(f"U{rng.integers(9)}", f"{code}{rng.integers(size)}") for _ in range(14)]
        for relation, code, size in ((BOUGHT, "P", 4), (VIEWED, "P", 4), (FRIEND, "U", 9))
    }
    kit = Hinkit(store_network(network_of(rows), tmp_path))
    for path in list_metapaths(kit.network.schema, 4, min_length=1):
        records = kit.recommend(kit.network.users.ids.to_pylist(), path=long_form(path), top=1)
        for record in records:
            assert record.reasons and set(record.reasons[0].cites) <= {"P0", "P1", "P2", "P3"}
            assert_sound(kit, record)


@pytest.mark.parametrize(
    "options", [{}, {"model": "ease"}, {"path": "UPBPCP"}, {"items": "p3,p9", "per": {"Brand": 2}}]
)
def test_explain_begins_with_the_reasons_of_the_list(shop, options):
    for listed in shop.recommend("7", top=13, **options):
        record = shop.explain("7", listed.item, top=13, **options)
        assert (record.rank, record.why_not) == (listed.rank, None)
        assert record.score == pytest.approx(listed.score)
        for brief, full in zip(listed.reasons, record.reasons[: len(listed.reasons)], strict=True):
            assert brief == replace(full, share=pytest.approx(full.share))
        assert record.remainder == pytest.approx(0, abs=1e-4)


def test_blend_gives_one_reason_for_each_piece_of_evidence(shop):
    records = shop.recommend(range(1, 41), reasons=9)
    for record in records:
        sources = [reason.path or reason.term for reason in record.reasons]
        assert len(set(sources)) == len(sources)
        assert set(sources) <= {"UPUP", "UPBP", "UPCP", "UPTP", "popularity"}
    assert np.mean([r.reasons[0].share > 1.0001 * r.score for r in records]) <= 0.1
    assert np.mean([abs(r.remainder) < r.score / 2 for r in records]) > 0.9


def test_many_users_at_once_get_what_each_gets_alone(shop):
    users = [str(number) for number in range(1, 71)]
    together = shop.recommend(users, top=2)[-2:]
    for record, alone in zip(together, shop.recommend("70", top=2), strict=True):
        assert (record.user, record.item) == (alone.user, alone.item)
        assert [r.sentence for r in record.reasons] == [r.sentence for r in alone.reasons]


def test_a_translation_earns_what_comes_from_the_items_that_it_joins():
    view, items = View(random_network(0, SHOP, size=12, density=0.2)), np.arange(12)
    long, short = (parse_path(text, view.schema) for text in ("UPBPCP", "UPCP"))
    explainer, kinds = Explainer(view, lambda path: {short: 0.4} if path == long else {}), set()
    own = view.matrix(long.steps[0], DEGREE_WEIGHTED).toarray()
    counts, joins = (
        reduce(matmul, [view.matrix(step, DEGREE_WEIGHTED) for step in path.steps[1:]]).toarray()
        for path in (long, short)
    )
    for user, (scores, carried) in enumerate(
        zip(own @ counts, own @ (counts * (joins > 0)), strict=True)
    ):
        asked = UserBatch(view, np.array([user])), [items], [scores], [[Part(scores, long)]]
        for record, expected in zip(
            explainer.recommendations(*asked, 3, True), carried, strict=True
        ):
            by_path = {reason.path: reason for reason in record.reasons}
            assert getattr(by_path.get("UPCP"), "share", 0) == pytest.approx(expected, rel=1e-4)
            assert record.remainder == pytest.approx(0, abs=1e-9)
            kinds.add(frozenset((r.origin, r.stand_in) for r in record.reasons))
    told = "UPCP, translated from UPBPCP: finds 4 of its 10, too few to stand in for it", True
    assert kinds - {frozenset()} == set(
        map(frozenset, ([told], [("UPBPCP", False)], [told, ("UPBPCP", False)]))
    )


def test_with_no_faithful_short_path_the_shortest_faithful_one_is_offered(shop):
    shop.mine_pairs(max_length=4, above_chance=0.7)
    (record,) = shop.recommend("7", path="UPUPUPUP", top=1)
    assert (record.reasons[0].path, record.reasons[0].translated_from) == ("UPUPUP", "UPUPUPUP")
    assert_sound(shop, record)


def test_faithfulness_is_measured_once_and_needs_no_torch(shop, monkeypatch):
    script = (
        "import sys; from hinkit import Hinkit;"
        "Hinkit(sys.argv[1]).recommend('7', path='UPBPCP'); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, shop.workspace.folder], check=True)
    monkeypatch.delattr(FaithfulSearch, "shortest")
    assert any(reason.fidelity for reason in shop.recommend("7", path="UPBPCP")[0].reasons)
    assert shop.workspace.artifacts.read("pairs") is None


def test_a_path_with_no_walk_is_no_reason_and_a_negative_share_says_so():
    view = View(
        network_of(
            {
                BOUGHT: [("ann", "tent")],
                MADE_BY: [("tent", "Acme"), ("stove", "Acme")],
                IN_CATEGORY: [("tent", "Camping"), ("stove", "Cooking")],
            }
        )
    )
    parts = [
        Part(np.array([share]), parse_path(text, view.schema))
        for text, share in (("UPCP", 5.0), ("UPBP", -2.0))
    ]
    (record,) = Explainer(view, lambda path: {}).recommendations(
        UserBatch(view, np.array([0])),
        [view.network.items.find(["stove"])],
        np.array([[3.0]]),
        [parts],
        3,
    )
    assert [reason.sentence for reason in record.reasons] == [
        "stove: you bought tent, also made by Acme. The model counts such links against it."
    ]
    assert record.remainder == 5


def explained(rows, parts, items, in_full=False):
    """For ann. `parts` gives a share for each meta-path or term, and the other fields of a part."""
    view = View(network_of(rows))

    def part(source, share, **fields):
        path = parse_path(source, view.schema) if source.isupper() else None
        return Part(np.full(len(items), share), path, source, **fields)

    ann, numbers = view.network.users.find(["ann"]), view.network.items.find(items)
    asked = (
        UserBatch(view, ann),
        [numbers],
        np.full((1, len(items)), 9.0),
        [[part(*one) for one in parts]],
    )
    return Explainer(view, lambda path: {}).recommendations(*asked, 9, in_full)


def test_evidence_comes_from_what_the_user_valued_and_gives_the_rating():
    rated = replace(BOUGHT, name="RATED", phrase=None)
    rows = [("ann", "dud", 0, 2), ("ann", "gem", 0, 4.5), ("bo", "gem", 0, 5), ("bo", "tent", 0, 5)]
    rows += [(f"u{n}", item, 0, 5) for n in range(6) for item in ("dud", "tent", "kite")]
    parts = [("UPUP", 8.0), ("popularity", 1.0)]
    tent, kite = explained({rated: rows}, parts, ["tent", "kite"])
    assert tent.reasons[0].sentence.startswith("tent: you rated gem (4.5/5), like 1 other person")
    assert [walk[1] for walk in tent.reasons[0].instances] == ["gem"]
    assert ([reason.term for reason in kite.reasons], kite.remainder) == (["popularity"], 8)
    (kite,) = explained({rated: rows}, parts, ["kite"], in_full=True)
    assert "you rated dud (2/5)" in kite.reasons[1].sentence


def test_what_most_items_have_and_what_few_chose_are_told_only_in_full():
    rows = {
        BOUGHT: [("ann", "tent"), ("bo", "stove"), ("bo", "kite"), ("bo", "lamp"), ("bo", "map")],
        MADE_BY: [("tent", "Acme"), ("stove", "Acme")],
        IN_CATEGORY: [(item, "Goods") for item in ("tent", "stove", "kite")],
    }
    parts = [("UPCP", 5.0), ("popularity", 3.0), ("UPBP", 1.0)]
    (brief,), (full,) = (explained(rows, parts, ["stove"], one) for one in (False, True))
    assert [reason.path for reason in full.reasons] == ["UPBP", "UPCP", None]
    assert (brief.reasons, brief.remainder) == (full.reasons[:1], 8)


@pytest.mark.parametrize(("others", "varies"), [(4, True), (1, False)])
def test_a_list_varies_what_it_cites_where_others_count_nearly_as_much(others, varies):
    items, sizes = (
        [f"new{n}" for n in range(10)],
        {"best": 5, "b": others, "c": others, "d": others},
    )
    rows = [("ann", own) for own in sizes]
    for own, size in sizes.items():
        rows += [(f"{own}{n}", item) for n in range(size) for item in (own, *items)]
    firsts = [r.reasons[0].cites[0] for r in explained({BOUGHT: rows}, [("UPUP", 9.0)], items)]
    assert firsts[0] == "best"
    assert firsts.count("best") <= 6 if varies else set(firsts) == {"best"}


def test_a_longer_path_tells_a_share_that_the_short_one_cannot():
    rows = [("ann", "tent"), ("bo", "tent"), ("bo", "stove"), ("cy", "stove"), ("cy", "kite")]
    view = View(network_of({BOUGHT: rows}))
    short, long = (parse_path(text, view.schema) for text in ("UPUP", "UPUPUP"))
    ann = UserBatch(view, view.network.users.find(["ann"]))
    items = view.network.items.find(["stove", "kite"])
    parts = [Part(np.ones(2), short, longer=(long,))]
    records = Explainer(view, lambda path: {}).recommendations(
        ann, [items], [np.ones(2)], [parts], 3
    )
    assert [[r.path for r in record.reasons] for record in records] == [["UPUP"], ["UPUPUP"]]


@pytest.fixture
def cold(tmp_path):
    """`new` has a city and no history; `lamp` has a brand and no buyer."""
    lives_in = Relation("LIVES_IN", USER, NodeType("City", "C"))
    rows = {
        BOUGHT: [("ann", "tent"), ("bo", "tent"), ("bo", "stove"), ("cy", "kite")],
        MADE_BY: [("tent", "Acme"), ("lamp", "Acme")],
        lives_in: [("new", "Oslo"), ("cy", "Oslo")],
    }
    return Hinkit(store_network(network_of(rows), tmp_path))


def test_a_user_with_only_attributes(cold):
    records = cold.recommend("new")
    assert [record.item for record in records if record.reasons[0].term == "new"] == ["lamp"]
    sentences = [record.reasons[0].sentence for record in records]
    assert (
        "kite: you live in the city Oslo, like 1 other person who bought this product." in sentences
    )
    assert not any("you bought" in sentence for sentence in sentences)


def test_an_item_with_only_attributes(cold):
    (lamp,) = [record for record in cold.recommend("ann") if record.item == "lamp"]
    assert [reason.sentence for reason in lamp.reasons] == [
        "lamp: you bought tent, also made by Acme.",
        "lamp: so far nobody bought it, so it borrows from your scores for products with its "
        "attributes.",
    ]


def test_explain_an_item_that_is_seen_or_out_of_reach(cold):
    unreached, seen = (cold.explain("ann", item, path="UPBP") for item in ("kite", "tent"))
    assert (unreached.score, unreached.rank, unreached.reasons) == (0, None, [])
    assert (seen.rank, seen.reasons[0].sentence) == (None, "tent: you bought this product.")
    assert "has seen this item" in seen.note
