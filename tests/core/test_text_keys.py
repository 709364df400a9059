import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from hinkit.core.text_keys import text_keys
from hinkit.network.columns import UNKNOWN, Nodes

RANDOM = np.random.default_rng(0)
TEXTS = ["".join(RANDOM.choice([*"ab7é日😀 "], size)) for size in [*range(40), 255, 256, 300]]


@pytest.mark.parametrize("texts", [[], [""], TEXTS, [str(n) * (n % 4) for n in range(40_000)]])
@pytest.mark.parametrize("first", [0, 1])
def test_keys_are_those_that_pandas_gives(texts, first):
    expected = pd.util.hash_array(np.array(texts[first:], object), categorize=False)
    assert np.array_equal(text_keys(pa.array(texts, pa.large_string())[first:]), expected)


def test_an_id_is_found_alone_as_among_many():
    ids = pa.array(["cut off", *TEXTS], pa.large_string())[1:]
    nodes, asked = Nodes(ids, ids), [*TEXTS, "cut off", TEXTS[9][:-1] + "x"]
    expected = [*range(len(TEXTS)), UNKNOWN, UNKNOWN]
    assert [nodes.find([id_])[0] for id_ in asked] == expected == nodes.find(asked).tolist()
