"""The yardsticks against their formulas, and their tuning."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix

from hinkit.errors import InputError
from hinkit.models import ease_trials
from hinkit.models.decay import decayed, decayed_history
from hinkit.models.fitting import fit_model, restore_model, tuned_settings
from hinkit.models.least_squares import factorise
from hinkit.models.ridge import item_weights
from hinkit.models.tuning import Axis, Validation, climb, split_ndcg
from hinkit.models.user_batch import UserBatch
from hinkit.network.splits import validation_splits
from hinkit.network.view import View
from hinkit.ranking import sparse
from hinkit.runtime.parallel import thread_limit
from tests.support.networks import BOUGHT, PRODUCT, network_of
from tests.support.tastes import ITEMS, USERS, taste_network

PLAIN = {"half_life": 0, "history_half_life": 0}
FIXED = {
    "itemknn": {"neighbours": 100, "shrink": 2.5, "of_candidate": False} | PLAIN,
    "ease": {"penalty": 7.0} | PLAIN,
    "ials": {"factors": 8, "confidence": 4.0, "penalty": 3.0},
}


@pytest.fixture(scope="module")
def view():
    return View(taste_network())


@pytest.fixture(scope="module")
def active(view):
    return UserBatch(view, np.flatnonzero(view.interactions.sum(axis=1)))


def ridge_scores(view, users, penalty):
    """One regression an item, on all the other items."""
    table = view.interactions.toarray()
    scores = np.zeros(table.shape)
    for item in range(table.shape[1]):
        others = np.delete(table, item, axis=1)
        gram = others.T @ others + penalty * np.eye(others.shape[1])
        scores[:, item] = others @ np.linalg.solve(gram, others.T @ table[:, item])
    return scores[users]


def test_ease_is_a_ridge_regression_of_each_item(view, active):
    scores = fit_model("ease", view, FIXED["ease"]).scores(active)
    np.testing.assert_allclose(scores, ridge_scores(view, active.users, 7), atol=1e-5)


def test_few_users_give_the_same_weights_by_the_smaller_system(view, monkeypatch):
    monkeypatch.setattr(ease_trials, "_BAND", 7)
    faded = decayed(view, 6)[:12]
    assert ease_trials.has_few_users(faded)
    np.testing.assert_allclose(ease_trials.weights(faded, 0.7), item_weights(faded, 0.7), atol=1e-5)


@pytest.mark.parametrize(
    ("route", "extra", "tolerance"),
    [("ByItems", (), 1e-4), ("ByUsers", (), 1e-4), ("Iterative", (0,), 0.03)],
)
def test_every_route_for_tuning_gives_the_scores_of_ease(view, active, route, extra, tolerance):
    faded, history = decayed(view, 6), decayed_history(active, 2)
    scores = getattr(ease_trials, route)(faded, 7.0, *extra)(history.astype(np.float32))
    np.testing.assert_allclose(scores, history @ item_weights(faded, 7), atol=tolerance)


def test_ease_refuses_a_large_catalogue_before_any_work():
    items = pd.DataFrame({"id": np.arange(200_000).astype(str)})
    view = View(network_of({BOUGHT: [("u", "1")]}, listed_nodes={PRODUCT: items}))
    with pytest.raises(InputError, match=r"200,000 items takes 160\.0 GB.*ials"):
        restore_model("ease", view, {}, {})


def test_itemknn_sums_shrunk_cosines(view, active):
    table = view.interactions.toarray()
    lengths = np.sqrt(table.sum(axis=0))
    cosines = table.T @ table / (np.outer(lengths, lengths) + 2.5)
    np.fill_diagonal(cosines, 0)
    scores = fit_model("itemknn", view, FIXED["itemknn"]).scores(active)
    np.testing.assert_allclose(np.nan_to_num(scores, neginf=0), table[active.users] @ cosines)


@pytest.mark.parametrize("of_candidate", [False, True])
def test_itemknn_keeps_so_many_neighbours(view, of_candidate):
    settings = {"neighbours": 3, "shrink": 1, "of_candidate": of_candidate}
    model = fit_model("itemknn", view, settings | PLAIN)
    items = np.arange(ITEMS)
    kept = model.history_shares(items, items).toarray() > 0
    assert set(kept.sum(axis=0 if of_candidate else 1)) == {3}


@pytest.mark.parametrize("confidence", [1, 4])
def test_ials_learns_what_the_library_implicit_does(view, confidence, monkeypatch):
    als = pytest.importorskip("implicit.cpu.als")
    monkeypatch.setattr(sparse, "_BAND_CELLS", 2000)
    pairs, rng = view.interactions, np.random.default_rng(0)
    starts = [rng.standard_normal((size, 8), np.float32) for size in pairs.shape]
    with thread_limit():
        theirs = als.AlternatingLeastSquares(8, 3, confidence, iterations=5, num_threads=1)
    theirs.user_factors, theirs.item_factors = (start.copy() for start in starts)
    theirs.fit(csr_matrix(pairs.toarray()), show_progress=False)
    ours, expected = factorise(pairs, *starts, confidence, 3, 5), theirs.item_factors
    np.testing.assert_allclose(ours @ ours.T, expected @ expected.T, atol=1e-4)


@pytest.mark.parametrize(("confidence", "penalty"), [(4, 3), (1e4, 0.01)])
def test_ials_solves_each_users_weighted_least_squares(view, active, confidence, penalty):
    model = fit_model("ials", view, {"factors": 8, "confidence": confidence, "penalty": penalty})
    factors = model.learned["item_factors"].astype(float)
    for row, scores in zip(active.history.toarray(), model.scores(active), strict=True):
        weighted = factors.T * np.where(row > 0, confidence, 1)
        user = np.linalg.solve(weighted @ factors + penalty * np.eye(8), weighted @ row)
        np.testing.assert_allclose(scores, factors @ user, atol=1e-9)


@pytest.mark.parametrize("name", FIXED)
def test_sources_give_each_history_items_share(view, name):
    user, items = UserBatch(view, view.network.users.find(["u3"])), np.array([40, 2, 17])
    (part,) = fit_model(name, view, FIXED[name]).parts(user, items)
    assert set(part.sources.indices) <= set(user.history.indices)
    assert part.shares.any()
    np.testing.assert_allclose(part.sources.sum(axis=1), part.shares, atol=1e-6)


@pytest.mark.parametrize("name", FIXED)
def test_a_user_with_no_history_gets_the_popular_items(view, name):
    model, idle = fit_model(name, view, FIXED[name]), view.network.users.find(["idle"])
    assert np.array_equal(model.scores(UserBatch(view, idle))[0], view.interactions.sum(axis=0))
    assert model.parts(UserBatch(view, idle), np.array([0]))[0].label == "popularity"


@pytest.mark.parametrize("name", FIXED)
def test_only_unset_settings_are_tuned_and_they_repeat_the_model(view, active, name):
    (first, value), *rest = FIXED[name].items()
    given = {first: value} if rest else {}
    model = fit_model(name, view, given)
    tuned = tuned_settings(model)
    assert set(tuned) == set(FIXED[name]) - set(given)
    assert np.array_equal(fit_model(name, view, given | tuned).scores(active), model.scores(active))


@pytest.mark.parametrize("name", FIXED)
def test_nothing_is_validated_when_every_setting_is_given(view, name, monkeypatch):
    monkeypatch.delattr(Validation, "splits")
    assert tuned_settings(fit_model(name, view, FIXED[name])) == {}


def test_validation_hides_what_it_asks_for(view):
    (split,) = validation_splits(view, 0, 5000)
    assert len(split.users) == USERS
    assert not (split.relevant * split.train.interactions).nnz
    popular, ease = (fit_model(name, split.train, {}) for name in ("popular", "ease"))
    assert 2 * split_ndcg(split, popular) < split_ndcg(split, ease) < 1


def test_climbing_finds_the_peak_and_keeps_to_the_bounds():
    tried = []

    def height(point):
        tried.append(tuple(point.values()))
        return point["b"] - abs(np.log(point["a"] * point["b"] / 30))

    axes = {
        "a": Axis.geometric(48, 2, 1, 100),
        "b": Axis.geometric(1, 3, 1, 10),
        "c": Axis.fixed(0),
    }
    assert climb(height, axes) == {"a": 3, "b": 10, "c": 0}
    assert len(tried) == len(set(tried))


def test_a_scan_finds_a_peak_that_steps_would_miss():
    heights = {1: 2, 2: 1, 3: 5}
    assert climb(lambda point: heights[point["a"]], {"a": Axis((1, 2, 3))}) == {"a": 1}
    assert climb(lambda point: heights[point["a"]], {"a": Axis.among([1, 2, 3])}) == {"a": 3}


NOW, DAY = 1.7e9, 86_400
AGED = [
    ("ann", "tea", NOW - 20 * DAY, 1.0),
    ("ann", "tea", NOW - 10 * DAY, 5.0),
    ("ann", "tea", NOW - 5 * DAY, -1.0),
    ("ann", "jam", NOW - 10 * DAY, 1.0),
    ("ann", "mug", NOW - 10 * DAY, -1.0),
    ("bob", "jam", NOW, 1.0),
]


def test_trending_halves_each_event_for_every_half_life_in_days():
    view = View(network_of({BOUGHT: AGED}))
    model = fit_model("trending", view, {"half_life": 10, "every_event": True})
    scores = model.scores(UserBatch(view, np.array([0])))[0]
    assert scores[view.network.items.find(["tea", "jam", "mug"])].tolist() == [0.75, 1.5, 0]


def test_repeat_is_the_users_own_decayed_frequency():
    view = View(network_of({BOUGHT: AGED}))
    model = fit_model("repeat", view, {"half_life": 10, "trend_half_life": 0, "trend_weight": 0.1})
    scores = model.scores(UserBatch(view, view.network.users.find(["ann"])))[0]
    found = scores[view.network.items.find(["tea", "jam", "mug"])]
    np.testing.assert_allclose(found, [1.5 + 0.05, 1 + 0.1, 0])


@pytest.mark.parametrize("name", ["trending", "ease", "itemknn"])
def test_a_half_life_is_found_where_fashions_change(name):
    rng = np.random.default_rng(0)
    days = rng.uniform(0, 400, 6000)
    items = (days // 100 * 15 + rng.integers(15, size=len(days))).astype(int)
    rows = zip(rng.integers(600, size=len(days)), items, days, strict=True)
    view = View(network_of({BOUGHT: [(f"u{u}", f"p{p}", NOW + t * DAY) for u, p, t in rows]}))
    (split,) = validation_splits(view, 0, 5000)
    tuned, plain = (fit_model(name, split.train, given) for given in ({}, {"half_life": 0}))
    assert 0 < tuned_settings(tuned)["half_life"] < 200
    assert split_ndcg(split, tuned) > 1.5 * split_ndcg(split, plain)
