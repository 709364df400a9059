import numpy as np
import pytest
from scipy import stats

from hinkit.evaluation.significance import estimate, holm, paired_tests


def test_paired_tests_agree_with_scipy():
    rng = np.random.default_rng(0)
    worse = rng.random(30)
    better = worse + rng.normal(0.05, 0.1, 30)
    (row,) = paired_tests({"a": {"m": worse}, "b": {"m": better}}).itertuples()
    expected = stats.ttest_rel(better, worse)
    assert (row.model, row.against) == ("b", "a")
    assert (row.p_value, row.p_holm) == pytest.approx((expected.pvalue, expected.pvalue))
    assert (row.low, row.high) == pytest.approx(tuple(expected.confidence_interval()))


def test_equal_models_do_not_differ_and_one_user_proves_nothing():
    assert estimate(np.zeros(5)) == (0, 0, 0, 1)
    assert np.isnan(estimate(np.ones(1))[1:]).all()


def test_holm_steps_down():
    assert holm(np.array([0.04, 0.01, 0.03, 0.9])) == pytest.approx([0.09, 0.04, 0.09, 0.9])
