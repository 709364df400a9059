import numpy as np
import pytest

from hinkit.network.metapath import list_metapaths
from hinkit.network.notation import parse_path
from hinkit.network.view import DEGREE_WEIGHTED, View
from hinkit.paths.instances import best_walks
from tests.support.networks import BOUGHT, IN_CATEGORY, TANGLED, network_of, random_network
from tests.support.walks import list_walks


def revisits(path, walk):
    return len(set(zip(path.node_types, walk, strict=True))) < len(walk)


@pytest.mark.parametrize("seed", range(3))
def test_the_best_walks_are_those_that_sorting_every_walk_gives(seed):
    view = View(random_network(seed, TANGLED, size=5, density=0.5))
    rng = np.random.default_rng(seed)
    paths = list_metapaths(view.schema, 5, 1)
    for path in (paths[number] for number in rng.integers(len(paths), size=30)):
        weights = list_walks(view, path, DEGREE_WEIGHTED)
        for start, end in rng.integers(5, size=(4, 2)).tolist():
            own = [walk for walk in weights if (walk[0], walk[-1]) == (start, end)]
            own.sort(key=lambda walk: (revisits(path, walk), -weights[walk]))
            found = best_walks(view, path, start, end, 4)
            assert [revisits(path, w.nodes) for w in found] == [revisits(path, w) for w in own[:4]]
            assert [w.weight for w in found] == pytest.approx([weights[w] for w in own[:4]])
            assert [w.weight for w in found] == pytest.approx([weights[w.nodes] for w in found])
            assert len({walk.nodes for walk in found}) == len(found)


@pytest.fixture
def shelves():
    crowd = [(f"p{n}", "all") for n in range(9)]
    rows = {BOUGHT: [("u", "p0")], IN_CATEGORY: [*crowd, ("p0", "rare"), ("p1", "rare")]}
    view = View(network_of(rows))
    return view, parse_path("UPCP", view.schema)


def test_a_specific_link_comes_before_a_hub(shelves):
    view, path = shelves
    middles = [walk.nodes[2] for walk in best_walks(view, path, 0, 1, 5)]
    assert view.network.nodes[IN_CATEGORY.target].ids_of(middles) == ["rare", "all"]
