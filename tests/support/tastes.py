"""A small dated shop whose users each keep mostly to one category."""

import numpy as np
import pandas as pd

from tests.support.networks import BOUGHT, IN_CATEGORY, PRODUCT, USER, network_of

USERS, ITEMS, CATEGORIES = 70, 48, 4


def purchases(seed=0):
    rng = np.random.default_rng(seed)
    rows = []
    for user in range(USERS):
        liking = np.where(np.arange(ITEMS) % CATEGORIES == user % CATEGORIES, 40, 1)
        items = rng.permutation(
            rng.choice(ITEMS, rng.integers(5, 12), False, liking / liking.sum())
        )
        rows += [(f"u{user}", f"p{item}", float(time)) for time, item in enumerate(items)]
    return rows


def taste_network(rows=None, more=None, **options):
    """It has the users "everything" and "idle", and the product "unsold"."""
    categories = [(f"p{item}", f"c{item % CATEGORIES}") for item in range(ITEMS)]
    ids = {
        USER: [*(f"u{user}" for user in range(USERS)), "everything", "idle"],
        PRODUCT: [*(item for item, _ in categories), "unsold"],
    }
    return network_of(
        {BOUGHT: rows or purchases(), IN_CATEGORY: categories, **(more or {})},
        listed_nodes={kind: pd.DataFrame({"id": names}) for kind, names in ids.items()},
        **options,
    )
