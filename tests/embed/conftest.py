import numpy as np
import pytest
import torch

from hinkit.network.view import View
from tests.support.networks import BOUGHT, IN_CATEGORY, MADE_BY, network_of


@pytest.fixture(scope="session")
def clubs():
    """User `u<n>` buys mostly the products `p<m>` with m = n modulo 4. One in 5 has no brand."""
    rng = np.random.default_rng(0)
    bought = [(f"u{n}", f"p{4 * m + n % 4}") for n in range(120) for m in rng.choice(20, 10)]
    bought += [(f"u{n}", f"p{rng.integers(80)}") for n in range(120)]
    rows = {
        BOUGHT: bought,
        MADE_BY: [(f"p{m}", f"b{m % 8}") for m in range(80) if m % 5],
        IN_CATEGORY: [(f"p{m}", f"c{m % 4}") for m in range(80)],
    }
    return View(network_of(rows))


@pytest.fixture(scope="session")
def device():
    """Where the torch code is tested."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
