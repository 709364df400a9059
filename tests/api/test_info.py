import pandas as pd
import pytest

from hinkit import Hinkit
from hinkit.network.splits import evaluation_splits


@pytest.mark.parametrize("returned", [False, True])
def test_the_training_counts_are_those_of_the_split(tmp_path, returned):
    rows = [(f"u{n % 5}", f"p{n % 7}", 1.7e9 + n, 1) for n in range(30)]
    # After the cut-off, so the pair is an edge only in training.
    rows += [("u0", "p0", 1.8e9, -1)] * returned
    kit, frame = Hinkit(tmp_path), pd.DataFrame(rows, columns=[*"uitv"])
    training = kit.load(frame, user="u", item="i", time="t", value="v").training
    train, target = evaluation_splits(kit.view)[0].train, kit.view.schema.target
    assert len(train.added_edges(target)) == returned
    assert training.held_out == len(train.hidden_edges(target)) > 0
    assert training == kit.info().training
