from collections import Counter

import numpy as np
import pytest

from hinkit.embed.graph import PADDING
from hinkit.embed.kernels import LONGEST_STEP, Sampling, empty_plan, follow_plan, plan_walk
from hinkit.embed.settings import EmbedSettings
from hinkit.embed.skipgram import noise_pools, train


def planned(walk, key=0, bounds=(0, 12), window=3, negatives=4):
    sampling = Sampling(window, negatives, *noise_pools(np.arange(1, 13), np.array(bounds)))
    plan = empty_plan(len(walk), sampling)
    return plan_walk(np.array(walk, np.int32), np.uint64(key), sampling, plan), plan


def context(plan, place):
    return plan.targets[place, : plan.pairs[place]].tolist()


def negatives_at(plan, place):
    part = slice(plan.pairs[place], plan.sizes[place])
    return list(zip(plan.targets[place, part], -plan.weights[place, part], strict=True))


def slow_steps(walk, plan, rate, inputs, outputs):
    """Gradient ascent on log s(x.c) + sum of log s(-x.n), pair by pair, in double precision."""
    for place, node in enumerate(walk):
        terms = [(other, 1, 1) for other in context(plan, place)]
        terms += [(other, 0, len(terms)) for other, _ in negatives_at(plan, place)]
        vector, before = inputs[node].copy(), outputs.copy()
        most = LONGEST_STEP / (1 + vector @ vector)
        for other, label, pairs in terms:
            slope = pairs * (label - 1 / (1 + np.exp(-vector @ before[other])))
            pull = np.clip(rate * slope, -most, most)
            inputs[node] += pull * outputs[other]
            outputs[other] += pull * vector


@pytest.mark.parametrize(("dim", "rate"), [(1, 0.02), (7, 0.02), (128, 0.02), (45, 0.5)])
def test_the_kernel_takes_the_steps_of_a_slow_reference(dim, rate):
    rng = np.random.default_rng(dim)
    walk = rng.integers(12, size=15, dtype=np.int32)
    start = rng.normal(scale=dim**-0.25, size=(2, 12, dim))
    _, plan = planned(walk)
    fast, slow = start.astype(np.float32), start.copy()
    follow_plan(walk, plan, rate, *fast)
    slow_steps(walk, plan, rate, *slow)
    assert np.linalg.norm(fast - slow) < 0.01 * np.linalg.norm(slow - start)


def test_pairs_lie_within_the_window_and_hold_no_padding():
    walk, distances = [0, 1, 2, 3, 4, 5, 6, PADDING, PADDING], Counter()
    for key in range(600):
        length, plan = planned(walk, key)
        assert length == 7
        for place in range(length):
            assert set(context(plan, place)) <= set(range(7)) - {place}
        distances.update(context(plan, 0))
    assert distances == pytest.approx({1: 600, 2: 400, 3: 200}, rel=0.15)


def test_typed_negatives_match_each_context_node_in_type():
    _, plan = planned([0, 5, 11, 6, 1, 7, 10, 8], bounds=(0, 4, 10, 12), window=2)
    for place in range(8):
        wanted, drawn = np.zeros((2, 3))
        for node in context(plan, place):
            wanted[np.digitize(node, [4, 10])] += 4
        for node, pairs in negatives_at(plan, place):
            drawn[np.digitize(node, [4, 10])] += pairs
        assert drawn.tolist() == wanted.tolist()


def test_negatives_follow_a_power_of_the_visits():
    plans = [planned(list(range(12)), key)[1] for key in range(500)]
    drawn = [node for plan in plans for at in range(12) for node, _ in negatives_at(plan, at)]
    weights = np.arange(1, 13) ** 0.75
    np.testing.assert_allclose(np.bincount(drawn) / len(drawn), weights / weights.sum(), atol=0.01)


def test_only_visited_nodes_get_vectors():
    walks = [np.array([[1, 4, PADDING], [2, 4, 1]], np.int32)]
    nodes, vectors = train(walks, np.array([0, 3, 6, 8]), EmbedSettings(typed_negatives=True))
    assert nodes.tolist() == [1, 2, 4]
    assert vectors.shape == (3, 128)


@pytest.mark.parametrize("settings", [{"window": 40}, {"dim": 1024}, {"learning_rate": 0.2}])
def test_vectors_stay_small_under_heavy_steps(settings):
    walks = [np.random.default_rng(0).zipf(1.5, (600, 80)).clip(max=199).astype(np.int32)]
    _, vectors = train(walks, np.array([0, 200]), EmbedSettings(**settings))
    assert np.linalg.norm(vectors, axis=1).max() < 20
