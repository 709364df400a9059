import re
from collections import Counter

import numpy as np
import pytest

from hinkit.explain.listing import Listing
from hinkit.explain.phrases import Phrases
from hinkit.explain.stacked import StackedSteps
from hinkit.explain.tracing import NONE, PAGE, Tracer
from hinkit.explain.walk_sentences import WalkSentences
from hinkit.models.user_batch import UserBatch
from hinkit.network.metapath import list_metapaths
from hinkit.network.notation import parse_path
from hinkit.network.view import DEGREE_WEIGHTED, View
from tests.support.networks import BOUGHT, MADE_BY, SHOP, TANGLED, network_of, random_network
from tests.support.walks import list_walks


def revisits(path, walk):
    return len(set(zip(path.node_types, walk, strict=True))) < len(walk)


def trace(tracer, view, path, user, items):
    row = view.matrix(path.steps[0], DEGREE_WEIGHTED)[[user]]
    listing = Listing(UserBatch(view, np.array([user])), [np.asarray(items)])
    links = row.indptr.astype(np.int64), row.indices.astype(np.int64), np.ones(row.nnz)
    asked = listing, links, row.data.astype(float), True, np.ones(len(items), bool)
    traced = tracer.trace(tracer.route(path), *asked)
    return row.indices, traced._replace(counts=traced.counts.reshape(len(items), row.nnz))


def cases(seed, relations, length):
    """Each meta-path and pair: every walk between them, those traced, and each link's count."""
    view = View(random_network(seed, relations, size=5, density=0.4))
    tracer = Tracer(StackedSteps(view))
    for path in list_metapaths(view.schema, length, min_length=1):
        every = list_walks(view, path, DEGREE_WEIGHTED)
        for user in range(5):
            # Each item heads a page, where nothing has been cited, and fills the lanes of another.
            items = [(item + lane) % 5 for item in range(5) for lane in range(PAGE)]
            nodes, traced = trace(tracer, view, path, user, items)
            for item in range(5):
                own = {w: weight for w, weight in every.items() if (w[0], w[-1]) == (user, item)}
                walks, size, _, _, counts = (array[item * PAGE] for array in traced)
                assert (traced.counts[np.equal(items, item)] == counts).all()
                yield (
                    view,
                    path,
                    own,
                    walks[:size].tolist(),
                    dict(zip(nodes, counts, strict=True)),
                )


@pytest.mark.parametrize(("seed", "relations", "length"), [(0, SHOP, 5), (1, TANGLED, 3)])
def test_walks_are_real_and_start_from_the_links_that_count_most(seed, relations, length):
    joined = 0
    for _, path, every, traced, counts in cases(seed, relations, length):
        assert all(tuple(walk) in every for walk in traced)
        flows = Counter()
        for walk, weight in every.items():
            flows[walk[1]] += weight
        assert counts == pytest.approx({node: flows[node] for node in counts}, rel=1e-5)
        fresh = {walk[1] for walk in every if not revisits(path, walk)}
        expected = sorted((flows[node] for node in fresh or flows), reverse=True)
        found = [flows[walk[1]] for walk in traced]
        assert found == pytest.approx(expected[: 3 if fresh else 1], rel=1e-5)
        assert not (fresh and any(revisits(path, walk) for walk in traced))
        joined += bool(traced)
    assert joined > 100


def test_no_sentence_names_a_user_and_every_count_of_people_is_true():
    counted = 0
    for view, path, every, traced, _ in cases(2, TANGLED, 4):
        is_user = [kind == view.schema.user for kind in path.node_types]
        for walk in traced:
            sentences = WalkSentences(Phrases(view), StackedSteps(view), path)
            (sentence,), _ = sentences.tell(np.array([walk]), np.full((1, 2), NONE), [""])
            assert not re.search(r"\bu\d", sentence)
            if revisits(path, walk) or sum(is_user[1:]) != 1:
                continue
            place = is_user.index(True, 1)
            stand_ins = {
                other[place]
                for other in every
                if list(other[:place]) == walk[:place]
                and list(other[place + 1 :]) == walk[place + 1 :]
            }
            (count,) = re.findall(r"\b(\d+) (?:other )?(?:person|people|of your)", sentence)
            assert int(count) == len(stand_ins - {walk[0]})
            counted += 1
    assert counted > 100


def test_the_attribute_named_is_one_that_many_of_the_users_items_have():
    own, others = [f"own{n}" for n in range(6)], [f"other{n}" for n in range(40)]
    brands = {"Freak": ["own0"], "Favourite": own + others[:10], "Everyone": own + others}
    made_by = [(item, brand) for brand, items in brands.items() for item in (*items, "new")]
    view = View(network_of({BOUGHT: [("ann", item) for item in own], MADE_BY: made_by}))
    path = parse_path("UPBP", view.schema)
    _, traced = trace(Tracer(StackedSteps(view)), view, path, 0, view.network.items.find(["new"]))
    assert view.network.nodes[MADE_BY.target].ids_of(traced.walks[0, :, 2]) == ["Favourite"] * 3
