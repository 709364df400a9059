import numpy as np
import pytest
from scipy.sparse import csr_array

from hinkit.ranking import sparse
from hinkit.ranking.sparse import keep_top, row_bands
from tests.support.ranking import sorted_lists


@pytest.mark.parametrize("k", [1, 7, 80])
def test_kept_entries_are_those_of_a_full_sort(k):
    rng = np.random.default_rng(k)
    # Few distinct values, so most rows tie at the cut. The rows run from empty to full.
    table = rng.integers(1, 4, (20, 70)) * (rng.random((20, 70)) < np.linspace(0, 1, 20)[:, None])
    row_keys, keys = (rng.integers(2**63, size=size, dtype=np.uint64) for size in table.shape)
    scores = np.where(table > 0, table, -np.inf)
    lists = sorted_lists(scores, row_keys, keys, csr_array(table.shape))[:, :k]
    expected = table * np.array([np.isin(np.arange(70), own) for own in lists])
    found = keep_top(csr_array(table.astype(float)), k, row_keys, keys)
    np.testing.assert_array_equal(found.toarray(), expected)


def test_bands_cover_all_rows_and_close_once_they_are_full(monkeypatch):
    monkeypatch.setattr(sparse, "_BAND_CELLS", 10)
    bands = row_bands(np.array([0, 4, 4, 30, 1, 0, 9, 0]))
    assert bands == [slice(0, 4), slice(4, 7), slice(7, 8)]
