import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn import metrics as reference

from hinkit.ranking.metrics import DEFINITIONS, METRICS, find_hits, ndcg


@pytest.mark.parametrize(("hits", "value"), [([1, 0, 0], 0.4693), ([1, 0, 1], 0.7039)])
def test_the_ideal_list_holds_every_relevant_item(hits, value):
    assert ndcg(np.array([hits], bool), np.array([3])) == pytest.approx([value], abs=5e-5)


@pytest.mark.parametrize("name", METRICS)
def test_an_empty_list_scores_zero(name):
    hits = find_hits(np.full((2, 3), -1), csr_array(np.ones((2, 4))), 3)
    assert METRICS[name](hits, np.array([4, 4])).tolist() == [0, 0]


def test_every_metric_is_defined():
    assert set(DEFINITIONS) == set(METRICS)


@pytest.mark.parametrize("k", [1, 5, 12, 20])
def test_metrics_agree_with_scikit_learn(k):
    rng = np.random.default_rng(k)
    scores, truth = rng.random((25, 20)), rng.random((25, 20)) < rng.random((25, 1))
    truth[:, 0] = True
    lists = np.argsort(-scores)[:, :k]
    hits, counts = find_hits(lists, csr_array(truth), k), truth.sum(axis=1)
    ours = {name: metric(hits, counts) for name, metric in METRICS.items()}
    for user, (right, score, top) in enumerate(zip(truth, scores, lists, strict=True)):
        listed, found = np.isin(np.arange(20), top), right[top].sum()
        # scikit-learn averages over the hits that it is shown, and hinkit over the possible ones.
        average = reference.average_precision_score(right[top], score[top]) if found else 0
        expected = {
            "precision": reference.precision_score(right, listed),
            "recall": reference.recall_score(right, listed),
            "ndcg": reference.ndcg_score([right], [score], k=k),
            "map": average * found / min(right.sum(), k),
            "hit_rate": reference.recall_score(right, listed) > 0,
        }
        for name, value in expected.items():
            assert ours[name][user] == pytest.approx(float(value)), name
