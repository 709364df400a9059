import numpy as np

from hinkit.drawing.cells import cell


def test_a_small_weighted_count_is_not_shown_as_zero():
    values = [2.5e-6, np.float32(0.25), 0.0, np.int64(1200), np.nan, True]
    assert list(map(cell, values)) == ["2.50e-06", "0.2500", "0.0000", "1,200", "–", "yes"]
