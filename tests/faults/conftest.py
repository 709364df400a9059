from itertools import count

import numpy as np
import pandas as pd
import pytest

from tests.support.released import copy_released_workspace


@pytest.fixture
def new_project(tmp_path):
    """Makes folders that each hold a full workspace, and two tables of other sales."""
    numbers = count()

    def make():
        folder = tmp_path / f"project-{next(numbers)}"
        copy_released_workspace(folder / "hinkit-workspace")
        for seed, name in enumerate(("sales", "other")):
            cells = np.random.default_rng(seed).integers(0, [150, 90], (1500, 2))
            frame = pd.DataFrame(cells, columns=["u", "p"]).eval("b = p % 7")
            frame.to_csv(folder / f"{name}.csv", index=False)
        return folder

    return make


@pytest.fixture
def project(new_project):
    return new_project()
