import pickle

import numpy as np
import pytest
from scipy.sparse import csr_array

from hinkit.models.pathcount import PathCount
from hinkit.models.user_batch import UserBatch
from hinkit.network.metapath import list_metapaths
from hinkit.network.notation import format_path, parse_path
from hinkit.network.view import DEGREE_WEIGHTED, View
from hinkit.paths import segments
from hinkit.paths.blocks import BlockCounter
from hinkit.paths.matrix_engine import MatrixEngine
from hinkit.paths.products import dense_product, multiply, there_and_back
from tests.support.networks import (
    BOUGHT,
    IN_CATEGORY,
    MADE_BY,
    SHOP,
    TANGLED,
    network_of,
    random_network,
)
from tests.support.walks import count_walks


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("users", [0, 1, 2, 6, 8, 32, 79])
def test_multiply_equals_scipy(dtype, users):
    rng = np.random.default_rng(0)
    matrix = csr_array(rng.normal(size=(20, 13)) * (rng.random((20, 13)) < 0.15))
    block = rng.normal(size=(13, users)).astype(dtype)
    product = multiply(matrix, block)
    assert product.dtype == dtype
    np.testing.assert_allclose(product, matrix @ block, atol=20 * np.finfo(dtype).eps)
    for user in range(users):
        assert np.array_equal(multiply(matrix, block[:, user, None])[:, 0], product[:, user])


@pytest.mark.parametrize(("columns", "users"), [(13, 1), (13, 43), (20_000, 43)])
def test_there_and_back_equals_scipy_in_blocks_too_large_for_the_cache_too(columns, users):
    rng = np.random.default_rng(0)
    matrix = csr_array(rng.normal(size=(20, columns)) * (rng.random((20, columns)) < 0.15))
    block, out = rng.normal(size=(2, columns, users))
    there_and_back(matrix, block, out)
    np.testing.assert_allclose(multiply(matrix, block), matrix @ block, atol=1e-10)
    np.testing.assert_allclose(out, matrix.T @ (matrix @ block), atol=1e-10)


@pytest.mark.parametrize("blank", [0, -np.inf])
def test_a_dense_product_equals_scipy_and_is_blank_where_no_entries_meet(blank):
    rng = np.random.default_rng(0)
    left, right = (rng.normal(size=size) * (rng.random(size) < 0.2) for size in [(9, 7), (7, 11)])
    expected = np.where(left @ right == 0, blank, left @ right)
    np.testing.assert_allclose(dense_product(csr_array(left), csr_array(right), blank), expected)


def test_users_who_outnumber_the_items_get_no_rows_in_a_block(monkeypatch):
    monkeypatch.setattr(segments, "_MAX_MIDDLE_ROWS", 0)
    bought = [(f"u{user}", f"p{item}") for user in range(8) for item in range(5) if user != item]
    view = View(network_of({BOUGHT: bought, MADE_BY: [("p0", "b"), ("p3", "b")]}))
    paths = list_metapaths(view.schema, 5)
    counter = BlockCounter(MatrixEngine(view), paths)
    assert counter._rows < 8
    found = counter.count(range(len(paths)), counter.first_hops)
    for path, counts in zip(paths, found, strict=True):
        np.testing.assert_allclose(counts, count_walks(view, path, DEGREE_WEIGHTED), rtol=1e-12)


def test_multiply_refuses_shapes_that_do_not_fit():
    with pytest.raises(ValueError, match="Cannot multiply"):
        multiply(csr_array((3, 4)), np.ones((5, 2)))


@pytest.mark.parametrize("relations", [SHOP, TANGLED, (BOUGHT,)])
@pytest.mark.parametrize("density", [0.1, 0.5, 0.9])
def test_counts_equal_the_listed_walks_in_any_order(relations, density):
    view = View(random_network(3, relations, size=5, density=density))
    paths = list_metapaths(view.schema, 3 if relations is TANGLED else 5, min_length=1)
    expected = [count_walks(view, path, DEGREE_WEIGHTED) for path in paths]
    counter = pickle.loads(pickle.dumps(BlockCounter(MatrixEngine(view), paths)))
    order = [*range(len(paths)), *np.random.default_rng(0).integers(len(paths), size=60)]
    for number, counts in zip(order, counter.count(order, counter.first_hops), strict=True):
        np.testing.assert_allclose(counts, expected[number], rtol=1e-12)


def test_each_segment_is_fetched_once_and_no_dense_one_is():
    items = [f"p{n}" for n in range(40)]
    network = network_of(
        {
            BOUGHT: [(f"u{n % 3}", item) for n, item in enumerate(items)],
            MADE_BY: [(item, f"b{n // 2}") for n, item in enumerate(items)],
            IN_CATEGORY: [(item, "all") for item in items],
        }
    )
    asked = []

    class Recording(MatrixEngine):
        def segment(self, path):
            asked.append(format_path(path, network.schema))
            return super().segment(path)

    BlockCounter(Recording(View(network)), list_metapaths(network.schema, 7))
    assert sorted(asked) == ["PBP", "PC", "UP"]


@pytest.mark.parametrize(("second_brand", "sets"), [([], 3), ([("p0", "b1")], 4)])
def test_a_second_visit_counts_as_one_only_where_each_item_has_one_brand(second_brand, sets):
    bought = [("u0", "p0"), ("u0", "p3"), ("u1", "p1"), ("u1", "p2"), ("u1", "p3")]
    brands = [("p0", "b0"), ("p1", "b0"), ("p2", "b1"), *second_brand]
    view = View(network_of({BOUGHT: bought, MADE_BY: brands}))
    paths = [parse_path(text, view.schema) for text in ("UPBPBP", "UPUP", "UPBP", "UPUPUP")]
    counter = BlockCounter(MatrixEngine(view), paths)
    distinct, places = counter.distinct(range(4))
    found = [counts.copy() for counts in counter.count(distinct, counter.first_hops)]
    assert len(found) == sets
    for path, place in zip(paths, places, strict=True):
        np.testing.assert_allclose(found[place], count_walks(view, path, DEGREE_WEIGHTED))


def test_pathcount_ranks_only_items_with_a_walk():
    view = View(random_network(1, size=40, density=0.03))
    scores = PathCount(view, PathCount.Settings(path="UPBPCP")).scores(
        UserBatch(view, np.arange(40))
    )
    expected = count_walks(view, parse_path("UPBPCP", view.schema), DEGREE_WEIGHTED)
    assert 0 < np.count_nonzero(expected) < expected.size
    np.testing.assert_allclose(scores, np.where(expected > 0, expected, -np.inf))


def test_pathcount_scores_a_newcomer_like_a_user_with_the_same_items():
    view = View(random_network(2))
    model = PathCount(view, PathCount.Settings())
    newcomer = UserBatch.newcomer(view, view.interactions[[0]].indices)
    assert np.isfinite(model.scores(newcomer)).any()
    np.testing.assert_allclose(model.scores(newcomer), model.scores(UserBatch(view, np.array([0]))))
