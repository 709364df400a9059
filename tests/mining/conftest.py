import numpy as np
import pytest

from hinkit import Hinkit
from tests.support.networks import BOUGHT, IN_CATEGORY, MADE_BY, network_of, store_network


@pytest.fixture(scope="session")
def shop():
    """Users keep to a category. Its items tie, and some have no brand."""
    rng = np.random.default_rng(0)
    bought = [
        (f"u{user}", f"p{(user % 7 * 20 + int(offset)) % 140}")
        for user in range(45)
        for offset in rng.normal(10, 9, size=1 + user % 14)
    ]
    brands = [(f"p{item}", f"b{(item + rng.integers(8)) // 4}") for item in range(125)]
    categories = [(f"p{item}", f"c{item // 20}") for item in range(140)]
    return network_of({BOUGHT: bought, MADE_BY: brands, IN_CATEGORY: categories})


@pytest.fixture
def kit(shop, tmp_path):
    """The shop, in the workspace that `run` uses."""
    return Hinkit(store_network(shop, tmp_path / "hinkit-workspace"))
