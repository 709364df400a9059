import numpy as np
import pytest
from scipy.sparse import csr_array

from hinkit.network.similarity import nearest_rows
from hinkit.ranking import sparse
from hinkit.ranking.topk import top_k


@pytest.mark.parametrize("halvings", [0, 2, 80])
@pytest.mark.parametrize(("k", "shrink"), [(1, 0), (5, 0), (5, 3), (99, 0)])
def test_the_nearest_rows_are_those_of_the_whole_table(k, shrink, halvings, monkeypatch):
    """With no halvings many cosines tie on a bin's edge, and with many they pass the last bin."""
    monkeypatch.setattr(sparse, "_BAND_CELLS", 300)
    rng = np.random.default_rng(k)
    table = (rng.random((60, 12)) < 0.2) * 0.5 ** rng.integers(halvings + 1, size=(60, 12))
    keys, lengths = rng.integers(2**63, size=60, dtype=np.uint64), np.linalg.norm(table, axis=1)
    cosines = table @ table.T / (np.outer(lengths, lengths) + shrink).clip(1e-300)
    np.fill_diagonal(cosines, 0)
    expected = np.zeros((60, 60))
    for row, best in enumerate(top_k(np.where(cosines, cosines, -np.inf), k, keys, keys).listed()):
        expected[row, best] = cosines[row, best]
    np.testing.assert_allclose(nearest_rows(csr_array(table), k, keys, shrink).toarray(), expected)
