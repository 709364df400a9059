"""Dividing pairs between the translator's training and its test."""

import numpy as np
import pandas as pd

TEST_SHARE = 0.3


def split_by_source(pairs: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Add the column `split`, which keeps all of a source's pairs on one side."""
    numbers, sources = pd.factorize(pairs["source"], sort=True)
    places = np.random.default_rng(seed).permutation(len(sources))
    is_test = places[numbers] < round(TEST_SHARE * len(sources))
    pairs = pairs.reset_index(drop=True)
    pairs.insert(2, "split", np.where(is_test, "test", "train"))
    return pairs
