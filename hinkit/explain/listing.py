"""The lists of a few users, end to end, so that each step of explaining runs once for them all."""

import numpy as np

from hinkit.core.arrays import Ints
from hinkit.models.user_batch import UserBatch


class Listing:
    """A row for each user and item. A user's rows begin at their entry of `starts`."""

    def __init__(self, batch: UserBatch, items: list[Ints]) -> None:
        self.batch, self.items = batch, np.concatenate(items, dtype=np.int64, casting="unsafe")
        self.starts, self.owners = end_to_end(items)

    def __len__(self) -> int:
        return len(self.items)


def end_to_end(arrays: list[Ints]) -> tuple[Ints, Ints]:
    """If they are joined: where each starts, and then the end; and which one each entry is from."""
    sizes = np.array([0, *map(len, arrays)], np.int64)
    return sizes.cumsum(), np.arange(len(arrays)).repeat(sizes[1:])
